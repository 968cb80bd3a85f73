package dev.cistern.runtime.snapshot;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.filter.HiddenColumns;
import java.util.List;
import java.util.function.Predicate;

/** Applies a store's filter to the tables and columns of a snapshot. */
public record SnapshotTableSelector(FilterEngine engine, FilterRules rules, CaptureFilter filter) {
    boolean captures(TableId table) {
        return filter.tables().contains(table);
    }

    TableDefinition project(TableDefinition table) {
        return filter.projectCurrent(table);
    }

    /** Whether a projected definition has a column that has since been recognised as a renamed hidden column. */
    boolean hidesAnyOf(TableDefinition table) {
        return filter.hidden().isTracked(table.id())
                && HiddenColumns.namesOf(table).stream()
                        .anyMatch(filter.hidden().hiddenIn(table.id()));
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
