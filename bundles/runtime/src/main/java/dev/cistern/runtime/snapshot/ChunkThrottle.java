package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.runtime.config.SnapshotPolicy;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sizes a snapshot's reads so that each is short and small, keeps to the store's rate limit, and measures the actual
 * rate. The snapshot worker's thread uses it. Any thread may read the rate and the wait reason.
 */
final class ChunkThrottle {

    private static final int INITIAL_ROWS = 1024;
    private static final int MAX_GROWTH = 4;

    /**
     * Limits a chunk's estimated size as JSON, since consumers gather a chunk as one transaction. With short values,
     * the column names make the JSON far larger than the stored rows.
     */
    private static final long MAX_JSON_BYTES = 12 << 20;

    private static final int JSON_BYTES_PER_ROW = 200;
    private static final int JSON_BYTES_PER_CELL = 24;

    private static final double TARGET_READ_NANOS = 0.25e9;

    /** A read takes one more chunk for each such wait for its first row, so that a distant source is mostly busy. */
    private static final long LATENCY_NANOS_PER_CHUNK = 4_000_000;

    /** A read may last this many such waits longer, or the wait alone would keep it small. */
    private static final int LATENCIES_PER_READ = 4;

    private static final int READS_PER_SECOND = 5;

    /** The time constant of the moving average that gives the shown rate. */
    private static final double RATE_DECAY_NANOS = 30e9;

    private final Supplier<SnapshotPolicy> policies;
    private final LongSupplier nanoClock;
    private int rows = INITIAL_ROWS;
    private long maxRowsByJsonSize = Integer.MAX_VALUE;

    /** The shortest wait for a first row of the current table; zero until one is measured. */
    private long latencyNanos;

    private long lastNanos;
    private long dueNanos;
    private double recentRows;
    private double recentNanos;
    private volatile double rowsPerSecond;
    private volatile @Nullable String waitReason;

    ChunkThrottle(Supplier<SnapshotPolicy> policies, LongSupplier nanoClock) {
        this.policies = policies;
        this.nanoClock = nanoClock;
        resume();
    }

    /** Restarts the timing after an idle period, so that the idle time does not count towards the rate. */
    void resume() {
        lastNanos = nanoClock.getAsLong();
        dueNanos = lastNanos;
    }

    void startTable(TableDefinition table) {
        rows = INITIAL_ROWS;
        latencyNanos = 0;
        long cellBytes = table.columns().stream()
                .mapToLong(column -> column.name().length() + JSON_BYTES_PER_CELL)
                .sum();
        maxRowsByJsonSize = MAX_JSON_BYTES / (JSON_BYTES_PER_ROW + cellBytes);
    }

    /** How many rows to read next. */
    int limit() {
        SnapshotPolicy policy = policies.get();
        long maxRows = Math.min(policy.rowsPerRead(), policy.rowsPerSecond() / READS_PER_SECOND);
        return (int) Math.max(1, Math.min(rows, Math.min(maxRows, maxRowsByJsonSize * chunksPerRead())));
    }

    /** The target size of the next read. */
    long readBytes() {
        return chunksPerRead() * SnapshotMemory.chunkBytes();
    }

    /** Prepares to receive the next read. A read that aims at one chunk stays whole, even if it turns out larger. */
    ChunkSplitter splitterInto(SnapshotChunk buffer) {
        return new ChunkSplitter(
                buffer, maxRowsByJsonSize, chunksPerRead() > 1 ? SnapshotMemory.chunkBytes() : Long.MAX_VALUE);
    }

    /** Takes the wait for the first row of a read that can be split. Only then do reads grow beyond one chunk. */
    void measureLatency(long nanos) {
        latencyNanos = latencyNanos == 0 ? nanos : Math.min(latencyNanos, nanos);
    }

    /** Adjusts the size of the next read to the bytes and the time that the last read took. */
    void measure(SnapshotChunk chunk, long readNanos) {
        if (chunk.count() > 0) {
            double sizeFactor = (double) readBytes() / chunk.sizeBytes();
            double growth = Math.min(sizeFactor, (TARGET_READ_NANOS + LATENCIES_PER_READ * latencyNanos) / readNanos);
            // A slow read alone never shrinks a chunk below the initial size: a server that sorts the table for each
            // read is no faster for fewer rows.
            double minRows = Math.min(INITIAL_ROWS, sizeFactor * chunk.count());
            rows = (int) Math.max(minRows, chunk.count() * Math.min(MAX_GROWTH, growth));
        }
    }

    /** Counts the rows of a read, and returns how long to pause in order to keep to the rate limit. */
    long pauseNanosAfter(int count) {
        long now = nanoClock.getAsLong();
        dueNanos = Math.max(now, dueNanos + (long) (count * 1e9 / policies.get().rowsPerSecond()));
        double decay = Math.exp((lastNanos - dueNanos) / RATE_DECAY_NANOS);
        recentRows = recentRows * decay + count;
        recentNanos = recentNanos * decay + (dueNanos - lastNanos);
        rowsPerSecond = recentRows * 1e9 / Math.max(1, recentNanos);
        lastNanos = dueNanos;
        return dueNanos - now;
    }

    double rowsPerSecond() {
        return rowsPerSecond;
    }

    @Nullable
    String waitReason() {
        return waitReason;
    }

    void setWaitReason(@Nullable String reason) {
        waitReason = reason;
    }

    private long chunksPerRead() {
        return Math.min(SnapshotMemory.maxChunksPerRead(), 1 + latencyNanos / LATENCY_NANOS_PER_CHUNK);
    }
}
