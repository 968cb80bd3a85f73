package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/**
 * Encodes one record at a time into a buffer that it reuses.
 *
 * <pre>
 * record = op:byte  schemaId:varint  (fieldId:varint cell)*  [0  before:cell*  after:cell*]
 * </pre>
 *
 * The op says which images follow, and each has a cell per column of the schema. A record holds no offset,
 * transaction or time: the log knows those. Not thread-safe.
 */
public final class RecordWriter {
    private final ByteWriter out = new ByteWriter(1024);
    private final CellWriter cells = new CellWriter(out);

    /** The schema of an encoded record; 0 if it concerns no table. */
    public static int schemaIdOf(byte[] data, int offset, int length) {
        return new ByteReader(data, offset + 1, length - 1).varInt();
    }

    /** Starts a record that concerns no table. */
    public RecordWriter start(Op op) {
        out.clear().put(op.code()).put(0);
        return this;
    }

    public RecordWriter start(Op op, TableSchema schema) {
        out.clear().put(op.code()).putVarLong(schema.id());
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

    public RecordWriter fields(Fields fields) {
        fields.writeTo(out);
        return this;
    }

    /** Ends the fields. Write the before image's cells, if the op has one, and then the after image's. */
    public CellWriter images() {
        out.put(0);
        return cells;
    }

    /** Drops the record, so that a huge one does not take memory while its transaction is stored. */
    public void release() {
        out.clear();
    }

    /** The record so far, valid until the next start. */
    public ByteWriter encoded() {
        return out;
    }
}
