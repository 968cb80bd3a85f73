package dev.cistern.api.admin;

import org.jspecify.annotations.Nullable;

/**
 * A store's latest snapshot. Tables that are ordered while it runs join it.
 *
 * @param table the one that is being copied
 * @param tablesDone those that have ended, in whatever way
 * @param estimatedRows what {@code rows} will come to, by the source's statistics
 * @param secondsLeft at the present rate; null if that cannot be told
 * @param waiting why it makes no progress at the moment
 * @param error which table was not copied, why, and the remedy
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
    /** The names are stored. */
    public enum State {
        RUNNING,
        DONE,
        /** All tables have been tried, and some were not copied. */
        FAILED,
        CANCELLED
    }
}
