package dev.cistern.runtime.consumer;

import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.Order;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The records that one stream sends.
 *
 * @param cursors opens a cursor at a value that an earlier cursor's {@code nextOffset} has returned
 * @param start where the first cursor starts
 * @param end the {@code nextOffset} at which nothing is left
 * @param tables selects among the cursor's records, and drops the transactions of which none is left; null to send all
 */
record RecordRange(
        LongFunction<LogCursor> cursors,
        long start,
        long end,
        Order order,
        @Nullable TableFilter tables) {
    boolean hasMoreAt(long nextOffset) {
        return order == Order.OLDEST_FIRST ? nextOffset < end : nextOffset > end;
    }
}
