package dev.cistern.filter;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Decides on tables and columns. */
final class GlobFilter implements TableFilter {
    /** Some applications make tables without end; their names must not fill the heap. */
    private static final int MAX_REMEMBERED = 100_000;

    private final List<NamePattern> include;
    private final List<NamePattern> exclude;
    private final List<NamePattern> excludeColumns;
    private final Map<TableId, Boolean> decisions = new ConcurrentHashMap<>();

    GlobFilter(List<NamePattern> include, List<NamePattern> exclude, List<NamePattern> excludeColumns) {
        this.include = include;
        this.exclude = exclude;
        this.excludeColumns = excludeColumns;
    }

    @Override
    public boolean includes(TableId table) {
        Boolean known = decisions.get(table);
        if (known != null) {
            return known;
        }
        if (decisions.size() >= MAX_REMEMBERED) {
            decisions.clear();
        }
        List<String> name = List.of(table.namespace(), table.table());
        boolean included = (include.isEmpty() || anyMatches(include, name)) && !anyMatches(exclude, name);
        decisions.put(table, included);
        return included;
    }

    @Override
    public TableDefinition project(TableDefinition table) {
        TableId id = table.id();
        List<Column> kept = table.columns().stream()
                .filter(column -> !anyMatches(excludeColumns, List.of(id.namespace(), id.table(), column.name())))
                .toList();
        List<Integer> key = new ArrayList<>();
        for (int index : table.key()) {
            Column column = table.columns().get(index);
            if (!kept.contains(column)) {
                throw CisternException.invalid(
                        "exclude.columns matches " + id + "." + column.name() + ", which is part of the table's key",
                        "Narrow the pattern, or exclude the whole table");
            }
            key.add(kept.indexOf(column));
        }
        return new TableDefinition(id, kept, key);
    }

    private static boolean anyMatches(List<NamePattern> patterns, List<String> name) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(name));
    }
}
