package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowsView;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The tables that a request for kept rows asks for. A consumer takes the response as whole, so a request is refused
 * rather than answered in part.
 *
 * @param keep the store's setting {@code keep}; empty if that selects no table
 * @param partial whether the consumer has asked for just those of its tables that are kept
 */
public record RowSelection(TableFilter wanted, Optional<TableFilter> keep, boolean partial) {
    private static final int MAX_NAMES = 10;

    List<TableId> tablesIn(RowsView view) {
        String unkept = wanted.includePatterns().stream()
                .filter(pattern -> !isKept(pattern, view.tables()))
                .map(FilterPattern::text)
                .collect(Collectors.joining(", "));
        boolean keepsNone = view.tables().isEmpty() && keep.isEmpty();
        if (partial && keepsNone) {
            return List.of();
        }
        if (keepsNone || (!partial && !unkept.isEmpty() && (view.isListed() || keep.isEmpty()))) {
            throw CisternException.conflict(
                    unkept.isEmpty()
                            ? "The store keeps the rows of no table"
                            : "The store does not keep the rows of " + unkept,
                    "Ask for the tables that its status lists as kept, or add others to its setting keep");
        }
        List<KeptTable> tables = view.tables().stream()
                .filter(table -> wanted.includes(table.id()))
                .toList();
        String incomplete = tables.stream()
                .filter(table -> table.state() != KeptTable.State.COMPLETE)
                .limit(MAX_NAMES)
                .map(table -> table.id().toString())
                .collect(Collectors.joining(", "));
        if (!incomplete.isEmpty() || !view.isListed()) {
            throw CisternException.conflict(
                            incomplete.isEmpty()
                                    ? "The store has not listed its source's tables yet"
                                    : "The kept rows of " + incomplete + " are not complete",
                            "Try again once the store is running and its status shows them as complete, or exclude them")
                    .as(partial ? CisternException.Kind.TRANSIENT : CisternException.Kind.CONFLICT);
        }
        return tables.stream().map(KeptTable::id).toList();
    }

    /** A wildcard could match tables that are not kept, unless {@code keep} matches the wildcard as if it were a name. */
    private boolean isKept(FilterPattern pattern, List<KeptTable> tables) {
        List<TableId> matches =
                tables.stream().map(KeptTable::id).filter(pattern::matchesTable).toList();
        return !matches.isEmpty()
                && (pattern.hasLiteralTableName()
                        || matches.stream()
                                .allMatch(table -> keep.filter(kept ->
                                                kept.includes(TableId.of(table.namespace(), pattern.lastPart())))
                                        .isPresent()));
    }
}
