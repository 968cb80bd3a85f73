package dev.cistern.reader.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.mysql.sql.ForeignKeyClause.Action;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * A foreign key's columns within the definitions of its parent and its child.
 *
 * @param parentIndexes the referenced columns, in the key's order
 * @param childIndexes the referencing columns, in the same order
 */
record KeyColumns(
        TableDefinition parent, List<Integer> parentIndexes, TableDefinition child, List<Integer> childIndexes) {
    /** The indexes of the named columns; empty if a column is excluded or masked, or none is named. */
    static Optional<List<Integer>> indexesIn(TableDefinition table, List<String> names) {
        return Optional.of(names.stream().map(table::indexOf).toList())
                .filter(indexes -> !indexes.isEmpty()
                        && indexes.stream()
                                .allMatch(index -> index >= 0
                                        && !table.columns().get(index).isMasked()));
    }

    /** Whether equal values have equal cells in both tables. InnoDB compares an ENUM or SET by number, not by label. */
    boolean areComparable() {
        return allPairs((referenced, referencing) -> referenced.type() == referencing.type()
                && referenced.labels().equals(referencing.labels())
                && Math.max(0, referenced.scale()) == Math.max(0, referencing.scale()));
    }

    boolean hasText() {
        return !allPairs((referenced, referencing) -> referencing.type() != LogicalType.TEXT);
    }

    /** The collation of each column. It is empty where bytes are compared. */
    List<String> collations(ForeignKey.Details details) {
        return IntStream.range(0, childIndexes.size())
                .mapToObj(i -> child.columns().get(childIndexes.get(i)).type() == LogicalType.TEXT
                        ? details.collations().get(i)
                        : "")
                .toList();
    }

    /**
     * Whether a parent's values are stored alike in both tables. They are not if one table pads them, as CHAR and BINARY
     * do, and the other does not, or to another length.
     */
    boolean arePaddedAlike(Row parentRow) {
        return IntStream.range(0, parentIndexes.size()).allMatch(i -> {
            int index = parentIndexes.get(i);
            Column referenced = parent.columns().get(index);
            Column referencing = child.columns().get(childIndexes.get(i));
            if (!parentRow.isKnown(index) || parentRow.isNull(index)) {
                return true;
            }
            if (referenced.type() == LogicalType.BINARY) {
                return !isPadded(referencing) || parentRow.length(index) == referencing.length();
            }
            if (referenced.type() != LogicalType.TEXT || isPadded(referenced) == isPadded(referencing)) {
                return true;
            }
            return isPadded(referenced)
                    ? parentRow.length(index) >= referenced.length()
                    : !parentRow.text(index).endsWith(" ");
        });
    }

    /** The referenced values of a parent's row. */
    Row valuesOf(Row parentRow) {
        ByteWriter out = new ByteWriter(32);
        CellWriter cells = new CellWriter(out);
        parentIndexes.forEach(index -> cells.copy(parentRow, index));
        return Row.of(out.toByteArray());
    }

    /** A child's row after the action. SET NULL clears every column of the key, and CASCADE copies only the changed ones. */
    Row updated(Row childRow, Action action, RowChange parentChange) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        for (int column = 0; column < childRow.size(); column++) {
            int part = childIndexes.indexOf(column);
            if (part >= 0 && action == Action.SET_NULL) {
                cells.sqlNull();
            } else if (part >= 0 && parentChange.changes(parentIndexes.get(part))) {
                cells.copy(requireNonNull(parentChange.after()), parentIndexes.get(part));
            } else {
                cells.copy(childRow, column);
            }
        }
        return Row.of(out.toByteArray());
    }

    private boolean allPairs(BiPredicate<Column, Column> test) {
        return IntStream.range(0, parentIndexes.size())
                .allMatch(i -> test.test(
                        parent.columns().get(parentIndexes.get(i)),
                        child.columns().get(childIndexes.get(i))));
    }

    private static boolean isPadded(Column column) {
        return column.declaredType().startsWith("char") || column.declaredType().startsWith("binary");
    }
}
