package dev.cistern.api.admin;

import dev.cistern.api.filter.FilterRules;
import org.jspecify.annotations.Nullable;

/**
 * Selects records of a store's log, in the words of a user. A null value selects everything.
 *
 * @param from the first offset, {@code earliest} or {@code latest}
 * @param since the earliest commit time, in ISO 8601
 * @param until the offset or the commit time before which the range ends
 * @param key a row's key, as a JSON object or as the value of its only column; {@code tables} must name one table
 * @param ops comma-separated ops, such as {@code update,delete}
 * @param tx a transaction's id
 */
public record RecordQuery(
        @Nullable String from,
        @Nullable String since,
        @Nullable String until,
        FilterRules tables,
        @Nullable String key,
        @Nullable String ops,
        @Nullable String tx) {
    /** Selects the records of some tables from an offset on. */
    public static RecordQuery of(@Nullable String from, FilterRules tables) {
        return new RecordQuery(from, null, null, tables, null, null, null);
    }

    public RecordQuery startingAt(long offset) {
        return new RecordQuery(Long.toString(offset), null, until, tables, key, ops, tx);
    }

    /** Returns whether it selects by key, op or transaction. */
    public boolean isSearch() {
        return key != null || ops != null || tx != null;
    }
}
