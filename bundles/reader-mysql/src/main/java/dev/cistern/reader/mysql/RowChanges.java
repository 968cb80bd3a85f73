package dev.cistern.reader.mysql;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.reader.mysql.schema.TableLayouts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns row events into records. A table is judged by its map, before anything of its rows is read. */
final class RowChanges {
    /** The server numbers a table anew whenever it reopens it, so old numbers pile up. */
    private static final int MAX_MAPS = 20_000;

    /** A map that is sent again before every statement is compiled once. The decoder is null if it is filtered. */
    private static final class Mapped {
        final byte[] map;
        final @Nullable RowDecoder decoder;

        Mapped(byte[] map, @Nullable RowDecoder decoder) {
            this.map = map;
            this.decoder = decoder;
        }
    }

    private final Capture capture;
    private final TableLayouts layouts;
    private final Predicate<TableId> captured;
    private final Map<Long, Mapped> byNumber = new HashMap<>();
    private final RecordWriter writer = new RecordWriter();
    private boolean rowsSinceMap;

    RowChanges(Capture capture, TableLayouts layouts, Predicate<TableId> captured) {
        this.capture = capture;
        this.layouts = layouts;
        this.captured = captured;
    }

    void map(Event event, LogPoint start) {
        // A statement's maps all come before its rows, so none is in use now.
        if (rowsSinceMap && byNumber.size() >= MAX_MAPS) {
            forgetTables();
        }
        rowsSinceMap = false;
        ByteReader body = event.body();
        long number = TableMap.tableNumber(body);
        int from = body.position();
        int to = from + body.remaining();
        Mapped known = byNumber.get(number);
        if (known == null || !Arrays.equals(known.map, 0, known.map.length, body.array(), from, to)) {
            TableId table = TableMap.tableName(body);
            RowDecoder decoder = captured.test(table) ? compile(TableMap.read(table, body), start) : null;
            byNumber.put(number, new Mapped(Arrays.copyOfRange(body.array(), from, to), decoder));
        }
    }

    void decode(Event event, LogPoint start, Transaction into) {
        rowsSinceMap = true;
        Mapped table = byNumber.get(TableMap.tableNumber(event.body()));
        if (table == null) {
            throw EventParser.damaged("it holds rows of a table that has no map");
        }
        if (table.decoder == null) {
            return;
        }
        if (event.type() == EventType.PARTIAL_UPDATE_ROWS) {
            throw Refusals.unreadable("A partial JSON update", "Set binlog_row_value_options=''");
        }
        table.decoder.decode(event, start.offset(), writer, into::add);
    }

    /** After DDL an equal map may stand for other names or labels. */
    void forgetTables() {
        byNumber.clear();
    }

    private RowDecoder compile(TableMap map, LogPoint start) {
        TableLayout layout = layouts.layoutAt(map, start);
        return new RowDecoder(map, layout, capture.schemaOf(layout.definition()), layouts.labelsOf(map, layout));
    }
}
