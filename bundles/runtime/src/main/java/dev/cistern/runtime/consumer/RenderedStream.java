package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.runtime.search.RecordSelector;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Renders a cursor's records for one consumer. Under a filter, a transaction without any matching record is left out
 * together with its {@code begin} and {@code commit}. Not thread-safe.
 */
final class RenderedStream implements RecordStream {
    private static final int BATCH_BYTES = 64 << 10;
    /** Bounds a batch, so that the caller can send heartbeats while a filter skips a long stretch of the log. */
    private static final int BATCH_RECORDS = 20_000;

    /** Shared by all stores, since they share the heap. */
    private static final LargeRecordRenderer LARGE_RECORDS =
            new LargeRecordRenderer(HeapShare.CONSUMER.bytes(), 1L << 30);

    private final RecordRange range;
    private final String logId;

    private final String format;
    private final RecordRenderer renderer;

    private LogCursor cursor;
    private long recordsLeft;

    /** A {@code begin} that is sent only once a record of its transaction passes the filter. */
    private @Nullable LogRecord pendingBegin;
    /** The offset of a record that was read but not sent, because its {@code begin} used up the limit; or -1. */
    private long unsentOffset = -1;

    /**
     * Whether the next record is known to be in a large block, and so needs the lock of {@link LargeRecordRenderer}.
     */
    private boolean needsLock;

    private boolean holdsLock;
    /** The large record that is being sent. */
    private @Nullable RecordSpool spool;

    private int spoolBytesSent;

    RenderedStream(String logId, RecordRange range, String format, RecordRenderer renderer, long limit) {
        this.logId = logId;
        this.range = range;
        this.format = format;
        cursor = range.cursors().apply(range.start());
        this.renderer = renderer;
        recordsLeft = limit;
    }

    @Override
    public String logId() {
        return logId;
    }

    @Override
    public long nextOffset() {
        return pendingBegin != null ? pendingBegin.offset() : unsentOffset >= 0 ? unsentOffset : cursor.nextOffset();
    }

    @Override
    public boolean read(ByteWriter lines, Duration timeout) throws InterruptedException {
        if (spool != null) {
            spoolBytesSent = spool.copy(spoolBytesSent, lines);
            if (spoolBytesSent == spool.size()) {
                close();
            }
        } else if (hasMore() && (needsLock ? tryLock(timeout) : cursor.await(timeout))) {
            try {
                renderBatch(lines);
            } finally {
                unlock();
            }
        }
        return spool != null || hasMore();
    }

    @Override
    public void close() {
        if (spool != null) {
            LARGE_RECORDS.release(spool);
            spool = null;
            spoolBytesSent = 0;
        }
    }

    private void renderBatch(ByteWriter lines) throws InterruptedException {
        int fullSize = lines.size() + BATCH_BYTES;
        TableFilter filter = range.tables();
        for (int i = 0; i < BATCH_RECORDS && lines.size() < fullSize && spool == null && hasMore(); i++) {
            long offset = cursor.nextOffset();
            LogRecord record = next();
            if (record == null) {
                break;
            }
            if (!holdsLock && LARGE_RECORDS.isLarge(record.heldBytes()) && !tryLock(Duration.ZERO)) {
                needsLock = true;
                cursor = range.cursors().apply(offset);
                break;
            }
            if (filter == null) {
                send(record, lines);
            } else {
                sendIfWanted(record, filter, lines);
            }
            if (holdsLock && LARGE_RECORDS.isLarge(record.sizeBytes())) {
                break;
            }
        }
    }

    private @Nullable LogRecord next() {
        try {
            return cursor.next();
        } catch (OutOfMemoryError e) {
            throw tooLarge(cursor.nextOffset(), e);
        }
    }

    private boolean tryLock(Duration timeout) throws InterruptedException {
        holdsLock = LARGE_RECORDS.tryLock(timeout);
        return holdsLock;
    }

    private void unlock() {
        if (holdsLock) {
            holdsLock = false;
            needsLock = false;
            try {
                // Reopen the cursor, which would keep its large block for as long as the consumer or the log is idle.
                cursor = range.cursors().apply(cursor.nextOffset());
            } finally {
                LARGE_RECORDS.unlock();
            }
        }
    }

    private boolean hasMore() {
        return recordsLeft > 0 && range.hasMoreAt(cursor.nextOffset());
    }

    private void sendIfWanted(LogRecord record, TableFilter tables, ByteWriter lines) {
        if (record.op() == Op.BEGIN) {
            pendingBegin = record.copy();
        } else if (record.op() == Op.COMMIT && pendingBegin != null) {
            pendingBegin = null;
        } else if (RecordSelector.wants(tables, record)) {
            if (pendingBegin != null) {
                send(pendingBegin, lines);
                pendingBegin = null;
            }
            if (recordsLeft > 0) {
                send(record, lines);
            } else {
                unsentOffset = record.offset();
            }
        }
    }

    private void send(LogRecord record, ByteWriter lines) {
        if (holdsLock && LARGE_RECORDS.isLarge(record.sizeBytes())) {
            LargeRecordRenderer.Key key = new LargeRecordRenderer.Key(logId, format, record.offset());
            spool = LARGE_RECORDS.acquire(key, () -> render(record, new ByteWriter()));
        } else {
            render(record, lines);
        }
        recordsLeft--;
    }

    private ByteWriter render(LogRecord record, ByteWriter lines) {
        int sizeBefore = lines.size();
        try {
            renderer.render(record, lines);
            return lines;
        } catch (RuntimeException e) {
            lines.truncate(sizeBefore);
            throw e;
        } catch (OutOfMemoryError e) {
            lines.truncate(sizeBefore);
            throw tooLarge(record.offset(), e);
        }
    }

    private static CisternException tooLarge(long offset, OutOfMemoryError cause) {
        return CisternException.fatal(
                        "The record at or just after offset " + offset + " does not fit the heap",
                        "Raise JAVA_MAX_MEM and restart Cistern")
                .because(cause);
    }
}
