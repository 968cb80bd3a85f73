package dev.cistern.runtime.filter;

import static dev.cistern.runtime.state.StateMap.keyOf;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.api.reader.ReaderState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which columns a setting such as {@code exclude.columns} hides. A column is hidden if a pattern matches any name that the column
 * and its table have ever had, or the name of the original that they are a {@linkplain ShadowNames shadow} of.
 *
 * <p>The history of names is in the log's state, and belongs to the reader's position. Only the reader's thread changes
 * it. Any thread may call {@link #project}.
 */
public record HiddenColumns(
        String setting,
        List<FilterPattern> patterns,
        ReaderState histories,
        BiConsumer<String, @Nullable String> warnings)
        implements ColumnLineage {

    /**
     * Forgets the previous names that no pattern matches any more. Removing a pattern thus shows a renamed column
     * again.
     */
    public void forgetUnhidden() {
        for (String key : histories.keys()) {
            int separator = key.indexOf('\0');
            TableId table = TableId.of(key.substring(0, separator), key.substring(separator + 1));
            List<FilterPattern> tablePatterns = patternsOf(table);
            TableHistory history = historyOf(table);
            Map<String, Set<String>> names = new HashMap<>(history.previousColumns());
            names.values().removeIf(previous -> previous.stream().noneMatch(name -> matches(tablePatterns, name)));
            TableHistory kept = new TableHistory(history.previousTables(), names, history.columns());
            store(table, tablePatterns.isEmpty() ? TableHistory.NONE : kept);
        }
    }

    /** A definition without its hidden columns. It fails as {@link #hiddenNamesOf} does. */
    public TableDefinition project(TableDefinition table) {
        Set<String> hidden = hiddenNamesOf(table);
        return hidden.isEmpty()
                ? table
                : table.withKeyAnd(namesOf(table).stream()
                        .filter(name -> !hidden.contains(name))
                        .toList());
    }

    /**
     * The names of a definition's hidden columns.
     *
     * @throws CisternException if one of them is part of the key
     */
    public Set<String> hiddenNamesOf(TableDefinition table) {
        if (!isTracked(table.id())) {
            return Set.of();
        }
        List<String> names = namesOf(table);
        Set<String> hidden = names.stream()
                .filter(hiddenIn(table.id(), withInferredRenames(table.id(), names)))
                .collect(Collectors.toSet());
        for (int index : table.key()) {
            if (hidden.contains(names.get(index))) {
                throw CisternException.invalid(
                        setting + " matches " + table.id() + "." + names.get(index)
                                + ", which is part of the table's key",
                        "Narrow the pattern, or exclude the whole table");
            }
        }
        return hidden;
    }

    public boolean hidesAnyOf(TableDefinition table) {
        return isTracked(table.id()) && namesOf(table).stream().anyMatch(hiddenIn(table.id()));
    }

    /** Tests whether a column of a table is hidden. */
    public Predicate<String> hiddenIn(TableId table) {
        return hiddenIn(table, historyOf(table));
    }

    /**
     * Like {@link #columnsObserved}, but for columns from the catalogue. Those may be ahead of the log, so they never
     * replace known columns.
     */
    public void observedUnlessKnown(TableId table, List<String> columns) {
        if (isTracked(table) && historyOf(table).columns().isEmpty()) {
            columnsObserved(table, columns);
        }
    }

    @Override
    public boolean isTracked(TableId table) {
        return !patterns.isEmpty() && !patternsOf(table).isEmpty();
    }

    @Override
    public void tableDerived(TableId original, TableId table) {
        if (isTracked(original)) {
            TableHistory history = historyOf(table);
            for (TableId name : ShadowNames.withOriginals(original)) {
                history = history.mergedWith(name, historyOf(name));
            }
            List<String> columns = historyOf(original).columns();
            store(
                    table,
                    history.withColumns(columns.isEmpty() ? historyOf(table).columns() : columns));
        } else {
            tableDropped(table);
        }
    }

    @Override
    public void columnsAltered(TableId table, ColumnChanges changes) {
        if (!changes.isEmpty() && isTracked(table)) {
            TableHistory history = withOriginals(table, historyOf(table));
            Map<String, String> renames = new HashMap<>(changes.renamed());
            renames.keySet().removeIf(hiddenIn(table, history).negate());
            List<String> columns = history.columns().stream()
                    .filter(column -> changes.dropped().stream().noneMatch(column::equalsIgnoreCase))
                    .map(column -> changes.renamed().getOrDefault(column, column))
                    .toList();
            store(table, history.renamed(renames).withColumns(columns));
        }
    }

    @Override
    public void tableDropped(TableId table) {
        if (isTracked(table)) {
            store(table, historyOf(table).withColumns(List.of()));
        }
    }

    @Override
    public void columnsObserved(TableId table, List<String> columns) {
        if (!columns.isEmpty() && isTracked(table)) {
            Predicate<String> hiddenBefore = hiddenIn(table);
            TableHistory history = withInferredRenames(table, columns);
            List<String> hidden =
                    columns.stream().filter(hiddenIn(table, history)).toList();
            store(table, history.withColumns(hidden.isEmpty() ? List.of() : columns));
            hidden.stream()
                    .filter(hiddenBefore.negate())
                    .forEach(column -> warnings.accept(
                            "hidden " + table + "." + column,
                            table + "." + column
                                    + " is hidden, since it stands where a hidden column was and may be that column under a new name."
                                    + " To show it, take that column's pattern out of " + setting + "."));
        }
    }

    /** The names that a table's hidden columns had before they were renamed. */
    public Stream<String> previousColumnNames(TableId table) {
        return historyOf(table).previousColumns().values().stream().flatMap(Set::stream);
    }

    public static List<String> namesOf(TableDefinition table) {
        return table.columns().stream().map(Column::name).toList();
    }

    /** A table's history, plus the renames that are inferred from the difference to these columns. */
    private TableHistory withInferredRenames(TableId table, List<String> columns) {
        TableHistory history = historyOf(table);
        List<String> known = history.columns();
        if (columns.isEmpty() || known.isEmpty() || known.equals(columns)) {
            return history;
        }
        TableHistory result = withOriginals(table, history);
        boolean appendsColumns = table.schema() != null;
        Map<String, List<String>> renames =
                UnreportedRenames.infer(known, columns, hiddenIn(table, history), appendsColumns);
        for (Map.Entry<String, List<String>> rename : renames.entrySet()) {
            for (String previous : rename.getValue()) {
                result = result.renamed(Map.of(previous, rename.getKey()));
            }
        }
        return result;
    }

    private Predicate<String> hiddenIn(TableId table, TableHistory history) {
        List<FilterPattern> tablePatterns = patternsOf(table);
        TableHistory merged = withOriginals(table, history);
        return column -> ShadowNames.withOriginal(column).stream()
                .flatMap(merged::namesOf)
                .anyMatch(name -> matches(tablePatterns, name));
    }

    /** Adds the histories of the tables of which a table may be a shadow. */
    private TableHistory withOriginals(TableId table, TableHistory history) {
        TableHistory merged = history;
        for (TableId original : ShadowNames.withOriginals(table)) {
            merged = original.equals(table) ? merged : merged.mergedWith(original, historyOf(original));
        }
        return merged;
    }

    /** The patterns that match the table under any of its names. */
    public List<FilterPattern> patternsOf(TableId table) {
        Set<TableId> previousNames = withOriginals(table, historyOf(table)).previousTables();
        return patterns.stream()
                .filter(pattern ->
                        pattern.matchesTable(table) || previousNames.stream().anyMatch(pattern::matchesTable))
                .toList();
    }

    private static boolean matches(List<FilterPattern> patterns, String column) {
        return patterns.stream().anyMatch(pattern -> pattern.matchesLastPart(column));
    }

    private TableHistory historyOf(TableId table) {
        return histories.get(keyOf(table)).map(TableHistory::decode).orElse(TableHistory.NONE);
    }

    private void store(TableId table, TableHistory history) {
        if (history.equals(TableHistory.NONE)) {
            histories.remove(keyOf(table));
        } else if (!history.equals(historyOf(table))) {
            histories.put(keyOf(table), history.encode());
        }
    }
}
