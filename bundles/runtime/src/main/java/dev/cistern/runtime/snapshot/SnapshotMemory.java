package dev.cistern.runtime.snapshot;

import dev.cistern.common.memory.HeapShare;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Shares a fixed amount of the heap among the tables that all stores are copying at one time. Thread-safe. */
final class SnapshotMemory {
    /** Up to this many copies get their full sizes. */
    private static final int FULL_SIZED_COPIES = 2;

    private static final long CHUNK_BYTES = HeapShare.SNAPSHOT_CHUNKS.bytes();
    private static final long JOURNAL_BYTES = HeapShare.SNAPSHOT_CHANGES.bytes();
    private static final AtomicInteger COPIES = new AtomicInteger();

    /** A table without a key is read whole, so only one such table at a time may outgrow a chunk. */
    static final Semaphore WHOLE_TABLE = new Semaphore(1, true);

    private SnapshotMemory() {}

    static void beginCopy() {
        COPIES.incrementAndGet();
    }

    static void endCopy() {
        COPIES.decrementAndGet();
    }

    /** What a read should come to. Appending it holds capture up for some milliseconds. */
    static long chunkBytes() {
        return shareOf(CHUNK_BYTES);
    }

    static long journalBytes() {
        return shareOf(JOURNAL_BYTES);
    }

    private static long shareOf(long bytes) {
        return bytes * FULL_SIZED_COPIES / Math.max(FULL_SIZED_COPIES, COPIES.get());
    }
}
