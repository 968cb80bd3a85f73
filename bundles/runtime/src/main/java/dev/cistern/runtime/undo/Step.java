package dev.cistern.runtime.undo;

import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What the script undoes in one go. That is one change, or an update together with all that it cascaded to, because the
 * source cascades the reverse update too.
 *
 * @param effects in log order, in which a parent comes before its children
 */
record Step(Change change, List<Change> effects) {
    /** Groups one transaction's changes, and returns the steps newest first. */
    static List<Step> allOf(List<Change> changes) {
        Map<Change, List<Change>> effects = new HashMap<>();
        List<Change> roots = new ArrayList<>();
        Map<Long, Change> keyChanges = new HashMap<>();
        for (Change change : changes) {
            Change root = change;
            while (root.op == Op.UPDATE && root.cause != null && root.cause.op == Op.UPDATE) {
                root = root.cause;
            }
            if (root.equals(change)) {
                roots.add(change);
                if (change.op == Op.UPDATE && change.rowBefore != change.rowAfter && !change.asParent.isEmpty()) {
                    keyChanges.put(change.rowAfter, change);
                }
            } else {
                Change move = keyChanges.get(change.rowBefore);
                effects.computeIfAbsent(root, unused -> new ArrayList<>())
                        .add(move != null && move.offset > root.offset ? beforeMove(change, move) : change);
            }
        }
        Collections.reverse(roots);
        return roots.stream()
                .map(root -> new Step(root, effects.getOrDefault(root, List.of())))
                .toList();
    }

    /**
     * PostgreSQL cascades after the statement, which may have changed the child's own key in between. The script has undone
     * that by the time that it reaches the parent, so it must look for the child under its earlier key.
     */
    private static Change beforeMove(Change effect, Change move) {
        Row earlier = move.before();
        UnaryOperator<Row> movedBack = row -> Change.rowOf(
                row.size(),
                (cells, column) ->
                        cells.copy(move.columns.get(column) && !effect.columns.get(column) ? earlier : row, column));
        Change result = effect.withRows(movedBack.apply(effect.before()), movedBack.apply(effect.after()));
        result.cause = effect.cause;
        return result;
    }

    Stream<Change> changes() {
        return Stream.concat(Stream.of(change), effects.stream());
    }

    Stream<LinkChange> asParent() {
        return changes().flatMap(member -> member.asParent.stream()).filter(link -> link.before() != link.after());
    }

    Stream<LinkChange> asChild() {
        return changes().flatMap(member -> member.asChild.stream()).filter(link -> link.before() != link.after());
    }
}
