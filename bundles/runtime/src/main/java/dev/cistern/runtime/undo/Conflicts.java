package dev.cistern.runtime.undo;

import dev.cistern.api.model.Op;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.runtime.search.HistoryMemory;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Decides which chosen changes cannot be undone without overwriting a change that remains. A change remains if it was
 * not chosen, or if it has a conflict itself. Ask for the changes in the order in which they are undone.
 */
final class Conflicts {
    /** The offsets of the latest remaining changes of one row; 0 where there is none. */
    private static final class RowChanges {
        /** An insert, a delete or a change of the key. */
        long replaced;

        long updated;
        long[] byColumn = {};

        void update(int column, long offset) {
            byColumn = column < byColumn.length ? byColumn : Arrays.copyOf(byColumn, column + 1);
            byColumn[column] = Math.max(byColumn[column], offset);
        }

        long updateOf(int column) {
            return column < byColumn.length ? byColumn[column] : 0;
        }
    }

    private static final RowChanges UNCHANGED = new RowChanges();
    private static final int ROW_BYTES = 200;

    private final HistoryMemory memory;
    private final long[] chosenRows;
    private final long[] chosenValues;

    /** The foreign keys whose parents the undo removes, and those whose children it restores. */
    private final Set<Long> removingParents = new HashSet<>();

    private final Set<Long> restoringChildren = new HashSet<>();

    private final Map<Long, RowChanges> rows = new HashMap<>();

    /** For a parent's value, the offset of the latest remaining change that removed it. */
    private final Map<Long, Long> removedParents = new HashMap<>();

    /** For a parent's value, how many rows have come to refer to it through remaining changes. */
    private final Map<Long, Integer> addedChildren = new HashMap<>();

    Conflicts(List<Change> chosen, HistoryMemory memory) {
        this.memory = memory;
        for (Change change : chosen) {
            change.asParent.stream()
                    .filter(link -> link.after() != Link.NONE)
                    .forEach(link -> removingParents.add(link.link().seed()));
            change.asChild.stream()
                    .filter(link -> link.before() != Link.NONE)
                    .forEach(link -> restoringChildren.add(link.link().seed()));
        }
        chosenRows = chosen.stream()
                .flatMapToLong(change -> LongStream.of(change.rowBefore, change.rowAfter))
                .filter(row -> row != 0)
                .sorted()
                .toArray();
        chosenValues = chosen.stream()
                .flatMapToLong(change -> LongStream.concat(
                        change.asParent.stream().mapToLong(LinkChange::after),
                        change.asChild.stream().mapToLong(LinkChange::before)))
                .filter(value -> value != Link.NONE)
                .sorted()
                .toArray();
    }

    /** Returns whether a remaining change at one end of a foreign key can conflict with the chosen ones at the other. */
    boolean dependsOn(Link link) {
        return (link.end() == Link.End.PARENT ? restoringChildren : removingParents).contains(link.seed());
    }

    /** Returns whether more than one chosen change concerns a row. */
    boolean isChangedRepeatedly(Change change, long row) {
        int index = Arrays.binarySearch(chosenRows, row);
        int own = change.rowBefore == change.rowAfter ? 2 : 1;
        return index >= 0
                && IntStream.rangeClosed(index - own, index + own)
                                .filter(i -> i >= 0 && i < chosenRows.length && chosenRows[i] == row)
                                .count()
                        > own;
    }

    void addRemaining(Change change) {
        if (change.columns.isEmpty() && !change.table.hasHiddenColumn()) {
            return;
        }
        if (change.rowBefore == change.rowAfter) {
            track(change.rowAfter, row -> {
                row.updated = Math.max(row.updated, change.offset);
                change.columns.stream().forEach(column -> row.update(column, change.offset));
            });
        } else {
            track(change.rowBefore, row -> row.replaced = Math.max(row.replaced, change.offset));
            track(change.rowAfter, row -> row.replaced = Math.max(row.replaced, change.offset));
        }
        for (LinkChange link : change.asParent) {
            if (isChosen(link.before()) && link.before() != link.after()) {
                removedParents.merge(link.before(), change.offset, Math::max);
            }
        }
        for (LinkChange link : change.asChild) {
            addedChildren.computeIfPresent(link.before(), (value, count) -> count > 1 ? count - 1 : null);
            if (isChosen(link.after())) {
                addedChildren.merge(link.after(), 1, Integer::sum);
            }
        }
    }

    /**
     * Says why a change must remain, or else notes that it is undone. A column that the server sets in each update is
     * taken out of the change if a remaining update has set it again.
     *
     * @param transactionStart no later than the offset of the first change of the change's transaction
     */
    Optional<String> resolve(Change change, long transactionStart) {
        Optional<String> conflict = conflictOfRow(change).or(() -> conflictOfLinks(change, transactionStart));
        if (conflict.isPresent()) {
            addRemaining(change);
        } else if (change.op == Op.UPDATE) {
            RowChanges later = rows.getOrDefault(change.rowAfter, UNCHANGED);
            change.table.setOnUpdate.stream()
                    .filter(column -> later.updateOf(column) > change.offset)
                    .forEach(change.columns::clear);
            if (change.rowBefore != change.rowAfter && later.updated > change.offset) {
                track(change.rowBefore, row -> {
                    row.updated = later.updated;
                    IntStream.range(0, later.byColumn.length)
                            .forEach(column -> row.update(column, later.byColumn[column]));
                });
            }
        }
        return conflict;
    }

    private Optional<String> conflictOfRow(Change change) {
        RowChanges later = rows.getOrDefault(change.rowAfter, UNCHANGED);
        long replaced = Math.max(later.replaced, rows.getOrDefault(change.rowBefore, UNCHANGED).replaced);
        long changed = change.op == Op.INSERT ? Math.max(replaced, later.updated) : replaced;
        if (changed >= change.offset) {
            return Optional.of("it was changed again at offset " + changed);
        }
        BitSet compared = (BitSet) change.columns.clone();
        compared.andNot(change.table.setOnUpdate);
        return (compared.isEmpty() ? change.columns : compared)
                .stream()
                        .filter(column -> later.updateOf(column) > change.offset)
                        .mapToObj(column -> "its " + change.table.name(column) + " was changed again at offset "
                                + later.updateOf(column))
                        .findFirst();
    }

    private Optional<String> conflictOfLinks(Change change, long transactionStart) {
        for (LinkChange link : change.asChild) {
            long removed = removedParents.getOrDefault(link.before(), -1L);
            if (removed >= transactionStart && link.before() != link.after()) {
                return Optional.of("its row of " + link.link().key().parent() + " is gone since offset " + removed);
            }
        }
        for (LinkChange link : change.asParent) {
            boolean childrenFollow = change.op == Op.UPDATE && link.link().key().onUpdate() == Action.CASCADE;
            if (!childrenFollow && addedChildren.containsKey(link.after())) {
                return Optional.of("rows of " + link.link().key().child() + " refer to it");
            }
        }
        return Optional.empty();
    }

    private boolean isChosen(long value) {
        return Arrays.binarySearch(chosenValues, value) >= 0;
    }

    private void track(long row, Consumer<RowChanges> action) {
        if (Arrays.binarySearch(chosenRows, row) >= 0) {
            action.accept(rows.computeIfAbsent(row, unused -> {
                memory.reserve(ROW_BYTES);
                return new RowChanges();
            }));
        }
    }
}
