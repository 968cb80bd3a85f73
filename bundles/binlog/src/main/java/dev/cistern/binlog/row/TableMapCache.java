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
 * Caches a compiled form of each table map, such as a decoder, for the row events that refer to the map. The server
 * repeats a map before every statement, and an unchanged map is compiled only once. Not thread-safe.
 *
 * @param <T> the compiled form
 */
public final class TableMapCache<T> {

    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared or hashed.
    private record Entry<T>(byte[] map, T compiled) {}

    private final Function<Event, T> compiler;
    private final Map<Long, Entry<T>> byNumber = new HashMap<>();
    private boolean rowsSinceMap;

    public TableMapCache(Function<Event, T> compiler) {
        this.compiler = compiler;
    }

    /** Registers a table map event, and returns its compiled form. */
    public T add(Event map) {
        // The server assigns a new number whenever it reopens a table, so stale entries accumulate. All of a
        // statement's maps precede its rows, so no entry is in use at the first map after a row event.
        if (rowsSinceMap && byNumber.size() >= MemoryBudget.SHARED.maxCachedTables()) {
            clear();
        }
        rowsSinceMap = false;
        ByteReader body = map.body();
        int from = body.position();
        int to = from + body.remaining();
        long number = TableMap.tableNumber(map);
        Entry<T> entry = byNumber.get(number);
        if (entry == null || !Arrays.equals(entry.map, 0, entry.map.length, body.array(), from, to)) {
            entry = new Entry<>(Arrays.copyOfRange(body.array(), from, to), compiler.apply(map));
            byNumber.put(number, entry);
        }
        return entry.compiled;
    }

    /** Returns the compiled map that a row event refers to. */
    public T get(Event rows) {
        rowsSinceMap = true;
        Entry<T> table = byNumber.get(TableMap.tableNumber(rows));
        if (table == null) {
            throw CorruptEventException.of("it holds rows of a table that has no map");
        }
        return table.compiled;
    }

    /** Call this after DDL, when an identical map may stand for different column names or labels. */
    public void clear() {
        byNumber.clear();
    }
}
