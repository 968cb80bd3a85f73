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
     * @param fixedOrder whether the source adds columns only at the end, so that a name which has moved back is a new column
     * @return by new name, the hidden columns that it may be
     */
    static Map<String, List<String>> between(
            List<String> before, List<String> after, Predicate<String> hidden, boolean fixedOrder) {
        Set<String> survivors = new HashSet<>(before);
        survivors.retainAll(Set.copyOf(after));
        survivors.removeIf(name -> fixedOrder && hidden.test(name) && after.indexOf(name) > before.indexOf(name));
        Map<String, List<String>> appeared = runsAfterSurvivors(after, survivors);
        Map<String, List<String>> renames = new LinkedHashMap<>();
        runsAfterSurvivors(before, survivors).forEach((neighbour, vanished) -> {
            List<String> candidates = appeared.getOrDefault(neighbour, List.of());
            for (int i = 0; i < candidates.size(); i++) {
                // Under a fixed order, columns beyond the vanished ones' places were added.
                List<String> formers = candidates.size() == vanished.size()
                        ? List.of(vanished.get(i))
                        : fixedOrder ? vanished.subList(Math.min(i, vanished.size()), vanished.size()) : vanished;
                if (formers.stream().anyMatch(hidden)) {
                    renames.put(
                            candidates.get(i), formers.stream().filter(hidden).toList());
                }
            }
        });
        return renames;
    }

    /** The other names, by the survivor that they follow; the empty name stands for the table's start. */
    private static Map<String, List<String>> runsAfterSurvivors(List<String> columns, Set<String> survivors) {
        Map<String, List<String>> runs = new LinkedHashMap<>();
        String neighbour = "";
        for (String column : columns) {
            if (survivors.contains(column)) {
                neighbour = column;
            } else {
                runs.computeIfAbsent(neighbour, unused -> new ArrayList<>()).add(column);
            }
        }
        return runs;
    }
}
