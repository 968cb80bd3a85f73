package dev.cistern.common.memory;

/** Every size that Cistern derives from the heap's limit, in one table so that their sum can be judged. */
public enum HeapShare {
    /** All transaction buffers, commit queues and sink batches together; see {@link MemoryBudget}. */
    BUFFERS(4, 0, 128 << 20),
    /** One row or log event, which is copied several times on its way to the disk and to a consumer. */
    ROW(14, 0, 1100 << 20),
    /** One value that a reader queries because its log lacks it. */
    LOOKED_UP_VALUE(24, 0, 512 << 20),
    /** One packet from a source that sends many rows in each. */
    PACKET(4, 0, 1 << 30),
    /** The chunks of all running snapshots. */
    SNAPSHOT_CHUNKS(128, 0, 4 << 20),
    /** The changes that all running snapshots must still apply to their chunks. */
    SNAPSHOT_CHANGES(32, 0, 16 << 20),
    /** One batch of a JDBC sink. A larger batch merges more changes of the same row. */
    SINK_BATCH(24, 0, 32 << 20),
    /** What each of hundreds of consumers may hold. A block of ordinary records fits the minimum. */
    CONSUMER(2048, 160 << 10, Integer.MAX_VALUE),
    /** What one renderer has prepared for the schemas of its log. */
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

    /** The most that any heap allows. */
    int maxBytes() {
        return maxBytes;
    }

    /** The heap at which this share has the given size. */
    long heapFor(long bytes) {
        return bytes * heapDivisor;
    }
}
