package dev.cistern.runtime.filter;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Tells from two lists of a table's columns which new names may stand for a hidden column, where no DDL has said so. */
final class UnreportedRenames {
    private UnreportedRenames() {}

    /**
     * Pairs each hidden column that has vanished with the new names that stand between its surviving neighbours.
     *
     * @param appendsColumns whether the source adds columns only at the end, so that a name which has moved back is a new column
     * @return by new name, the hidden columns that it may be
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
                // Under a fixed order, columns beyond the vanished ones' places were added.
                List<String> previousNames = candidates.size() == removed.size()
                        ? List.of(removed.get(i))
                        : appendsColumns ? removed.subList(Math.min(i, removed.size()), removed.size()) : removed;
                if (previousNames.stream().anyMatch(hidden)) {
                    renames.put(
                            candidates.get(i),
                            previousNames.stream().filter(hidden).toList());
                }
            }
        });
        return renames;
    }

    /** The other names, by the survivor that they follow; the empty name stands for the table's start. */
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
