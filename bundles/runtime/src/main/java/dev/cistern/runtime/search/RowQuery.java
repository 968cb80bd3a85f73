package dev.cistern.runtime.search;

import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kept rows that a request asks for: all or one, and now or at an earlier offset. Not thread-safe. */
public final class RowQuery implements AutoCloseable {
    private final HistoryMemory memory;
    private final Deque<Supplier<@Nullable LogRecord>> tables = new ArrayDeque<>();
    private final long nextOffset;

    /** Refuses the request unless all of it can be answered. */
    public RowQuery(
            ChangeLog log,
            RowsView view,
            List<TableId> wanted,
            TableFilter filter,
            RowsRequest request,
            HistoryMemory memory) {
        this.memory = memory;
        String at = request.at();
        String key = request.key();
        nextOffset = at == null ? view.nextOffset() : Math.min(view.nextOffset(), Offsets.ofPastState(log, at));
        if (at == null && key == null) {
            tables.add(view.records(wanted));
            return;
        }
        KeyParameter parameter = key == null ? null : KeyParameter.parse(key);
        TransactionInfo transaction = new TransactionInfo("rows:" + nextOffset, timeMicrosAt(log, at), Fields.NONE);
        for (TableId id : key == null
                ? wanted
                : KeyParameter.tableIn(filter, wanted.stream()).stream().toList()) {
            TableDefinition current = view.definitionOf(id);
            PastTable table = new PastTable(log, current, nextOffset, view.nextOffset());
            table.definition().ifPresent(past -> {
                List<String> given = parameter == null ? null : parameter.resolve(List.of(past, current));
                Row keyRow =
                        given == null ? null : KeyValues.toRow(current, given).orElse(null);
                PastRows.RowSource kept = keyRow != null && KeyValues.hasOneEncoding(current)
                        ? () -> view.records(id, keyRow)
                        : () -> view.records(List.of(id));
                // A renderer caches by schema id, so each table of the response needs an id of its own.
                TableSchema schema = new TableSchema(tables.size() + 1, past);
                tables.add(new PastRows(
                        table,
                        schema,
                        kept,
                        keyRow == null ? given : KeyValues.of(current, keyRow),
                        memory,
                        transaction,
                        nextOffset - 1));
            });
        }
    }

    /** The offset of the first record that the rows do not reflect. */
    public long nextOffset() {
        return nextOffset;
    }

    /** Returns the next {@code read} record, which is valid until the next call; null after the last one. */
    public @Nullable LogRecord next() {
        while (!tables.isEmpty()) {
            LogRecord record = tables.element().get();
            if (record == null) {
                tables.remove();
            } else if (record.op() == Op.READ) {
                return record;
            }
        }
        return null;
    }

    @Override
    public void close() {
        memory.close();
    }

    private long timeMicrosAt(ChangeLog log, @Nullable String at) {
        if (at != null && Offsets.isTime(at)) {
            return Math.min(System.currentTimeMillis() * 1000, Offsets.microsOf(Offsets.parseTime("at", at)));
        }
        LogRecord next = at == null ? null : log.cursorAt(nextOffset).next();
        return next == null
                ? System.currentTimeMillis() * 1000
                : next.transaction().timeMicros();
    }
}
