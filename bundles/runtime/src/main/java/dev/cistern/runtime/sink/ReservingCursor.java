package dev.cistern.runtime.sink;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.common.memory.LargeRowLimiter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A cursor that keeps a block with a large record in memory only while it has a reservation from
 * {@link LargeRowLimiter}. Not thread-safe.
 */
final class ReservingCursor implements LogCursor {
    private final ChangeLog log;
    private LogCursor cursor;
    private int reservedBytes;

    ReservingCursor(ChangeLog log, long offset) {
        this.log = log;
        cursor = log.cursorAt(offset);
    }

    @Override
    public @Nullable LogRecord next() {
        LogRecord record = cursor.next();
        int bytes = record != null && LargeRowLimiter.isLarge(record.heldBytes()) ? record.heldBytes() : 0;
        if (record == null || bytes == 0) {
            // At the end of the log the reservation must still cover the commit, so await() releases it.
            if (record != null) {
                release();
            }
            return record;
        }
        if (bytes == reservedBytes) {
            return record;
        }
        // The block is dropped while waiting for the reservation. Otherwise every waiting sink would hold one.
        cursor = log.cursorAt(record.offset());
        record = null;
        LargeRowLimiter.reserve(bytes);
        reservedBytes = bytes;
        return cursor.next();
    }

    @Override
    public long nextOffset() {
        return cursor.nextOffset();
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        release();
        return cursor.await(timeout);
    }

    private void release() {
        if (reservedBytes > 0) {
            reservedBytes = 0;
            LargeRowLimiter.release();
        }
    }
}
