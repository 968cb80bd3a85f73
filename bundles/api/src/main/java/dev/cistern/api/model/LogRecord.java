package dev.cistern.api.model;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A view of one stored record. A cursor reuses the view, so it is valid only until the cursor moves; use
 * {@link #copy()} to keep it. Not thread-safe.
 *
 * <p>The view fills in the values that the source did not send. In an update, a value that is absent from the after
 * image is taken from the before image, if that is trusted. A value that is absent from the before image is marked
 * untrusted, and shows the after image's value in an update and null in a delete. A column that is absent from both
 * images of an update stays absent in both.
 */
public final class LogRecord {
    private static final TransactionInfo UNKNOWN = new TransactionInfo("", 0, Fields.NONE);

    private final ByteReader in = new ByteReader();
    private final Row before = new Row();
    private final Row after = new Row();

    private long offset;
    private Op op = Op.BEGIN;
    private TransactionInfo transaction = UNKNOWN;
    private @Nullable TableSchema schema;
    private int fieldsStart;
    private int fieldsEnd;
    private int end;
    private boolean parsed;
    private boolean derived;

    /**
     * Points this view at a record that {@link RecordWriter} encoded. The array must not change while it is viewed. A
     * {@code begin} record also sets {@link #transaction()} for the records that are wrapped after it.
     */
    public LogRecord wrap(long recordOffset, byte[] data, int from, int length, IntFunction<TableSchema> schemas) {
        in.reset(data, from, length);
        offset = recordOffset;
        op = Op.of(in.u8());
        int schemaId = in.varInt();
        if (schemaId == 0) {
            schema = null;
        } else {
            schema = schemas.apply(schemaId);
        }
        fieldsStart = in.position();
        end = from + length;
        parsed = false;
        if (op == Op.BEGIN) {
            transaction = TransactionInfo.of(fields());
        }
        return this;
    }

    /** Points this view at a rewritten form of another record, whose offset and transaction it takes. */
    public LogRecord wrapInPlaceOf(LogRecord original, ByteWriter encoded, TableSchema newSchema) {
        transaction = original.transaction;
        return wrap(original.offset, encoded.array(), 0, encoded.size(), id -> newSchema);
    }

    /** Returns a copy that stays valid after the cursor moves, and that retains only this record's bytes. */
    public LogRecord copy() {
        LogRecord copy = new LogRecord();
        copy.in.reset(Arrays.copyOfRange(in.array(), fieldsStart, end), 0, sizeBytes());
        copy.offset = offset;
        copy.op = op;
        copy.transaction = transaction;
        copy.schema = schema;
        copy.end = sizeBytes();
        return copy;
    }

    /** Returns the encoded size of the record's fields and images. */
    public int sizeBytes() {
        return end - fieldsStart;
    }

    /** Returns the size of the array that this view retains, which includes the other records of its block. */
    public int heldBytes() {
        return in.array().length;
    }

    public long offset() {
        return offset;
    }

    public Op op() {
        return op;
    }

    /** Returns the same instance for consecutive records of a transaction, so callers can cache by identity. */
    public TransactionInfo transaction() {
        return transaction;
    }

    /** Returns the schema that the record was written with; null if the record belongs to no table. */
    public @Nullable TableSchema schema() {
        return schema;
    }

    public Fields fields() {
        parse();
        return new Fields(Arrays.copyOfRange(in.array(), fieldsStart, fieldsEnd));
    }

    /** Returns whether the record has {@link Field#DERIVED}, without copying its fields. */
    public boolean isDerived() {
        parse();
        return derived;
    }

    /**
     * Returns whether this is one of the derived deletes that empty a table before its snapshot. Cistern adds them when
     * the snapshot's rows cannot replace the old ones by key, because the table has no key or DDL has converted it. The
     * source did not delete these rows, so only consumers that ignore snapshot markers need the deletes.
     */
    public boolean isDeleteBeforeSnapshot() {
        return op == Op.DELETE
                && isDerived()
                && fields().number(Field.SNAPSHOT_FOLLOWS).isPresent();
    }

    /** Returns the before image, which has no cells unless {@link Op#hasBefore()} is true. */
    public Row before() {
        parse();
        return before;
    }

    /** Returns the after image, which has no cells unless {@link Op#hasAfter()} is true. */
    public Row after() {
        parse();
        return after;
    }

    private void parse() {
        if (parsed) {
            return;
        }
        parsed = true;
        fieldsEnd = fieldsStart;
        derived = false;
        for (int id = nextFieldId(); id != 0; id = nextFieldId()) {
            derived |= id == Field.DERIVED.id();
            in.skip(Cell.length(in.u8(), in));
            fieldsEnd = in.position();
        }
        int columns = schema == null ? 0 : schema.columns().size();
        before.read(in, op.hasBefore() ? columns : 0);
        after.read(in, op.hasAfter() ? columns : 0);
        int expected = (op.hasBefore() ? columns : 0) + (op.hasAfter() ? columns : 0);
        if (in.hasRemaining() || before.size() + after.size() != expected) {
            throw CisternException.fatal(
                    "The record at offset " + offset + " does not fit its schema",
                    "Report this as a bug in the store's reader");
        }
        completeImages();
    }

    private int nextFieldId() {
        return in.hasRemaining() ? in.varInt() : 0;
    }

    private void completeImages() {
        for (int column = 0; column < before.size(); column++) {
            if (op == Op.DELETE) {
                if (before.isAbsent(column)) {
                    before.setUntrustedNull(column);
                }
            } else if (before.isAbsent(column)) {
                before.useCellOf(column, after, Cell.UNTRUSTED);
            } else if (after.isAbsent(column) && !before.isUntrusted(column)) {
                after.useCellOf(column, before, 0);
            }
        }
    }
}
