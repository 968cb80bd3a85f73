package dev.cistern.api.admin;

import dev.cistern.api.filter.FilterRules;
import org.jspecify.annotations.Nullable;

/**
 * A request to read a store's log. Reading starts at the consumer's stored offset if there is one, otherwise at
 * {@code from} or {@code since}, and otherwise at the earliest record.
 *
 * @param from an offset, {@code earliest} or {@code latest}
 * @param since an ISO 8601 time
 * @param limit the maximum number of records to return
 * @param tables selects the tables whose records are returned
 * @param format a format's name; null for the native format
 * @param follow whether to wait for new records at the end of the log
 * @param logId the id of the log that the caller's offsets belong to; null to skip that check
 */
public record ReadRequest(
        @Nullable String from,
        @Nullable String since,
        @Nullable String consumer,
        long limit,
        FilterRules tables,
        @Nullable String format,
        boolean follow,
        @Nullable String logId) {}
