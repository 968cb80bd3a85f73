package dev.cistern.common.memory;

/**
 * Every size limit that Cistern derives from the maximum heap, listed together so that their sum can be checked. Each
 * is a fraction of the heap, clamped to a minimum and a maximum.
 */
public enum HeapShare {
    /** All transaction buffers, commit queues and sink batches together; see {@link MemoryBudget}. */
    BUFFERS(4, 0, 128 << 20),
    /** One row or log event, which is copied several times on its way to the disk and to a consumer. */
    ROW(14, 0, 1100 << 20),
    /** One value that a reader queries from the database because the source's log lacks it. */
    LOOKED_UP_VALUE(24, 0, 512 << 20),
    /** One packet from a source that sends many rows in each. */
    PACKET(4, 0, 1 << 30),
    /** The chunks of all running snapshots. */
    SNAPSHOT_CHUNKS(128, 0, 4 << 20),
    /** One read from a distant source, which is stored as several chunks. */
    SNAPSHOT_READS(48, 0, 24 << 20),
    /** The changes that all running snapshots must still apply to their chunks. */
    SNAPSHOT_CHANGES(32, 0, 16 << 20),
    /** One batch of a JDBC sink. A larger batch merges more changes of the same row. */
    SINK_BATCH(24, 0, 32 << 20),
    /** The changes that all running requests for an undo or for past rows hold. */
    HISTORY(4, 0, Integer.MAX_VALUE),

    /** The memory of one consumer, of which there may be hundreds. The minimum fits a block of ordinary records. */
    CONSUMER(2048, 160 << 10, Integer.MAX_VALUE),
    /** One renderer's cache of the output that it precomputes for each schema. */
    RENDERER_CACHE(32, 0, Integer.MAX_VALUE);

    private final int heapDivisor;
    private final int minBytes;
    private final int maxBytes;

    HeapShare(int heapDivisor, int minBytes, int maxBytes) {
        this.heapDivisor = heapDivisor;
        this.minBytes = minBytes;
        this.maxBytes = maxBytes;
    }

    public int bytes() {
        return (int) Math.max(minBytes, Math.min(maxBytes, Runtime.getRuntime().maxMemory() / heapDivisor));
    }

    /** Returns the size of this share with an unlimited heap. */
    int maxBytes() {
        return maxBytes;
    }

    /** Returns the heap size at which this share would have the given size. */
    long heapFor(long bytes) {
        return bytes * heapDivisor;
    }
}
