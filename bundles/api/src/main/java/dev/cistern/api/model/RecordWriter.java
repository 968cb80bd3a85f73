package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one record at a time into a reused buffer.
 *
 * <pre>
 * record = op:byte  schemaId:varint  (fieldId:varint cell)*  [0  before:cell*  after:cell*]
 * </pre>
 *
 * The op determines which images follow, and each image has one cell per column of the schema. A record contains no
 * offset, transaction or time, because the log supplies those. Not thread-safe.
 */
public final class RecordWriter {
    private final ByteWriter out = new ByteWriter(1024);
    private final CellWriter cells = new CellWriter(out);
    private @Nullable CellMask mask;

    /** Returns the schema id of an encoded record; 0 if the record belongs to no table. */
    public static int schemaIdOf(byte[] data, int offset, int length) {
        return new ByteReader(data, offset + 1, length - 1).varInt();
    }

    /** Starts a record that belongs to no table, discarding the previous record. */
    public RecordWriter start(Op op) {
        out.clear().put(op.code()).put(0);
        mask = null;
        return this;
    }

    /** Starts a record of a table, discarding the previous record. Add any fields before the images. */
    public RecordWriter start(Op op, TableSchema schema) {
        out.clear().put(op.code()).putVarLong(schema.id());
        mask = schema.mask();
        return this;
    }

    public RecordWriter field(Field field, long value) {
        out.putVarLong(field.id());
        cells.integer(value);
        return this;
    }

    public RecordWriter field(Field field, String value) {
        out.putVarLong(field.id());
        cells.text(value);
        return this;
    }

    public RecordWriter field(Field field, byte[] value, int offset, int length) {
        out.putVarLong(field.id());
        cells.bytes(value, offset, length);
        return this;
    }

    public RecordWriter fields(Fields fields) {
        fields.writeTo(out);
        return this;
    }

    /** Ends the fields, and returns the writer for the cells: first the before image's, then the after image's. */
    public CellWriter images() {
        out.put(0);
        return cells.masking(mask);
    }

    /** Discards the record, so that a huge record does not stay in memory while its transaction is stored. */
    public void release() {
        out.clear();
    }

    /** Returns the record as written so far. The buffer is valid until the next {@code start}. */
    public ByteWriter encoded() {
        return out;
    }

    @Nullable
    CellMask mask() {
        return mask;
    }
}
