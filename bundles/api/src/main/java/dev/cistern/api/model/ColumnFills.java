package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteWriter;
import java.util.Base64;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * The values that DDL gave to the existing rows in the columns that it added. They are one cell for each column of the
 * {@code ddl} record's schema. A cell is absent unless its column is new and the reader knows the value for certain.
 */
public final class ColumnFills {
    private ColumnFills() {}

    /** Returns the cells of a record whose schema has the given number of columns. */
    public static byte[] of(Fields ddl, int columns) {
        return ddl.text(Field.FILLS).map(Base64.getDecoder()::decode).orElseGet(() -> new byte[columns]);
    }

    /**
     * Adds {@link Field#FILLS} to a record, unless no value is known.
     *
     * @param fill writes a column's cell and returns true, or writes nothing and returns false
     */
    public static void write(RecordWriter ddl, List<Column> columns, BiPredicate<Column, CellWriter> fill) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out).masking(ddl.mask());
        for (Column column : columns) {
            if (!fill.test(column, cells)) {
                cells.absent();
            }
        }
        Row written = Row.of(out.toByteArray());
        if (IntStream.range(0, written.size()).anyMatch(written::isKnown)) {
            ddl.field(Field.FILLS, Base64.getEncoder().encodeToString(out.toByteArray()));
        }
    }
}
