package dev.cistern.runtime.read;

import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogCursor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Renders what a cursor yields. Under a filter, a transaction with nothing left is left out whole. */
final class RenderedStream implements RecordStream {
    private static final int BATCH_BYTES = 64 << 10;
    /** Lets the caller show that it is alive while a filter passes over a long stretch of the log. */
    private static final int BATCH_RECORDS = 20_000;

    private final String logId;
    private final LogCursor cursor;
    private final @Nullable TableFilter filter;
    private final RecordRenderer renderer;
    private final long endOffset;
    private long recordsLeft;

    /** A {@code begin} that is sent only once a record of its transaction passes the filter. */
    private @Nullable LogRecord heldBegin;
    /** A record that was read but not sent, because the limit fell on its {@code begin}. */
    private long unsentOffset = -1;

    RenderedStream(
            String logId,
            LogCursor cursor,
            @Nullable TableFilter filter,
            RecordRenderer renderer,
            long limit,
            long endOffset) {
        this.logId = logId;
        this.cursor = cursor;
        this.filter = filter;
        this.renderer = renderer;
        this.endOffset = endOffset;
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
        if (hasMore() && cursor.await(patience)) {
            int fullSize = lines.size() + BATCH_BYTES;
            for (int i = 0; i < BATCH_RECORDS && lines.size() < fullSize && hasMore(); i++) {
                LogRecord record = cursor.next();
                if (record == null) {
                    break;
                }
                if (filter == null) {
                    send(record, lines);
                } else {
                    sendIfWanted(record, filter, lines);
                }
            }
        }
        return hasMore();
    }

    private boolean hasMore() {
        return recordsLeft > 0 && cursor.nextOffset() < endOffset;
    }

    private void sendIfWanted(LogRecord record, TableFilter tables, ByteWriter lines) {
        TableSchema schema = record.schema();
        if (record.op() == Op.BEGIN) {
            heldBegin = record.copy();
        } else if (record.op() == Op.COMMIT && heldBegin != null) {
            heldBegin = null;
        } else if (schema == null || tables.includes(schema.table()) || wasIncluded(record, schema.table(), tables)) {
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

    /** A consumer of a table must learn that it was renamed away. */
    private static boolean wasIncluded(LogRecord record, TableId table, TableFilter tables) {
        if (record.op() != Op.DDL) {
            return false;
        }
        Fields fields = record.fields();
        String namespace = fields.text(Field.MOVED_FROM).orElse(table.namespace());
        return fields.text(Field.RENAMED_FROM)
                .filter(former -> tables.includes(TableId.of(namespace, former)))
                .isPresent();
    }

    private void send(LogRecord record, ByteWriter lines) {
        int whole = lines.size();
        try {
            renderer.render(record, lines);
        } catch (RuntimeException e) {
            lines.truncate(whole);
            throw e;
        }
        recordsLeft--;
    }
}
