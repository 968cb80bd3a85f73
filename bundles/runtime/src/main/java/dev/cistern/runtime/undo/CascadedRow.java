package dev.cistern.runtime.undo;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Row;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One row of an update that cascaded. The source moves it back by itself, as far as its foreign keys say CASCADE.
 *
 * @param change all that the update did to the row
 * @param cascadedBack the row once the source has cascaded the reverse update
 * @param cascaded the columns that the source restores
 */
record CascadedRow(Change change, Row cascadedBack, BitSet cascaded) {
    /** Returns the updated row, and then its children and theirs. A row that two foreign keys changed appears once. */
    static List<CascadedRow> allOf(Step step) {
        List<@Nullable CascadedRow> rows = new ArrayList<>();
        Map<Long, Integer> byLatestId = new HashMap<>();
        step.changes().forEach(change -> {
            CascadedRow row = of(change, change.equals(step.change()));
            int earlier = byLatestId.getOrDefault(change.rowBefore, -1);
            CascadedRow first = earlier < 0 ? null : rows.get(earlier);
            int position = rows.size();
            // Equal rows of a table without a key share their id, but no foreign key changes one row twice.
            if (first != null
                    && first.change.rowAfter == change.rowBefore
                    && !first.change.columns.intersects(change.columns)) {
                row = first.followedBy(row);
                position = earlier == 0 ? 0 : position;
                rows.set(earlier, null);
            }
            if (position == rows.size()) {
                rows.add(row);
            } else {
                rows.set(position, row);
            }
            byLatestId.put(change.rowAfter, position);
        });
        return rows.stream().filter(Objects::nonNull).toList();
    }

    private static CascadedRow of(Change change, boolean isRoot) {
        Row before = change.before();
        Row after = change.after();
        Change cause = requireNonNullElse(change.cause, change);
        BitSet cascaded = new BitSet();
        Map<Integer, Integer> parentColumns = new HashMap<>();
        for (LinkChange link : isRoot ? List.<LinkChange>of() : change.asChild) {
            if (link.link().key().onUpdate() == Action.CASCADE
                    && link.after() != Link.NONE
                    && isReversedBy(cause, link)) {
                link.link().columns().stream().filter(change.columns::get).forEach(cascaded::set);
                // A child whose text differed from its parent's in case gets the parent's text.
                cause.asParent.stream()
                        .map(LinkChange::link)
                        .filter(own -> own.key().equals(link.link().key()))
                        .forEach(own -> IntStream.range(0, own.columns().size())
                                .filter(i -> !own.key().collations().get(i).isEmpty())
                                .forEach(i -> parentColumns.put(
                                        link.link().columns().get(i),
                                        own.columns().get(i))));
            }
        }
        Row parent = cause.before();
        Row back = Change.rowOf(before.size(), (cells, column) -> {
            if (!cascaded.get(column)) {
                cells.copy(after, column);
            } else {
                cells.copy(
                        parentColumns.containsKey(column) ? parent : before,
                        parentColumns.getOrDefault(column, column));
            }
        });
        return new CascadedRow(change, back, cascaded);
    }

    private static boolean isReversedBy(Change cause, LinkChange link) {
        return cause.asParent.stream().anyMatch(own -> own.after() == link.after());
    }

    private CascadedRow followedBy(CascadedRow next) {
        Row before = merge(change.before(), next.change.before());
        Row after = merge(next.change.after(), change.after());
        Row back = Change.rowOf(
                after.size(),
                (cells, column) -> cells.copy(
                        cascaded.get(column) ? cascadedBack : next.cascaded.get(column) ? next.cascadedBack : after,
                        column));
        BitSet both = (BitSet) cascaded.clone();
        both.or(next.cascaded);
        return new CascadedRow(change.withRows(before, after), back, both);
    }

    private static Row merge(Row preferred, Row fallback) {
        return Change.rowOf(
                preferred.size(),
                (cells, column) -> cells.copy(preferred.isKnown(column) ? preferred : fallback, column));
    }
}
