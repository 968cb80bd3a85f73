package dev.cistern.runtime.undo;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.runtime.search.KeyValues;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An insert, an update or a delete from the log, with the values that undoing it needs. */
final class Change {
    /** What a change takes in the lists and maps of an undo, besides its values. */
    private static final int OVERHEAD_BYTES = 320;

    private static final int LINK_BYTES = 160;

    /**
     * A change of the values that a row offers to its children, or by which it refers to its parent.
     *
     * @param before a hash from {@link Link#valueIn}, as is {@code after}
     */
    record LinkChange(Link link, long before, long after) {}

    final UndoTable table;
    final long offset;
    final Op op;
    final TransactionInfo transaction;

    /** Hashes of the row's identity; 0 for the side that has no row. */
    final long rowBefore;

    final long rowAfter;

    /** The writable columns that the change has set to another value. An insert or a delete changes all. */
    final BitSet columns;

    final List<LinkChange> asParent;
    final List<LinkChange> asChild;

    /** The change of a parent that caused this one through a foreign key. */
    @Nullable
    Change cause;

    private final byte[] before;
    private final byte[] after;

    /** Links that are not wanted are left out, because a collated value costs a query to the source. */
    Change(UndoTable table, LogRecord record, Predicate<Link> wanted) {
        this(
                table,
                record.offset(),
                record.transaction(),
                record.op().hasBefore() ? record.before() : null,
                record.op().hasAfter() ? record.after() : null,
                wanted);
    }

    private Change(
            UndoTable table,
            long offset,
            TransactionInfo transaction,
            @Nullable Row oldRow,
            @Nullable Row newRow,
            Predicate<Link> wanted) {
        this.table = table;
        this.offset = offset;
        this.transaction = transaction;
        op = oldRow == null ? Op.INSERT : newRow == null ? Op.DELETE : Op.UPDATE;
        rowBefore = table.idOf(oldRow);
        rowAfter = table.idOf(newRow);
        BitSet differing = differingColumns(oldRow, newRow);
        asParent = changesOf(table.asParent, wanted, differing, oldRow, newRow);
        asChild = changesOf(table.asChild, wanted, differing, oldRow, newRow);
        differing.and(table.writable);
        columns = differing;
        before = neededCells(oldRow);
        after = neededCells(newRow);
    }

    /** Another change of the same table and offset. */
    Change withRows(@Nullable Row oldRow, @Nullable Row newRow) {
        return new Change(table, offset, transaction, oldRow, newRow, link -> true);
    }

    /** The row before the change. A cell is absent if it is unknown, or if no statement needs it. */
    Row before() {
        return Row.of(before);
    }

    Row after() {
        return Row.of(after);
    }

    long sizeBytes() {
        return OVERHEAD_BYTES + (long) LINK_BYTES * (asParent.size() + asChild.size()) + before.length + after.length;
    }

    /** The foreign keys through which this change may have changed other rows. */
    Stream<LinkChange> cascades() {
        return asParent.stream()
                .filter(change -> op != Op.INSERT
                        && change.link.actionFor(op) != Action.RESTRICT
                        && (change.before != Link.NONE || change.link.columns().contains(-1)));
    }

    /** The change from which this one has cascaded, directly or not; itself if it has no cause. */
    Change origin() {
        Change origin = this;
        while (origin.cause != null) {
            origin = origin.cause;
        }
        return origin;
    }

    /**
     * Divides an insert or a delete into that of the row with NULL in some columns, and an update of those columns. Returns
     * the two newest first.
     */
    List<Change> splitAt(Set<Integer> nulled) {
        Row whole = op == Op.DELETE ? before() : after();
        Row part = rowOf(whole.size(), (cells, column) -> {
            if (nulled.contains(column)) {
                cells.sqlNull();
            } else {
                cells.copy(whole, column);
            }
        });
        return op == Op.DELETE
                ? List.of(withRows(part, null), withRows(whole, part))
                : List.of(withRows(part, whole), withRows(null, part));
    }

    static Row rowOf(int size, ObjIntConsumer<CellWriter> cell) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        IntStream.range(0, size).forEach(column -> cell.accept(cells, column));
        return Row.of(out.toByteArray());
    }

    /** Names the row as it was after the change, or before a delete. */
    String describeRow() {
        Row row = op == Op.DELETE ? before() : after();
        List<String> values = KeyValues.of(table.definition, row);
        return table.hasKey()
                ? IntStream.range(0, values.size())
                        .mapToObj(i -> table.name(table.definition.key().get(i)) + "=" + values.get(i))
                        .collect(Collectors.joining(", ", table.id() + " (", ")"))
                : table.id() + " (the row of offset " + offset + ")";
    }

    private BitSet differingColumns(@Nullable Row oldRow, @Nullable Row newRow) {
        BitSet differing = new BitSet();
        for (int column = 0; column < table.definition.columns().size(); column++) {
            differing.set(
                    column,
                    oldRow == null
                            || newRow == null
                            || (!newRow.isAbsent(column)
                                    && !(oldRow.isKnown(column) && oldRow.sameValue(column, newRow))));
        }
        return differing;
    }

    private static List<LinkChange> changesOf(
            List<Link> links, Predicate<Link> wanted, BitSet differing, @Nullable Row oldRow, @Nullable Row newRow) {
        if (links.isEmpty()) {
            return List.of();
        }
        return links.stream()
                .filter(wanted)
                .filter(link -> oldRow == null
                        || newRow == null
                        || link.columns().stream().anyMatch(column -> column >= 0 && differing.get(column)))
                .map(link -> new LinkChange(link, link.valueIn(oldRow), link.valueIn(newRow)))
                .toList();
    }

    private byte[] neededCells(@Nullable Row row) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        for (int column = 0; row != null && column < row.size(); column++) {
            if (columns.get(column) || table.linked.get(column)) {
                cells.copy(row, column);
            } else {
                cells.absent();
            }
        }
        return out.toByteArray();
    }
}
