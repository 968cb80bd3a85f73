package dev.cistern.runtime.undo;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the SQL of each step. A statement matches its row only if the columns that it overwrites still hold what the
 * undone change left there. Write the steps in the script's order.
 */
final class StepWriter {
    private static final int MAX_ROW_CHARACTERS = 120;

    private final UndoDialect dialect;
    private final Conflicts conflicts;

    /**
     * The columns that the script has written, for the rows that it comes back to. It holds their locks, so it need not
     * compare them again, and could not if a trigger has replaced the value.
     */
    private final Map<Long, BitSet> written = new HashMap<>();

    StepWriter(UndoDialect dialect, Conflicts conflicts) {
        this.dialect = dialect;
        this.conflicts = conflicts;
    }

    /** The rows are those of {@link CascadedRow#allOf}, or none if the step has no effects. */
    void write(Step step, List<CascadedRow> rows, Consumer<String> lines) {
        Change change = step.change();
        if (change.op == Op.DELETE) {
            insert(change, lines);
        } else if (change.op == Op.INSERT) {
            requireNoChildren(change, lines);
            String condition = limited(change.table, matching(change.table, change.after(), unverified(change)));
            lines.accept(dialect.requireChange(
                    "DELETE FROM " + dialect.target(change.table.id()) + " WHERE " + condition,
                    failure(change, "has changed since")));
            written.remove(change.rowAfter);
        } else if (onlyRespells(step) && dialect.setForeignKeys(false).isPresent()) {
            dialect.setForeignKeys(false).ifPresent(lines);
            update(change, change.after(), change.columns, unverified(change), lines);
            for (int i = step.effects().size() - 1; i >= 0; i--) {
                Change effect = step.effects().get(i);
                update(effect, effect.after(), effect.columns, unverified(effect), lines);
            }
            dialect.setForeignKeys(true).ifPresent(lines);
        } else {
            update(step, rows, lines);
        }
    }

    /**
     * Whether an update only changed how a key is spelt, as from a to A. Its reverse cannot break a reference, and must not
     * cascade, since that would also respell the children that the update had left alone.
     */
    private static boolean onlyRespells(Step step) {
        Change change = step.change();
        return !change.asParent.isEmpty()
                && change.asChild.isEmpty()
                && change.asParent.stream().allMatch(link -> link.before() == link.after())
                && change.asParent.stream()
                        .anyMatch(link -> link.before() != Link.NONE
                                && link.link().key().collations().stream().anyMatch(name -> !name.isEmpty()));
    }

    private void insert(Change change, Consumer<String> lines) {
        UndoTable table = change.table;
        Row row = change.before();
        String names = join(change.columns, column -> dialect.quote(table.name(column)));
        String values = join(change.columns, column -> dialect.literal(table.column(column), row, column));
        lines.accept(dialect.requireChange(
                dialect.insert(table.id(), names, values), failure(change, "cannot be inserted")));
        markWritten(change);
    }

    private void update(Step step, List<CascadedRow> rows, Consumer<String> lines) {
        Change root = rows.isEmpty() ? step.change() : rows.get(0).change();
        List<CascadedRow> children = rows.stream().skip(1).toList();
        for (CascadedRow child : children) {
            Change change = child.change();
            lines.accept(dialect.requireRow(
                    change.table.id(),
                    matching(change.table, change.after(), unverified(change)),
                    failure(change, "has changed since")));
            requireNoChildren(change, lines);
        }
        requireNoChildren(root, lines);
        update(root, root.after(), root.columns, unverified(root), lines);
        for (CascadedRow child : children) {
            Change change = child.change();
            Row before = change.before();
            BitSet left = new BitSet();
            change.columns.stream()
                    .filter(column -> !before.sameValue(column, child.cascadedBack()))
                    .forEach(left::set);
            if (left.isEmpty()) {
                lines.accept(dialect.requireRow(
                        change.table.id(),
                        matching(change.table, before, child.cascaded()),
                        failure(change, "did not follow its parent")));
                markWritten(change);
            } else {
                update(change, child.cascadedBack(), left, child.cascaded(), lines);
            }
        }
    }

    private void update(Change change, Row current, BitSet columns, BitSet compared, Consumer<String> lines) {
        UndoTable table = change.table;
        Row before = change.before();
        BitSet assigned = (BitSet) columns.clone();
        // Assigning a column to itself keeps the server from setting it to the current time.
        assigned.or(table.setOnUpdate);
        String assignments = join(assigned, column -> {
            String name = dialect.quote(table.name(column));
            return name + " = " + (columns.get(column) ? dialect.literal(table.column(column), before, column) : name);
        });
        String condition = limited(table, matching(table, current, compared));
        lines.accept(dialect.requireChange(
                "UPDATE " + dialect.target(table.id()) + " SET " + assignments + " WHERE " + condition,
                failure(change, "has changed since")));
        markWritten(change);
    }

    /** Removing a value would make the source delete or reset the rows that have come to refer to it. */
    private void requireNoChildren(Change change, Consumer<String> lines) {
        UndoTable table = change.table;
        Row row = change.after();
        List<Link> links = change.asParent.stream()
                .filter(link -> link.after() != Link.NONE)
                .map(LinkChange::link)
                .filter(link -> change.op == Op.INSERT
                        ? link.key().onDelete() != Action.RESTRICT
                        : link.key().onUpdate() == Action.RESET)
                .toList();
        if (links.isEmpty()) {
            return;
        }
        String itself = matching(table, row, new BitSet());
        lines.accept(dialect.requireRow(table.id(), itself, failure(change, "has changed since")));
        for (Link link : links) {
            TableId child = link.key().child();
            String condition = IntStream.range(0, link.columns().size())
                    .mapToObj(i -> dialect.equalTo(
                            link.key().columns().get(i),
                            table.column(link.columns().get(i)),
                            row,
                            link.columns().get(i)))
                    .collect(Collectors.joining(" AND "));
            lines.accept(dialect.requireNoRow(
                    child,
                    child.equals(table.id()) ? condition + " AND (" + itself + ") IS NOT TRUE" : condition,
                    failure(change, "has new rows in " + child)));
        }
    }

    /** Finds a row by its key, and compares some columns exactly. Without a key, it compares all columns. */
    private String matching(UndoTable table, Row row, BitSet compared) {
        BitSet exact = table.hasKey() ? compared : table.identity;
        Stream<String> key = table.definition.key().stream()
                .map(column -> dialect.equalTo(table.name(column), table.column(column), row, column));
        Stream<String> values = exact.stream()
                .mapToObj(column -> row.isNull(column)
                        ? dialect.quote(table.name(column)) + " IS NULL"
                        : dialect.identicalTo(table.column(column), row, column));
        return Stream.concat(key, values).distinct().collect(Collectors.joining(" AND "));
    }

    private String limited(UndoTable table, String condition) {
        return table.hasKey() ? condition : dialect.limitToOneRow(table.id(), condition);
    }

    private BitSet unverified(Change change) {
        BitSet columns = (BitSet) change.columns.clone();
        Optional.ofNullable(written.get(change.rowAfter)).ifPresent(columns::andNot);
        return columns;
    }

    private void markWritten(Change change) {
        BitSet columns = requireNonNullElse(written.remove(change.rowAfter), new BitSet());
        columns.or(change.columns);
        if (conflicts.isChangedRepeatedly(change, change.rowBefore)) {
            written.put(change.rowBefore, columns);
        }
    }

    private static String failure(Change change, String problem) {
        String row = change.describeRow();
        int length = row.offsetByCodePoints(0, Math.min(MAX_ROW_CHARACTERS, row.codePointCount(0, row.length())));
        return "Nothing was undone: " + row.substring(0, length) + " " + problem;
    }

    private static String join(BitSet columns, IntFunction<String> text) {
        return columns.stream().mapToObj(text).collect(Collectors.joining(", "));
    }
}
