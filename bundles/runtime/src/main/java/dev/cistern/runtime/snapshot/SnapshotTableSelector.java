package dev.cistern.runtime.snapshot;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.filter.CaptureFilter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Applies a store's filter to the tables and columns of a snapshot.
 *
 * @param extraTables tables to read although the filter leaves them out, with the columns that are needed besides the key
 */
public record SnapshotTableSelector(
        FilterEngine engine, FilterRules rules, CaptureFilter filter, Supplier<Map<TableId, Set<String>>> extraTables) {
    public SnapshotTableSelector(FilterEngine engine, FilterRules rules, CaptureFilter filter) {
        this(engine, rules, filter, Map::of);
    }

    boolean captures(TableId table) {
        return filter.tables().contains(table) || extraTables.get().containsKey(table);
    }

    TableDefinition project(TableDefinition table) {
        return filter.projectCurrent(
                filter.tables().contains(table.id())
                        ? table
                        : table.withKeyAnd(extraTables.get().getOrDefault(table.id(), Set.of())));
    }

    /** Whether a projected definition has a column that has since been recognised as a renamed hidden or masked column. */
    boolean hidesAnyOf(TableDefinition table) {
        return filter.isOutdated(table);
    }

    FilterRules tableRules() {
        return FilterRules.ofTables(rules.include(), rules.exclude());
    }

    /** The captured tables that the given rules do not include. */
    List<ListedTable> capturedExcept(FilterRules others, List<ListedTable> tables) {
        return captured(tables, matcherOf(others).negate());
    }

    Predicate<TableId> matcherOf(FilterRules others) {
        return engine.compile(others)::includes;
    }

    List<ListedTable> captured(List<ListedTable> tables, Predicate<TableId> wanted) {
        return tables.stream()
                .filter(table -> captures(table.id()) && wanted.test(table.id()))
                .toList();
    }
}
