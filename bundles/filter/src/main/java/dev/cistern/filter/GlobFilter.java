package dev.cistern.filter;

import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import dev.cistern.common.memory.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A compiled filter, with a bounded cache of its decision for each table. Thread-safe. */
final class GlobFilter implements TableFilter {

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
        Boolean cached = decisions.get(table);
        if (cached != null) {
            return cached;
        }
        // Some applications create new tables indefinitely, so the cache must not grow without limit.
        if (decisions.size() >= MemoryBudget.SHARED.maxCachedTables()) {
            decisions.clear();
        }
        boolean included = (include.isEmpty() || anyMatches(include, table)) && !anyMatches(exclude, table);
        decisions.put(table, included);
        return included;
    }

    @Override
    public List<FilterPattern> includePatterns() {
        return List.copyOf(include);
    }

    @Override
    public List<FilterPattern> columnPatterns() {
        return List.copyOf(excludeColumns);
    }

    private static boolean anyMatches(List<NamePattern> patterns, TableId table) {
        return patterns.stream().anyMatch(pattern -> pattern.matchesTable(table));
    }
}
