package dev.cistern.api.admin;

import dev.cistern.api.storage.Order;
import org.jspecify.annotations.Nullable;

/**
 * A request to read a store's log.
 *
 * @param consumer if this consumer has a stored offset, the range starts there and not where the query says
 * @param limit the maximum number of records to return
 * @param format a format's name; null for the native format
 * @param follow whether to wait for new records at the end of the log
 * @param logId the id of the log that the caller's offsets belong to; null to skip that check
 */
public record ReadRequest(
        RecordQuery query,
        Order order,
        @Nullable String consumer,
        long limit,
        @Nullable String format,
        boolean follow,
        @Nullable String logId) {}
