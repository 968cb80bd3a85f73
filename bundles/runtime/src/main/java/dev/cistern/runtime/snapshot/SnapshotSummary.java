package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's figures as they are stored, so that they can be shown without a capture. Empty text is none.
 *
 * @param throughOffset the log's end when this was written
 */
record SnapshotSummary(
        SnapshotStatus.State state,
        String table,
        int tablesDone,
        int tablesLeft,
        long rows,
        long rowsLeft,
        String error,
        long throughOffset) {
    /** State can be read a moment before the records of its commit, and a snapshot has not ended until they can. */
    SnapshotStatus status(long visibleEnd, double rowsPerSecond, @Nullable String waitReason) {
        boolean running = state == SnapshotStatus.State.RUNNING;
        return new SnapshotStatus(
                visibleEnd < throughOffset ? SnapshotStatus.State.RUNNING : state,
                table.isEmpty() ? null : table,
                tablesDone + tablesLeft,
                tablesDone,
                rows,
                rows + rowsLeft,
                running && rowsLeft > 0 && rowsPerSecond > 0
                        ? Long.valueOf((long) Math.ceil(rowsLeft / rowsPerSecond))
                        : null,
                running ? waitReason : null,
                error.isEmpty() ? null : error);
    }
}
