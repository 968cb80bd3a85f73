package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts the rows of older records to a table's current columns, while its DDL is read backwards. Not thread-safe. */
final class EarlierColumns {
    /** Where older records have a current column's value. */
    private sealed interface Origin {}

    private record Named(String name) implements Origin {}

    /** A column that DDL added later. The one cell is what the DDL gave the existing rows, and is absent if unknown. */
    private record Added(Row fill) implements Origin {}

    private final List<Column> columns;
    private final List<Origin> origins = new ArrayList<>();

    EarlierColumns(TableDefinition current) {
        columns = current.columns();
        columns.forEach(column -> origins.add(new Named(column.name())));
    }

    /** Moves to the columns that the table had before a {@code ddl} record. */
    void stepBackOver(LogRecord ddl) {
        TableDefinition altered = requireNonNull(ddl.schema()).definition();
        ColumnChanges changes = ColumnChanges.of(ddl.fields());
        Row fills = Row.of(ColumnFills.of(ddl.fields(), altered.columns().size()));
        for (int column = 0; column < columns.size(); column++) {
            if (origins.get(column) instanceof Named named) {
                Row fill = cellOf(fills, indexIn(altered, named, column));
                boolean isNew = fill.isKnown(0)
                        || changes.dropped().contains(named.name)
                        || changes.renamed().containsKey(named.name);
                origins.set(column, previousName(changes, named).orElse(isNew ? new Added(fill) : named));
            }
        }
    }

    /** The cells of a record's before image in the current columns; empty if a value is not known. */
    Optional<byte[]> before(LogRecord record) {
        return convert(record, record.before(), record.before());
    }

    /** Like {@link #before}, for the after image, which may leave out the values that did not change. */
    Optional<byte[]> after(LogRecord record) {
        return convert(record, record.after(), record.op().hasBefore() ? record.before() : record.after());
    }

    private Optional<byte[]> convert(LogRecord record, Row image, Row fallback) {
        TableDefinition table = requireNonNull(record.schema()).definition();
        ByteWriter out = new ByteWriter(64);
        CellWriter cells = new CellWriter(out);
        for (int column = 0; column < columns.size(); column++) {
            Origin origin = origins.get(column);
            int index = origin instanceof Named named ? indexIn(table, named, column) : 0;
            if (index < 0) {
                return Optional.empty();
            }
            Row row = origin instanceof Added added ? added.fill : withValue(index, image, fallback);
            if (!row.isKnown(index)) {
                return Optional.empty();
            }
            cells.copy(row, index);
        }
        return Optional.of(out.toByteArray());
    }

    private static Row withValue(int column, Row preferred, Row fallback) {
        return preferred.isKnown(column) ? preferred : fallback;
    }

    /** Returns -1 if the table lacks the column, or if its values there do not fit the current column. */
    private int indexIn(TableDefinition table, Named origin, int column) {
        Column current = columns.get(column);
        // Most columns have not moved, and a search by name for each of them would be slow in a wide table.
        boolean isInPlace = column < table.columns().size()
                && table.columns().get(column).name().equals(origin.name);
        int index = isInPlace ? column : table.indexOf(origin.name);
        return index >= 0 && fits(table.columns().get(index), current) ? index : -1;
    }

    /** The mask must match too, or a delete would repeat the clear value of a column that is now masked. */
    private static boolean fits(Column earlier, Column current) {
        boolean sameMask =
                earlier.declaredType().equals(current.declaredType()) || (!earlier.isMasked() && !current.isMasked());
        return sameMask
                && earlier.type() == current.type()
                && earlier.elementType() == current.elementType()
                && (current.scale() < 0 || earlier.scale() <= current.scale())
                && current.labels().containsAll(earlier.labels());
    }

    /** A row of one cell, which is absent if the index is -1. */
    private static Row cellOf(Row row, int index) {
        ByteWriter out = new ByteWriter();
        if (index < 0) {
            new CellWriter(out).absent();
        } else {
            new CellWriter(out).copy(row, index);
        }
        return Row.of(out.toByteArray());
    }

    private static Optional<Origin> previousName(ColumnChanges changes, Named column) {
        return changes.renamed().entrySet().stream()
                .filter(rename -> rename.getValue().equals(column.name))
                .map(Map.Entry::getKey)
                .<Origin>map(Named::new)
                .findAny();
    }
}
