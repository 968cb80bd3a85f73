package dev.cistern.runtime.snapshot;

import dev.cistern.common.memory.HeapShare;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Shares a fixed amount of the heap among the snapshots that are running in all stores. Thread-safe. */
final class SnapshotMemory {
    /** Up to this many concurrent snapshots each get the full sizes. More snapshots get smaller shares. */
    private static final int FULL_SIZE_SNAPSHOTS = 2;

    private static final long CHUNK_BYTES = HeapShare.SNAPSHOT_CHUNKS.bytes();
    private static final long READ_BYTES = HeapShare.SNAPSHOT_READS.bytes();
    private static final long CONCURRENT_CHANGES_BYTES = HeapShare.SNAPSHOT_CHANGES.bytes();
    private static final AtomicInteger ACTIVE_SNAPSHOTS = new AtomicInteger();

    /** A table without a key is read at once, so only one such table at a time may exceed the size of a chunk. */
    static final Semaphore WHOLE_TABLE = new Semaphore(1, true);

    private SnapshotMemory() {}

    static void register() {
        ACTIVE_SNAPSHOTS.incrementAndGet();
    }

    static void unregister() {
        ACTIVE_SNAPSHOTS.decrementAndGet();
    }

    /** The target size of a chunk. Appending a chunk delays capture for some milliseconds. */
    static long chunkBytes() {
        return shareOf(CHUNK_BYTES);
    }

    static long maxChunksPerRead() {
        return READ_BYTES / CHUNK_BYTES;
    }

    static long concurrentChangesBytes() {
        return shareOf(CONCURRENT_CHANGES_BYTES);
    }

    private static long shareOf(long bytes) {
        return bytes * FULL_SIZE_SNAPSHOTS / Math.max(FULL_SIZE_SNAPSHOTS, ACTIVE_SNAPSHOTS.get());
    }
}
