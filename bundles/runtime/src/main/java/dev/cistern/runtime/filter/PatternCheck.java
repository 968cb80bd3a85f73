package dev.cistern.runtime.filter;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.runtime.config.NameSuggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the patterns of a filter that match nothing. A pattern for columns is refused if it looks like a
 * mistake for a captured column. Any other pattern may be for a table that does not exist yet, so it gets a warning and
 * is checked again with each new definition. A pattern that has matched once stays valid, since its column may be
 * renamed or dropped later.
 *
 * <p>Only the reader's thread uses this class, except for {@link #refuseMistakenPatterns}.
 */
public final class PatternCheck {
    private static final byte[] MATCHED = {1};

    private final CapturedTables captured;
    private final HiddenColumns hidden;
    private final ReaderState matched;
    private final BiConsumer<String, @Nullable String> warnings;
    private final List<FilterPattern> unmatchedColumns;
    private List<FilterPattern> unmatchedTables = new ArrayList<>();

    public PatternCheck(
            CapturedTables captured,
            HiddenColumns hidden,
            ReaderState matched,
            BiConsumer<String, @Nullable String> warnings) {
        this.captured = captured;
        this.hidden = hidden;
        this.matched = matched;
        this.warnings = warnings;
        unmatchedColumns = new ArrayList<>(hidden.patterns());
        for (String text : matched.keys()) {
            if (!unmatchedColumns.removeIf(pattern -> pattern.text().equals(text))) {
                matched.remove(text);
            }
        }
    }

    /** Checks the patterns against all tables of the source. */
    public void checkSource(Collection<TableId> tables, Supplier<Map<TableId, List<String>>> columns) {
        unmatchedTables = new ArrayList<>(captured.filter().includePatterns());
        unmatchedTables.removeIf(pattern -> tables.stream().anyMatch(pattern::matchesTable));
        if (!unmatchedColumns.isEmpty()) {
            Map<TableId, List<String>> known = columns.get();
            known.forEach(hidden::observedUnlessKnown);
            checkColumns(known);
        }
        warn();
    }

    /**
     * Checks the patterns that have not matched yet against a table whose rows are about to be stored. Any thread may
     * call this method.
     */
    public synchronized void refuseMistakenPatterns(TableDefinition table) {
        Map<TableId, List<String>> columns = Map.of(table.id(), HiddenColumns.namesOf(table));
        unmatchedColumns.stream()
                .filter(pattern -> !matchesAny(pattern, columns))
                .forEach(pattern -> refuseIfMistaken(pattern, columns));
    }

    /** Like {@link #refuseMistakenPatterns}, but also records which patterns match now. */
    public void checkTable(TableDefinition table) {
        if (unmatchedTables.removeIf(pattern -> pattern.matchesTable(table.id())) || !unmatchedColumns.isEmpty()) {
            checkColumns(Map.of(table.id(), HiddenColumns.namesOf(table)));
            warn();
        }
    }

    private synchronized void checkColumns(Map<TableId, List<String>> columns) {
        for (FilterPattern pattern : List.copyOf(unmatchedColumns)) {
            if (matchesAny(pattern, columns)) {
                unmatchedColumns.remove(pattern);
                matched.put(pattern.text(), MATCHED);
            }
        }
        unmatchedColumns.forEach(pattern -> refuseIfMistaken(pattern, columns));
    }

    private static boolean matchesAny(FilterPattern pattern, Map<TableId, List<String>> columns) {
        return columns.entrySet().stream()
                .anyMatch(table -> pattern.matchesTable(table.getKey())
                        && table.getValue().stream().anyMatch(pattern::matchesLastPart));
    }

    private void refuseIfMistaken(FilterPattern pattern, Map<TableId, List<String>> columns) {
        boolean hasTable = columns.keySet().stream().anyMatch(pattern::matchesTable);
        boolean namesOneColumn = !pattern.lastPart().matches(".*[*?].*");
        List<String> candidates = new ArrayList<>();
        columns.forEach((table, names) -> {
            if (captured.contains(table) && (!hasTable || pattern.matchesTable(table))) {
                boolean anyColumnIsCandidate = hasTable && pattern.hasLiteralTableName() && namesOneColumn;
                names.stream()
                        .filter(name -> anyColumnIsCandidate
                                || pattern.matchesLastPart(name)
                                || (namesOneColumn && NameSuggestions.isNear(pattern.lastPart(), name)))
                        .filter(name -> !hidden.hiddenIn(table).test(name))
                        .forEach(name -> candidates.add(table + "." + name));
            }
        });
        if (!candidates.isEmpty()) {
            throw CisternException.fatal(
                    "The pattern " + pattern.text() + " in " + hidden.setting()
                            + " matches no column, so it would hide nothing",
                    "Did you mean " + NameSuggestions.nearest(pattern.text(), candidates) + "?");
        }
    }

    private void warn() {
        warn("include", "table", unmatchedTables);
        warn(hidden.setting(), "column", unmatchedColumns);
    }

    private void warn(String setting, String subject, List<FilterPattern> unmatched) {
        String patterns = unmatched.stream().map(FilterPattern::text).collect(Collectors.joining(", "));
        String warning = "No " + subject + " matches " + patterns + " in " + setting + " yet.";
        warnings.accept(setting, unmatched.isEmpty() ? null : warning);
    }
}
