package dev.cistern.runtime.filter;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Infers which new columns may be a hidden column under a new name, from a table's columns before and after a change
 * for which the source logged no DDL.
 */
final class UnreportedRenames {
    private UnreportedRenames() {}

    /**
     * Pairs each hidden column that has disappeared with the new names that stand between the same unchanged
     * neighbours.
     *
     * @param appendsColumns whether the source adds columns only at the end, as PostgreSQL does. A name that has moved
     *     towards the end is then a new column.
     * @return for each new name, the hidden columns that it may stand for
     */
    static Map<String, List<String>> infer(
            List<String> before, List<String> after, Predicate<String> hidden, boolean appendsColumns) {
        Set<String> unchanged = new HashSet<>(before);
        unchanged.retainAll(Set.copyOf(after));
        unchanged.removeIf(name -> appendsColumns && hidden.test(name) && after.indexOf(name) > before.indexOf(name));
        Map<String, List<String>> added = groupByPrecedingColumn(after, unchanged);
        Map<String, List<String>> renames = new LinkedHashMap<>();
        groupByPrecedingColumn(before, unchanged).forEach((preceding, removed) -> {
            List<String> candidates = added.getOrDefault(preceding, List.of());
            for (int i = 0; i < candidates.size(); i++) {
                // If the source only appends, new names beyond the positions of the removed columns are new columns.
                List<String> previousNames = candidates.size() == removed.size()
                        ? List.of(removed.get(i))
                        : appendsColumns ? removed.subList(Math.min(i, removed.size()), removed.size()) : removed;
                List<String> hiddenNames = previousNames.stream().filter(hidden).toList();
                if (!hiddenNames.isEmpty()) {
                    renames.put(candidates.get(i), hiddenNames);
                }
            }
        });
        return renames;
    }

    /** Groups the changed columns by the unchanged column before them. The empty name stands for the table's start. */
    private static Map<String, List<String>> groupByPrecedingColumn(List<String> columns, Set<String> unchanged) {
        Map<String, List<String>> runs = new LinkedHashMap<>();
        String preceding = "";
        for (String column : columns) {
            if (unchanged.contains(column)) {
                preceding = column;
            } else {
                runs.computeIfAbsent(preceding, unused -> new ArrayList<>()).add(column);
            }
        }
        return runs;
    }
}
