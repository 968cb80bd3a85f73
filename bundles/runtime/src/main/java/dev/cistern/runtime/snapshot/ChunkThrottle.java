package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.runtime.config.SnapshotPolicy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sizes reads so that each is short and small, keeps to the store's rate, and tells how the copy is getting on. */
final class ChunkThrottle {

    private static final int FIRST_ROWS = 1024;
    private static final int MAX_GROWTH = 4;

    /** Short values make a chunk mostly names, and consumers gather it as one transaction of JSON. */
    private static final long MAX_JSON_BYTES = 12 << 20;

    private static final int JSON_BYTES_PER_ROW = 200;
    private static final int JSON_BYTES_PER_CELL = 24;

    private static final double READ_NANOS = 0.25e9;
    private static final int READS_PER_SECOND = 5;

    /** Over this long the shown rate forgets what it was. */
    private static final double MEMORY_NANOS = 30e9;

    private final Supplier<SnapshotPolicy> policies;
    private int rows = FIRST_ROWS;
    private long fittingRows = Long.MAX_VALUE;
    private long lastNanos;
    private long dueNanos;
    private double recentRows;
    private double recentNanos;
    private volatile double rowsPerSecond;
    private volatile @Nullable String waiting;

    ChunkThrottle(Supplier<SnapshotPolicy> policies) {
        this.policies = policies;
        resume();
    }

    /** After a time without work. */
    void resume() {
        lastNanos = System.nanoTime();
        dueNanos = lastNanos;
    }

    void startSmall(TableDefinition table) {
        rows = FIRST_ROWS;
        long cells = table.columns().stream()
                .mapToLong(column -> column.name().length() + JSON_BYTES_PER_CELL)
                .sum();
        fittingRows = MAX_JSON_BYTES / (JSON_BYTES_PER_ROW + cells);
    }

    /** How many rows to read next. */
    int limit() {
        SnapshotPolicy policy = policies.get();
        long maxRows = Math.min(policy.rowsPerRead(), policy.rowsPerSecond() / READS_PER_SECOND);
        return (int) Math.max(1, Math.min(rows, Math.min(maxRows, fittingRows)));
    }

    void measure(SnapshotChunk chunk, long readNanos) {
        if (chunk.count() > 0) {
            double fill = (double) SnapshotMemory.chunkBytes() / chunk.sizeBytes();
            double room = Math.min(fill, READ_NANOS / readNanos);
            // A server that sorts the table for each read is no faster for fewer rows.
            double least = Math.min(FIRST_ROWS, fill * chunk.count());
            rows = (int) Math.max(least, chunk.count() * Math.min(MAX_GROWTH, room));
        }
    }

    /** Counts rows that have been read, and returns how long to pause for them. */
    long pauseNanosAfter(int count) {
        long now = System.nanoTime();
        dueNanos = Math.max(now, dueNanos + (long) (count * 1e9 / policies.get().rowsPerSecond()));
        double kept = Math.exp((lastNanos - dueNanos) / MEMORY_NANOS);
        recentRows = recentRows * kept + count;
        recentNanos = recentNanos * kept + (dueNanos - lastNanos);
        rowsPerSecond = recentRows * 1e9 / Math.max(1, recentNanos);
        lastNanos = dueNanos;
        return dueNanos - now;
    }

    double rowsPerSecond() {
        return rowsPerSecond;
    }

    @Nullable
    String waiting() {
        return waiting;
    }

    void waitFor(@Nullable String what) {
        waiting = what;
    }
}
