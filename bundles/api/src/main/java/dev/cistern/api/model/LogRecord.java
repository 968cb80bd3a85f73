package dev.cistern.api.model;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A view of one stored record. A cursor reuses it, so it is valid until the cursor moves; see {@link #copy()}.
 *
 * <p>The images are completed as consumers are promised. An update's after image takes an unsent value from a trusted
 * before image. An unsent before value is untrusted, and shows the after image's value in an update and null in a
 * delete. A column that neither image holds stays absent in both.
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

    /**
     * Views the record that {@link RecordWriter} encoded in a range of an array that will not change. A {@code begin}
     * sets the transaction of the records that are viewed after it.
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

    /** A view that stays valid when the cursor moves on, and keeps only its own bytes in memory. */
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

    /** Of its fields and images. */
    public int sizeBytes() {
        return end - fieldsStart;
    }

    /** The memory that this view keeps in use: its own bytes and those that were read with them. */
    public int heldBytes() {
        return in.array().length;
    }

    public long offset() {
        return offset;
    }

    public Op op() {
        return op;
    }

    /** The same object for consecutive records of a transaction, so that work on it can be cached. */
    public TransactionInfo transaction() {
        return transaction;
    }

    /** The schema that the record was written under; null if it concerns no table. */
    public @Nullable TableSchema schema() {
        return schema;
    }

    public Fields fields() {
        parse();
        return new Fields(Arrays.copyOfRange(in.array(), fieldsStart, fieldsEnd));
    }

    /** Has no cells unless the op has a before image. */
    public Row before() {
        parse();
        return before;
    }

    /** Has no cells unless the op has an after image. */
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
        while (in.hasRemaining() && in.varInt() != 0) {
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

    private void completeImages() {
        for (int column = 0; column < before.size(); column++) {
            if (op == Op.DELETE) {
                if (before.isAbsent(column)) {
                    before.showUntrustedNull(column);
                }
            } else if (before.isAbsent(column)) {
                before.borrow(column, after, Cell.UNTRUSTED);
            } else if (after.isAbsent(column) && !before.isUntrusted(column)) {
                after.borrow(column, before, 0);
            }
        }
    }
}
