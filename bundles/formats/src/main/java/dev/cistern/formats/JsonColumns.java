package dev.cistern.formats;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.common.json.JsonStrings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a table's columns, or its key columns, as a JSON object. The column names are escaped once, in advance. */
public final class JsonColumns {
    /** Writes one column's value. */
    @FunctionalInterface
    public interface ValueWriter {
        void put(Row row, int column, ByteWriter out);
    }

    private final int[] indexes;
    private final byte[][] names;
    private final byte[][] memberPrefixes;

    private JsonColumns(TableDefinition table, IntStream selected) {
        indexes = selected.toArray();
        names = table.columns().stream()
                .map(column -> JsonStrings.put(new ByteWriter(), column.name()).toByteArray())
                .toArray(byte[][]::new);
        memberPrefixes = Stream.of(names)
                .map(name -> new ByteWriter().put(',').put(name).put(':').toByteArray())
                .toArray(byte[][]::new);
    }

    public static JsonColumns all(TableDefinition table) {
        return new JsonColumns(table, IntStream.range(0, table.columns().size()));
    }

    public static JsonColumns key(TableDefinition table) {
        return new JsonColumns(table, table.key().stream().mapToInt(Integer::intValue));
    }

    public boolean isEmpty() {
        return indexes.length == 0;
    }

    /** Returns true if any of these columns changed. Untrusted before values are not compared. */
    public boolean changed(Row before, Row after) {
        for (int column : indexes) {
            if (!before.isUntrusted(column) && !before.sameValue(column, after)) {
                return true;
            }
        }
        return false;
    }

    public boolean anyMatch(IntPredicate predicate) {
        return IntStream.of(indexes).anyMatch(predicate);
    }

    /** Writes an object of the columns that are present in the row. */
    public ByteWriter putPresent(Row row, ValueWriter values, ByteWriter out) {
        int start = out.size();
        for (int column : indexes) {
            if (!row.isAbsent(column)) {
                values.put(row, column, out.put(memberPrefixes[column]));
            }
        }
        return enclose(start, out);
    }

    public ByteWriter putWhere(IntPredicate predicate, Row row, ValueWriter values, ByteWriter out) {
        int start = out.size();
        for (int column : indexes) {
            if (predicate.test(column)) {
                values.put(row, column, out.put(memberPrefixes[column]));
            }
        }
        return enclose(start, out);
    }

    /**
     * Lists the columns that are untrusted, unchanged or fetched. Each key is the prefix plus one of those three words,
     * and each value is a JSON array of column names. Empty lists are omitted.
     */
    public Map<String, String> qualifiers(LogRecord record, String prefix) {
        Row before = record.before();
        Row after = record.after();
        if (!before.isQualified() && !after.isQualified()) {
            return Map.of();
        }
        Map<String, String> lists = new LinkedHashMap<>();
        if (before.isQualified()) {
            addNames(prefix + "untrusted", before::isUntrusted, lists);
        }
        if (after.isQualified()) {
            addNames(prefix + "unchanged", after::isAbsent, lists);
            addNames(prefix + "fetched", after::isFetched, lists);
        }
        return lists;
    }

    private void addNames(String list, IntPredicate listed, Map<String, String> lists) {
        ByteWriter out = new ByteWriter();
        for (int column : indexes) {
            if (listed.test(column)) {
                out.put(out.size() == 0 ? '[' : ',').put(names[column]);
            }
        }
        if (out.size() > 0) {
            lists.put(list, out.put(']').toString());
        }
    }

    /**
     * Closes an object. Every member was written with a leading comma, so the first comma becomes the opening brace.
     */
    private static ByteWriter enclose(int start, ByteWriter out) {
        if (out.size() == start) {
            out.put(',');
        }
        out.array()[start] = '{';
        return out.put('}');
    }
}
