package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's progress as it is stored, so that it can be shown while no capture is running. An empty table or error
 * means none.
 *
 * @param throughOffset the end of the log when this summary was written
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
    /**
     * The state of a commit becomes readable just before its records do. So a snapshot is shown as running until the
     * log's visible end has reached {@code throughOffset}.
     */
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
