package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Renders what a cursor yields. Under a filter, a transaction with nothing left is left out whole. */
final class RenderedStream implements RecordStream {
    private static final int BATCH_BYTES = 64 << 10;
    /** Lets the caller show that it is alive while a filter passes over a long stretch of the log. */
    private static final int BATCH_RECORDS = 20_000;

    private final ChangeLog log;
    private final String logId;
    private final @Nullable TableFilter filter;
    private final String format;
    private final RecordRenderer renderer;
    private final long endOffset;
    private final LargeRecordRenderer large;
    private LogCursor cursor;
    private long recordsLeft;

    /** A {@code begin} that is sent only once a record of its transaction passes the filter. */
    private @Nullable LogRecord heldBegin;
    /** A record that was read but not sent, because the limit fell on its {@code begin}. */
    private long unsentOffset = -1;

    /** Whether the next record is known to lie in a large block. */
    private boolean needsTurn;

    private boolean hasTurn;
    /** The large record that is being sent. */
    private @Nullable RecordSpool spool;

    private int spoolSent;

    RenderedStream(
            ChangeLog log,
            LogCursor cursor,
            @Nullable TableFilter filter,
            RecordFormat format,
            RecordOrigin origin,
            long limit,
            long endOffset,
            LargeRecordRenderer large) {
        this.log = log;
        this.cursor = cursor;
        this.filter = filter;
        this.format = format.name();
        this.endOffset = endOffset;
        this.large = large;
        logId = log.id();
        renderer = format.newRenderer(origin);
        recordsLeft = limit;
    }

    @Override
    public String logId() {
        return logId;
    }

    @Override
    public long nextOffset() {
        return heldBegin != null ? heldBegin.offset() : unsentOffset >= 0 ? unsentOffset : cursor.nextOffset();
    }

    @Override
    public boolean read(ByteWriter lines, Duration patience) throws InterruptedException {
        if (spool != null) {
            spoolSent = spool.copy(spoolSent, lines);
            if (spoolSent == spool.size()) {
                close();
            }
        } else if (hasMore() && (needsTurn ? takeTurn(patience) : cursor.await(patience))) {
            try {
                renderBatch(lines);
            } finally {
                endTurn();
            }
        }
        return spool != null || hasMore();
    }

    @Override
    public void close() {
        if (spool != null) {
            large.release(spool);
            spool = null;
            spoolSent = 0;
        }
    }

    private void renderBatch(ByteWriter lines) throws InterruptedException {
        int fullSize = lines.size() + BATCH_BYTES;
        for (int i = 0; i < BATCH_RECORDS && lines.size() < fullSize && spool == null && hasMore(); i++) {
            LogRecord record = next();
            if (record == null) {
                break;
            }
            if (!hasTurn && large.isLarge(record.heldBytes()) && !takeTurn(Duration.ZERO)) {
                needsTurn = true;
                cursor = log.read(record.offset());
                break;
            }
            if (filter == null) {
                send(record, lines);
            } else {
                sendIfWanted(record, filter, lines);
            }
            if (hasTurn && large.isLarge(record.sizeBytes())) {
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

    private boolean takeTurn(Duration patience) throws InterruptedException {
        hasTurn = large.takeTurn(patience);
        return hasTurn;
    }

    private void endTurn() {
        if (hasTurn) {
            hasTurn = false;
            needsTurn = false;
            try {
                // A cursor keeps its block for as long as the consumer stalls, or the log is idle.
                cursor = log.read(cursor.nextOffset());
            } finally {
                large.endTurn();
            }
        }
    }

    private boolean hasMore() {
        return recordsLeft > 0 && cursor.nextOffset() < endOffset;
    }

    private void sendIfWanted(LogRecord record, TableFilter tables, ByteWriter lines) {
        if (record.op() == Op.BEGIN) {
            heldBegin = record.copy();
        } else if (record.op() == Op.COMMIT && heldBegin != null) {
            heldBegin = null;
        } else if (RecordSelector.wants(tables, record)) {
            if (heldBegin != null) {
                send(heldBegin, lines);
                heldBegin = null;
            }
            if (recordsLeft > 0) {
                send(record, lines);
            } else {
                unsentOffset = record.offset();
            }
        }
    }

    private void send(LogRecord record, ByteWriter lines) {
        if (hasTurn && large.isLarge(record.sizeBytes())) {
            LargeRecordRenderer.Key key = new LargeRecordRenderer.Key(logId, format, record.offset());
            spool = large.acquire(key, () -> render(record, new ByteWriter()));
        } else {
            render(record, lines);
        }
        recordsLeft--;
    }

    private ByteWriter render(LogRecord record, ByteWriter lines) {
        int whole = lines.size();
        try {
            renderer.render(record, lines);
            return lines;
        } catch (RuntimeException e) {
            lines.truncate(whole);
            throw e;
        } catch (OutOfMemoryError e) {
            lines.truncate(whole);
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
