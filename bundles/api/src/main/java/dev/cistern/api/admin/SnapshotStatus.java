package dev.cistern.api.admin;

import org.jspecify.annotations.Nullable;

/**
 * The status of a store's latest snapshot. Tables that are requested while a snapshot runs are added to it.
 *
 * @param table the table that is being read
 * @param tablesDone the number of tables that have ended, with any outcome
 * @param estimatedRows the expected final value of {@code rows}, from the source's statistics
 * @param secondsLeft the time to completion at the current rate; null if unknown
 * @param waiting why the snapshot is making no progress; null if it is not waiting
 * @param error the table that failed, with the cause and the remedy
 */
public record SnapshotStatus(
        State state,
        @Nullable String table,
        int tables,
        int tablesDone,
        long rows,
        long estimatedRows,
        @Nullable Long secondsLeft,
        @Nullable String waiting,
        @Nullable String error) {
    /** The state of a snapshot. The constants' names are stored in logs. */
    public enum State {
        RUNNING,
        DONE,
        /** Every table has been attempted, and at least one failed. */
        FAILED,
        CANCELLED
    }
}
