package dev.cistern.runtime.filter;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The names that a table and its columns have had. Names are only ever added, so a table that is restored from a dump
 * or swapped in by a rename still hides what its predecessor hid. Immutable.
 *
 * @param previousTables the table's earlier names, each with a namespace and no separate schema
 * @param previousColumns the earlier names of each column, by its current name in lower case
 * @param columns the columns as they were last seen, in order; empty if they are not known
 */
record TableHistory(Set<TableId> previousTables, Map<String, Set<String>> previousColumns, List<String> columns) {
    static final TableHistory NONE = new TableHistory(Set.of(), Map.of(), List.of());

    private static final int FORMAT_VERSION = 1;

    /** A column's current name and its earlier names. The look-up ignores letter case, as MySQL does. */
    Stream<String> namesOf(String column) {
        return Stream.concat(Stream.of(column), previousColumns.getOrDefault(lowerCase(column), Set.of()).stream());
    }

    /** Adds another table's name and history to this history. */
    TableHistory mergedWith(TableId previousName, TableHistory other) {
        Set<TableId> tables = new HashSet<>(previousTables);
        tables.add(TableId.of(previousName.namespace(), previousName.table()));
        tables.addAll(other.previousTables);
        Map<String, Set<String>> names = new HashMap<>(previousColumns);
        other.previousColumns.forEach((column, previous) -> add(names, column, previous.stream()));
        return new TableHistory(tables, names, columns);
    }

    /**
     * Applies all renames at once, since one statement can swap two names. The map leads from old names to new ones.
     */
    TableHistory renamed(Map<String, String> renames) {
        Map<String, Set<String>> names = new HashMap<>(previousColumns);
        renames.forEach((previous, column) -> add(names, column, namesOf(previous)));
        return new TableHistory(previousTables, names, columns);
    }

    TableHistory withColumns(List<String> seen) {
        return new TableHistory(previousTables, previousColumns, seen);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION).putVarLong(previousTables.size());
        previousTables.forEach(table -> out.putString(table.namespace()).putString(table.table()));
        out.putVarLong(previousColumns.size());
        previousColumns.forEach((column, previous) -> putAll(out.putString(column), previous));
        putAll(out, columns);
        return out.toByteArray();
    }

    static TableHistory decode(byte[] stored) {
        ByteReader in = new ByteReader(stored, 1, stored.length - 1);
        Set<TableId> tables = Stream.generate(() -> TableId.of(in.string(), in.string()))
                .limit(in.varInt())
                .collect(Collectors.toSet());
        Map<String, Set<String>> names = new HashMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            names.put(in.string(), Set.copyOf(strings(in)));
        }
        return new TableHistory(tables, names, strings(in));
    }

    private static void add(Map<String, Set<String>> names, String column, Stream<String> previous) {
        Set<String> known = names.getOrDefault(lowerCase(column), Set.of());
        names.put(lowerCase(column), Stream.concat(previous, known.stream()).collect(Collectors.toSet()));
    }

    private static String lowerCase(String column) {
        return column.toLowerCase(Locale.ROOT);
    }

    private static void putAll(ByteWriter out, Collection<String> texts) {
        out.putVarLong(texts.size());
        texts.forEach(out::putString);
    }

    private static List<String> strings(ByteReader in) {
        return Stream.generate(in::string).limit(in.varInt()).toList();
    }
}
