package dev.cistern.inspector.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.binlog.row.RowScanner.RowImage;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.inspector.literal.RowLiterals;
import dev.cistern.inspector.scan.MappedTable;
import dev.cistern.mysql.sql.Identifiers;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the INSERT, UPDATE or DELETE that replays or undoes a row change in one table. Not thread-safe. */
final class RowStatements {
    private final MappedTable table;
    private final List<Column> columns;
    private final RowLiterals literals;
    private final byte[][] names;
    private final int[] key;

    /** The indexes of the columns that are not generated. */
    private final int[] settable;

    private final byte[] insert;
    private final byte[] update;
    private final byte[] delete;

    RowStatements(MappedTable table) {
        this.table = table;
        TableLayout layout = table.layout();
        columns = layout.definition().columns();
        literals = new RowLiterals(table.map(), table.rows(), layout);
        names = columns.stream()
                .map(column -> Identifiers.quote(column.name()).getBytes(UTF_8))
                .toArray(byte[][]::new);
        key = layout.definition().key().stream().mapToInt(Integer::intValue).toArray();
        settable = IntStream.range(0, names.length)
                .filter(i -> !layout.generated().contains(i))
                .toArray();
        String name = Identifiers.quote(table.id());
        String list = IntStream.of(settable)
                .mapToObj(i -> Identifiers.quote(columns.get(i).name()))
                .collect(Collectors.joining(", "));
        insert = ("INSERT INTO " + name + " (" + list + ") VALUES (").getBytes(UTF_8);
        update = ("UPDATE " + name + " SET ").getBytes(UTF_8);
        delete = ("DELETE FROM " + name).getBytes(UTF_8);
    }

    /** Writes the statement for the current row of the table's {@link RowScanner}. */
    ByteWriter write(Op op, boolean undo, ByteWriter out) {
        RowImage before = op.hasBefore() ? requireComplete(table.rows().before()) : null;
        RowImage after = op.hasAfter() ? requireComplete(table.rows().after()) : null;
        RowImage from = undo ? after : before;
        RowImage to = undo ? before : after;
        if (from == null) {
            return values(requireNonNull(to), out.put(insert)).put(')').put(';');
        }
        return where(from, to == null ? out.put(delete) : assignments(from, to, out.put(update)))
                .put(';');
    }

    private ByteWriter values(RowImage row, ByteWriter out) {
        for (int i = 0; i < settable.length; i++) {
            value(settable[i], row, i == 0 ? out : out.put(',').put(' '));
        }
        return out;
    }

    /**
     * Assigns the changed columns, and every DATETIME and TIMESTAMP, which ON UPDATE might otherwise overwrite. If that
     * leaves nothing, the last column is assigned, so that the statement is valid.
     */
    private ByteWriter assignments(RowImage from, RowImage to, ByteWriter out) {
        int start = out.size();
        for (int column : settable) {
            LogicalType type = columns.get(column).type();
            boolean mustAssignLast = column == settable[settable.length - 1] && out.size() == start;
            if (mustAssignLast
                    || type == LogicalType.INSTANT
                    || type == LogicalType.DATETIME
                    || !from.valueEquals(column, to)) {
                out.putUtf8(out.size() == start ? "" : ", ").put(names[column]).putUtf8(" = ");
                value(column, to, out);
            }
        }
        return out;
    }

    /** Matches a row by its key. Without a key, it matches one of the rows that are identical in every byte. */
    private ByteWriter where(RowImage row, ByteWriter out) {
        int[] matched = key.length > 0 ? key : settable;
        for (int i = 0; i < matched.length; i++) {
            int column = matched[i];
            out.putUtf8(i == 0 ? " WHERE " : " AND ");
            if (key.length > 0 && columns.get(column).type() != LogicalType.FLOAT) {
                value(column, row, out.put(names[column]).putUtf8(" = "));
            } else {
                requireExact(literals.writeExactMatch(names[column], column, row, out), column);
            }
        }
        return key.length > 0 ? out : out.putUtf8(" LIMIT 1");
    }

    private void value(int column, RowImage row, ByteWriter out) {
        requireExact(literals.write(column, row, out), column);
    }

    private RowImage requireComplete(RowImage row) {
        for (int[] needed : List.of(settable, key)) {
            for (int column : needed) {
                if (!row.isPresent(column)) {
                    throw CisternException.fatal(
                            "The row image of " + table.id() + " is incomplete: it lacks "
                                    + columns.get(column).name() + ", since binlog_row_image was not FULL",
                            SqlReport.NARROW_REMEDY);
                }
            }
        }
        return row;
    }

    private void requireExact(boolean exact, int column) {
        if (!exact) {
            throw CisternException.fatal(
                    "A document in " + table.id() + "." + columns.get(column).name()
                            + " holds a value, such as a BLOB or a BIT, that no SQL literal can recreate",
                    SqlReport.NARROW_REMEDY);
        }
    }
}
