package dev.cistern.reader.db2.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.decode.Db2Change.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/** Reads the records of Db2's components. A compensation gives the changes that it cancels, without their images. */
public final class LogRecordParser {
    private static final int DATA = 1;
    private static final int OBJECTS = 4;
    private static final int STATEMENTS = 11;

    /** Long fields, LOBs and XML, whose values are looked up instead. */
    private static final Set<Integer> OUT_OF_ROW = Set.of(3, 5, 15);

    private static final int DECOMPOSED = 0x8000;
    private static final int RID_BYTES = 6;
    private static final long DATA_CAPTURE = 1;

    private final Db2LogRecord entry;
    private final ByteReader in;
    private final List<Db2Change> changes = new ArrayList<>(1);
    private int table;

    private LogRecordParser(Db2LogRecord entry, ByteReader body) {
        this.entry = entry;
        in = body;
    }

    /** The rows of a table that is not wanted are left out unread. */
    public static List<Db2Change> of(Db2LogRecord entry, IntPredicate wanted) {
        return entry.read(body -> new LogRecordParser(entry, body).read(wanted));
    }

    private List<Db2Change> read(IntPredicate wanted) {
        int component = in.u8();
        int function = in.u8();
        if (component == DATA) {
            table = tableIds();
            if (!definition(function) && wanted.test(table)) {
                data(function);
            }
        } else if (component == OBJECTS) {
            object(function);
        } else if (component == STATEMENTS) {
            statement(function);
        } else if (!OUT_OF_ROW.contains(component) && entry.header().isUndoable()) {
            throw Db2LogRecord.malformed("The record at " + entry.lri() + " is of the unknown component " + component);
        }
        return changes;
    }

    private boolean definition(int function) {
        switch (function) {
            case 128 -> add(Kind.CREATE, 0);
            case 102, 104 -> add(Kind.ADD_COLUMNS, 0);
            case 113, 115, 116, 119, 169, 170 -> add(Kind.RESHAPE, 0);
            case 122, 123 -> add(Kind.RENAME, 0);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void data(int function) {
        if (entry.sqlcode() != 0 && !entry.header().compensates()) {
            add(Kind.COMPRESSED, entry.sqlcode());
            return;
        }
        switch (function) {
            case 162, 165 -> row(Kind.INSERT, function == 165);
            case 161, 164 -> row(Kind.DELETE, function == 164);
            case 163 -> row(Kind.UPDATE, false);
            case 110, 131 -> undo(Kind.INSERT);
            case 111, 166 -> undo(Kind.DELETE);
            case 112 -> undo(Kind.UPDATE);
            case 167, 168 -> manyRows(function == 167);
            case 137, 108 -> add(Kind.PARTITION_STATE, 0);
            case 124 -> {
                if ((in.littleEndian(8) & DATA_CAPTURE) != 0) {
                    add((in.littleEndian(8) & DATA_CAPTURE) != 0 ? Kind.CAPTURE_ON : Kind.CAPTURE_OFF, 0);
                }
            }
            case 171, 172, 211, 212 -> {
                // Markers of row versions and of values that lie out of their row.
            }
            default -> add(Kind.UNKNOWN, function);
        }
    }

    private void row(Kind kind, boolean onEmptyPage) {
        boolean decomposed = (in.littleEndian(2) & DECOMPOSED) != 0;
        in.skip(4);
        long rid = in.bigEndian(RID_BYTES);
        in.skip(onEmptyPage ? 8 : 2);
        ByteReader first = image();
        if (kind == Kind.UPDATE) {
            in.skip(20);
            changes.add(new Db2Change(kind, entry.lri(), table, rid, false, first, image()));
        } else {
            changes.add(new Db2Change(
                    kind,
                    entry.lri(),
                    table,
                    rid,
                    decomposed,
                    kind == Kind.DELETE ? first : Db2Change.NOTHING,
                    kind == Kind.INSERT ? first : Db2Change.NOTHING));
        }
        // No real bytes confirm where the image of an empty page lies, but it must end with the record.
        if (onEmptyPage && in.hasRemaining()) {
            throw Db2LogRecord.malformed("The record at " + entry.lri() + " goes on after its row");
        }
    }

    private void undo(Kind undone) {
        requireCompensation();
        in.skip(6);
        add(undone, in.bigEndian(RID_BYTES));
    }

    private void manyRows(boolean inserted) {
        in.skip(2);
        long count = in.littleEndian(2);
        in.skip(10);
        for (int i = 0; i < count; i++) {
            long rid = in.bigEndian(RID_BYTES);
            in.skip(2);
            changes.add(new Db2Change(
                    Kind.INSERT,
                    entry.lri(),
                    table,
                    rid,
                    false,
                    Db2Change.NOTHING,
                    inserted ? image() : Db2Change.NOTHING));
        }
        if (!inserted) {
            requireCompensation();
            Collections.reverse(changes);
        } else if (in.hasRemaining()) {
            throw Db2LogRecord.malformed("The record at " + entry.lri() + " goes on after its " + count + " rows");
        }
    }

    /** By the image's own length, since the record's length fields are swapped in an update. */
    private ByteReader image() {
        ByteReader head = new ByteReader(in.array(), in.position(), in.remaining());
        head.skip(2);
        int length = (int) head.littleEndian(2);
        if (length <= 4) {
            throw Db2LogRecord.malformed("The record at " + entry.lri() + " has a row of " + length + " bytes");
        }
        return in.slice(length);
    }

    private void object(int function) {
        int objectIds = tableIds();
        table = tableIds();
        switch (function) {
            case 101, 130 -> add(Kind.CREATE, 0);
            // Which pair of ids names a partition is not confirmed, so both are kept.
            case 4, 5 -> add(Kind.DROP, objectIds);
            case 11 -> add(Kind.TRUNCATE, objectIds);
            case 12 -> add(Kind.NOT_LOGGED, objectIds);
            case 2, 3, 35 -> {
                // Indexes, and a reorganization, change no row.
            }
            default -> add(Kind.UNKNOWN, function);
        }
    }

    /** Two layouts are published. The text is taken only where the lengths add up. */
    private void statement(int function) {
        table = tableIds();
        if (function == 5) {
            add(Kind.STATEMENT, 0);
        } else if (function == 4 && in.remaining() >= 18) {
            in.skip(8);
            long entries = in.littleEndian(2);
            long toCome = in.littleEndian(4);
            long length = in.littleEndian(4);
            long others = 0;
            for (int i = 0; i < entries && in.remaining() >= 4; i++) {
                others += in.littleEndian(4) >> 16;
            }
            boolean whole = toCome == 0 && others + length == in.remaining();
            in.skip(whole ? (int) others : in.remaining());
            changes.add(new Db2Change(
                    Kind.STATEMENT, entry.lri(), table, 0, false, Db2Change.NOTHING, in.slice(in.remaining())));
        }
    }

    private void requireCompensation() {
        if (!entry.header().compensates()) {
            throw Db2LogRecord.malformed("The record at " + entry.lri() + " undoes a change, but is no compensation");
        }
    }

    private int tableIds() {
        return Db2Change.table((int) in.littleEndian(2), (int) in.littleEndian(2));
    }

    private void add(Kind kind, long detail) {
        changes.add(new Db2Change(kind, entry.lri(), table, detail));
    }
}
