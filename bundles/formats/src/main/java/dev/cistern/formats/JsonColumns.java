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

/** Some columns of a table, as the members of a JSON object. Names are escaped once, here. */
public final class JsonColumns {
    /** Writes one column's value. */
    @FunctionalInterface
    public interface Values {
        void put(Row row, int column, ByteWriter out);
    }

    private final int[] indexes;
    private final byte[][] names;
    private final byte[][] members;

    private JsonColumns(TableDefinition table, IntStream which) {
        indexes = which.toArray();
        names = table.columns().stream()
                .map(column -> JsonStrings.put(new ByteWriter(), column.name()).toByteArray())
                .toArray(byte[][]::new);
        members = Stream.of(names)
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

    /** Whether the source vouches for a change in any of them. */
    public boolean changed(Row before, Row after) {
        for (int column : indexes) {
            if (!before.isUntrusted(column) && !before.sameValue(column, after)) {
                return true;
            }
        }
        return false;
    }

    public boolean anyMatch(IntPredicate wanted) {
        return IntStream.of(indexes).anyMatch(wanted);
    }

    /** An object of those that the row holds. */
    public ByteWriter putPresent(Row row, Values values, ByteWriter out) {
        int start = out.size();
        for (int column : indexes) {
            if (!row.isAbsent(column)) {
                values.put(row, column, out.put(members[column]));
            }
        }
        return enclose(start, out);
    }

    public ByteWriter putWhere(IntPredicate wanted, Row row, Values values, ByteWriter out) {
        int start = out.size();
        for (int column : indexes) {
            if (wanted.test(column)) {
                values.put(row, column, out.put(members[column]));
            }
        }
        return enclose(start, out);
    }

    /** The names of the columns that are untrusted, unchanged or fetched, as JSON arrays under those words. */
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

    /** The first member's comma becomes the brace. */
    private static ByteWriter enclose(int start, ByteWriter out) {
        if (out.size() == start) {
            out.put(',');
        }
        out.array()[start] = '{';
        return out.put('}');
    }
}
