package dev.cistern.api.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Appends cells to a row or an array, with one call per column in the schema's order. The column's {@link LogicalType}
 * determines which method to call. Not thread-safe.
 */
public final class CellWriter {
    private final ByteWriter out;
    private final ByteWriter scratch = new ByteWriter(32);
    private final @Nullable CellMask mask;
    private int lastHeader;
    private int maskedRowCells;

    public CellWriter(ByteWriter out) {
        this(out, null);
    }

    private CellWriter(ByteWriter out, @Nullable CellMask mask) {
        this.out = out;
        this.mask = mask;
    }

    /** Returns a writer of whole row images into the same buffer, which applies a mask if there is one. */
    public CellWriter masking(@Nullable CellMask rowMask) {
        return rowMask == null ? this : new CellWriter(out, rowMask);
    }

    /** Writes a cell for a column that the source did not send. In an update's after image, this means "unchanged". */
    public CellWriter absent() {
        next().put(Cell.ABSENT);
        return finish();
    }

    public CellWriter sqlNull() {
        next().put(Cell.NULL);
        return finish();
    }

    public CellWriter integer(long value) {
        Cell.putInteger(next(), value);
        return finish();
    }

    public CellWriter float32(float value) {
        Cell.putFixed(next(), Float.floatToIntBits(value), Float.BYTES);
        return finish();
    }

    public CellWriter float64(double value) {
        Cell.putFixed(next(), Double.doubleToLongBits(value), Double.BYTES);
        return finish();
    }

    public CellWriter bytes(byte[] value, int offset, int length) {
        Cell.putValue(next(), value, offset, length);
        return finish();
    }

    public CellWriter bytes(ByteWriter value) {
        return bytes(value.array(), 0, value.size());
    }

    public CellWriter text(String value) {
        byte[] utf8 = value.getBytes(UTF_8);
        return bytes(utf8, 0, utf8.length);
    }

    public CellWriter temporal(Temporal value) {
        value.encode(scratch.clear());
        return bytes(scratch);
    }

    /** Copies a cell of another row. An untrusted cell becomes absent, because its value is only a placeholder. */
    public CellWriter copy(Row row, int column) {
        if (!row.isKnown(column)) {
            return absent();
        }
        return row.isNull(column) ? sqlNull() : bytes(row.array(), row.offset(column), row.length(column));
    }

    /** Copies every cell of another row, as {@link #copy(Row, int)} does. */
    public CellWriter copy(Row row) {
        for (int column = 0; column < row.size(); column++) {
            copy(row, column);
        }
        return this;
    }

    /** Marks the last cell as one whose value the source does not guarantee. */
    public CellWriter untrusted() {
        return mark(Cell.UNTRUSTED);
    }

    /** Marks the last cell as queried from the database, so that its value may be newer than the change. */
    public CellWriter fetched() {
        return mark(Cell.FETCHED);
    }

    private CellWriter mark(int flag) {
        out.array()[lastHeader] |= (byte) flag;
        return this;
    }

    private ByteWriter next() {
        lastHeader = out.size();
        return out;
    }

    private CellWriter finish() {
        if (mask != null) {
            replaceIfCovered(mask, maskedRowCells++ % mask.columnCount());
        }
        return this;
    }

    private void replaceIfCovered(CellMask rowMask, int column) {
        int header = out.array()[lastHeader];
        if (rowMask.covers(column) && header != Cell.ABSENT && header != Cell.NULL) {
            Row value = new Row().read(new ByteReader(out.array(), lastHeader, out.size() - lastHeader), 1);
            byte[] replacement = rowMask.replacement(column, value);
            out.truncate(lastHeader);
            Cell.putValue(out, replacement, 0, replacement.length);
        }
    }
}
