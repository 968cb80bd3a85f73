package dev.cistern.runtime.snapshot;

import dev.cistern.common.memory.HeapShare;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Shares a fixed amount of the heap among the tables that all stores are copying at one time. Thread-safe. */
final class SnapshotMemory {
    /** Up to this many copies get their full sizes. */
    private static final int FULL_SIZE_SNAPSHOTS = 2;

    private static final long CHUNK_BYTES = HeapShare.SNAPSHOT_CHUNKS.bytes();
    private static final long CONCURRENT_CHANGES_BYTES = HeapShare.SNAPSHOT_CHANGES.bytes();
    private static final AtomicInteger ACTIVE_SNAPSHOTS = new AtomicInteger();

    /** A table without a key is read whole, so only one such table at a time may outgrow a chunk. */
    static final Semaphore WHOLE_TABLE = new Semaphore(1, true);

    private SnapshotMemory() {}

    static void register() {
        ACTIVE_SNAPSHOTS.incrementAndGet();
    }

    static void unregister() {
        ACTIVE_SNAPSHOTS.decrementAndGet();
    }

    /** What a read should come to. Appending it holds capture up for some milliseconds. */
    static long chunkBytes() {
        return shareOf(CHUNK_BYTES);
    }

    static long concurrentChangesBytes() {
        return shareOf(CONCURRENT_CHANGES_BYTES);
    }

    private static long shareOf(long bytes) {
        return bytes * FULL_SIZE_SNAPSHOTS / Math.max(FULL_SIZE_SNAPSHOTS, ACTIVE_SNAPSHOTS.get());
    }
}
