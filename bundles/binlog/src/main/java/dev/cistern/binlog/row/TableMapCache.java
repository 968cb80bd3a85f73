package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.common.memory.MemoryBudget;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * What a reader has made of each table map, for the row events that refer to it. A map is sent again before every
 * statement, and is compiled once.
 *
 * @param <T> what is made of a map
 */
public final class TableMapCache<T> {

    private static final class Mapped<T> {
        final byte[] map;
        final T compiled;

        Mapped(byte[] map, T compiled) {
            this.map = map;
            this.compiled = compiled;
        }
    }

    private final Function<Event, T> compiler;
    private final Map<Long, Mapped<T>> byNumber = new HashMap<>();
    private boolean rowsSinceMap;

    public TableMapCache(Function<Event, T> compiler) {
        this.compiler = compiler;
    }

    /** Takes a map, and returns what is made of it. */
    public T add(Event map) {
        // The server numbers a table anew whenever it reopens it, so old numbers pile up. A statement's maps all come
        // before its rows, so none is in use now.
        if (rowsSinceMap && byNumber.size() >= MemoryBudget.SHARED.cachedTables()) {
            clear();
        }
        rowsSinceMap = false;
        ByteReader body = map.body();
        int from = body.position();
        int to = from + body.remaining();
        long number = TableMap.tableNumber(map);
        Mapped<T> known = byNumber.get(number);
        if (known == null || !Arrays.equals(known.map, 0, known.map.length, body.array(), from, to)) {
            known = new Mapped<>(Arrays.copyOfRange(body.array(), from, to), compiler.apply(map));
            byNumber.put(number, known);
        }
        return known.compiled;
    }

    /** What was made of the map of a row event's table. */
    public T of(Event rows) {
        rowsSinceMap = true;
        Mapped<T> table = byNumber.get(TableMap.tableNumber(rows));
        if (table == null) {
            throw CorruptEventException.of("it holds rows of a table that has no map");
        }
        return table.compiled;
    }

    /** After DDL an equal map may stand for other names or labels. */
    public void clear() {
        byNumber.clear();
    }
}
