package dev.cistern.api.admin;

import dev.cistern.api.filter.FilterRules;
import org.jspecify.annotations.Nullable;

/**
 * What to read. It starts at the consumer's offset if there is one, else at {@code from} or {@code since}, else at the
 * earliest record.
 *
 * @param from an offset, {@code earliest} or {@code latest}
 * @param since an ISO 8601 time
 * @param limit the most records to return
 * @param format a format's name; null for the native one
 * @param follow wait for more at the end of the log
 * @param logId the log that the caller's offsets belong to; null to skip that check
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
