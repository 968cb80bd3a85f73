package dev.cistern.runtime.undo;

import dev.cistern.api.model.Op;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.api.undo.UndoDialect.CascadeRecords;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds for each cascaded change of a transaction the change that caused it, since no log says so. */
final class CascadeCauses {
    private CascadeCauses() {}

    /**
     * Sets {@link Change#cause}.
     *
     * @param changes one transaction's changes, in log order
     * @param derived the offsets of those that are marked as derived
     */
    static void assign(List<Change> changes, Set<Long> derived, CascadeRecords order) {
        if (order == CascadeRecords.AFTER_CAUSE) {
            assignByValues(changes);
            return;
        }
        // MySQL logs a statement's own change right after its cascades, and each cascade before those that it causes.
        for (int origin = changes.size() - 1; origin > 0; origin--) {
            Change logged = changes.get(origin);
            int first = origin;
            while (first > 0
                    && logged.cascades().findAny().isPresent()
                    && changes.get(first - 1).offset == changes.get(first).offset - 1
                    && (derived.contains(changes.get(first - 1).offset)
                            || (order == CascadeRecords.BEFORE_CAUSE
                                    && mayBeCascade(changes.get(first - 1), logged)))) {
                first--;
            }
            origin -= assignWithin(logged, changes.subList(first, origin), derived);
        }
    }

    /** PostgreSQL runs the cascades after their statement, so a value can cascade although an update has taken it over. */
    private static void assignByValues(List<Change> changes) {
        Map<Long, Change> removers = new HashMap<>();
        for (Change change : changes) {
            change.cause = causeAmong(removers, change).orElse(null);
            if (change.op == Op.INSERT) {
                change.asParent.forEach(link -> removers.remove(link.after()));
            }
            change.cascades().forEach(link -> removers.put(link.before(), change));
        }
    }

    /** Returns how many of the candidates, counted from their end, are cascades of the logged change. */
    private static int assignWithin(Change logged, List<Change> candidates, Set<Long> derived) {
        Map<Long, Change> removers = new HashMap<>();

        Consumer<Change> offer = parent -> parent.cascades().forEach(link -> removers.put(link.before(), parent));
        offer.accept(logged);
        int first = 0;
        for (int i = 0; i < candidates.size(); i++) {
            Change change = candidates.get(i);
            change.cause = causeAmong(removers, change).orElse(null);
            if (change.cause != null) {
                offer.accept(change);
            } else if (!derived.contains(change.offset)) {
                candidates.subList(first, i).forEach(earlier -> earlier.cause = null);
                first = i + 1;
            }
        }
        return candidates.size() - first;
    }

    /** A row of the logged change's own table counts only if it refers to that table, which bounds the search. */
    private static boolean mayBeCascade(Change change, Change logged) {
        return change.op != Op.INSERT
                && change.asChild.stream()
                        .anyMatch(link -> link.before() != Link.NONE
                                && (link.link().key().onDelete() != Action.RESTRICT
                                        || link.link().key().onUpdate() != Action.RESTRICT)
                                && (!change.table.id().equals(logged.table.id())
                                        || link.link().key().parent().equals(logged.table.id())));
    }

    private static Optional<Change> causeAmong(Map<Long, Change> removers, Change child) {
        return child.asChild.stream()
                .flatMap(link -> Stream.ofNullable(link.before() == Link.NONE ? null : removers.get(link.before()))
                        .filter(parent -> causes(parent, child, link)))
                .findFirst();
    }

    private static boolean causes(Change parent, Change child, LinkChange link) {
        if (link.link().actionFor(parent.op) == Action.RESET) {
            return child.op == Op.UPDATE;
        }
        return child.op == parent.op
                && parent.asParent.stream()
                        .anyMatch(own -> own.before() == link.before() && own.after() == link.after());
    }
}
