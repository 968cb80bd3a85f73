package dev.cistern.reader.db2.log;

import static dev.cistern.reader.db2.log.Db2Change.NO_IMAGE;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.log.Db2Change.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Parses the body of a component log record, which starts with a component identifier and a function identifier. The
 * numbers in the switches are IBM's function identifiers. A compensation record yields the changes that it undoes,
 * without their images.
 */
public final class LogRecordParser {
    /** A change on an empty page has its own function identifier, and six more bytes before the image. */
    private enum Page {
        IN_USE,
        EMPTY
    }

    private static final int DATA_MANAGER = 1;
    private static final int DATA_OBJECT_MANAGER = 4;
    private static final int DDL_STATEMENTS = 11;

    /** The long field, LOB and XML components. Their records are skipped, and the values are looked up. */
    private static final Set<Integer> OUT_OF_ROW_MANAGERS = Set.of(3, 5, 15);

    private static final int MULTI_ROW_INSERT = 167;
    private static final int UNDO_MULTI_ROW_INSERT = 168;
    private static final int DECOMPOSED = 0x8000;
    private static final int RID_BYTES = 6;
    private static final long DATA_CAPTURE = 1;

    private final Db2LogRecord logRecord;
    private final ByteReader in;
    private final List<Db2Change> changes = new ArrayList<>(1);
    private int tableIds;

    private LogRecordParser(Db2LogRecord logRecord, ByteReader body) {
        this.logRecord = logRecord;
        in = body;
    }

    /** Returns the record's changes. Row changes are skipped unparsed unless {@code wanted} accepts the table's ids. */
    public static List<Db2Change> parse(Db2LogRecord logRecord, IntPredicate wanted) {
        return logRecord.readBody(body -> new LogRecordParser(logRecord, body).parseBody(wanted));
    }

    private List<Db2Change> parseBody(IntPredicate wanted) {
        int component = in.u8();
        int function = in.u8();
        if (component == DATA_MANAGER) {
            tableIds = readTableIds();
            if (!parseDefinitionChange(function) && wanted.test(tableIds)) {
                parseDataRecord(function);
            }
        } else if (component == DATA_OBJECT_MANAGER) {
            parseObjectRecord(function);
        } else if (component == DDL_STATEMENTS) {
            parseDdlStatement(function);
        } else if (!OUT_OF_ROW_MANAGERS.contains(component)
                && logRecord.header().isUndoable()) {
            throw malformed("has the unknown component " + component);
        }
        return changes;
    }

    private boolean parseDefinitionChange(int function) {
        switch (function) {
            case 128 -> add(Kind.CREATE, 0);
            case 102, 104 -> add(Kind.ADD_COLUMNS, 0);
            case 113, 115, 116, 119, 169, 170 -> add(Kind.ALTER_COLUMNS, 0);
            case 122, 123 -> add(Kind.RENAME, 0);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void parseDataRecord(int function) {
        if (logRecord.sqlcode() != 0 && !logRecord.header().isCompensation()) {
            add(Kind.COMPRESSED, logRecord.sqlcode());
            return;
        }
        switch (function) {
            case 162 -> parseRow(Kind.INSERT, Page.IN_USE);
            case 165 -> parseRow(Kind.INSERT, Page.EMPTY);
            case 161 -> parseRow(Kind.DELETE, Page.IN_USE);
            case 164 -> parseRow(Kind.DELETE, Page.EMPTY);
            case 163 -> parseRow(Kind.UPDATE, Page.IN_USE);
            case 110, 131 -> parseUndo(Kind.INSERT);
            case 111, 166 -> parseUndo(Kind.DELETE);
            case 112 -> parseUndo(Kind.UPDATE);
            case MULTI_ROW_INSERT, UNDO_MULTI_ROW_INSERT -> parseMultiRowInsert(function);
            case 137, 108 -> add(Kind.PARTITION_STATE, 0);
            case 124 -> {
                if ((in.littleEndian(8) & DATA_CAPTURE) != 0) {
                    add((in.littleEndian(8) & DATA_CAPTURE) != 0 ? Kind.CAPTURE_ON : Kind.CAPTURE_OFF, 0);
                }
            }
            case 171, 172, 211, 212 -> {
                // These informational records mark row versions and out-of-row values.
            }
            default -> add(Kind.UNKNOWN, function);
        }
    }

    private void parseRow(Kind kind, Page page) {
        boolean decomposed = (in.littleEndian(2) & DECOMPOSED) != 0;
        in.skip(4);
        long rid = in.bigEndian(RID_BYTES);
        in.skip(page == Page.EMPTY ? 8 : 2);
        ByteReader first = readImage();
        if (kind == Kind.UPDATE) {
            in.skip(20);
            add(kind, rid, first, readImage());
        } else {
            ByteReader before = kind == Kind.DELETE ? first : NO_IMAGE;
            ByteReader after = kind == Kind.INSERT ? first : NO_IMAGE;
            changes.add(new Db2Change(kind, logRecord.lri(), tableIds, rid, decomposed, before, after));
        }
        // No sample from a real server confirms the image's offset in an empty-page record. As a check, the image must
        // end exactly where the record ends.
        if (page == Page.EMPTY && in.hasRemaining()) {
            throw malformed("has extra bytes after its row");
        }
    }

    private void parseUndo(Kind undone) {
        requireCompensation();
        in.skip(6);
        add(undone, in.bigEndian(RID_BYTES));
    }

    private void parseMultiRowInsert(int function) {
        boolean inserted = function == MULTI_ROW_INSERT;
        in.skip(2);
        long count = in.littleEndian(2);
        in.skip(10);
        for (int i = 0; i < count; i++) {
            long rid = in.bigEndian(RID_BYTES);
            in.skip(2);
            add(Kind.INSERT, rid, NO_IMAGE, inserted ? readImage() : NO_IMAGE);
        }
        if (!inserted) {
            requireCompensation();
            Collections.reverse(changes);
        } else if (in.hasRemaining()) {
            throw malformed("has extra bytes after its " + count + " rows");
        }
    }

    /** Slices an image by the length in its own header, since an update record's length fields are swapped. */
    private ByteReader readImage() {
        ByteReader header = new ByteReader(in.array(), in.position(), in.remaining());
        header.skip(2);
        int length = (int) header.littleEndian(2);
        if (length <= 4) {
            throw malformed("has a row of " + length + " bytes");
        }
        return in.slice(length);
    }

    private void parseObjectRecord(int function) {
        int objectIds = readTableIds();
        tableIds = readTableIds();
        switch (function) {
            case 101, 130 -> add(Kind.CREATE, 0);
            // It is not confirmed which pair of ids identifies a partition, so both pairs are kept.
            case 4, 5 -> add(Kind.DROP, objectIds);
            case 11 -> add(Kind.TRUNCATE, objectIds);
            case 12 -> add(Kind.NOT_LOGGED, objectIds);
            case 2, 3, 35 -> {
                // Index operations and reorganizations change no row.
            }
            default -> add(Kind.UNKNOWN, function);
        }
    }

    /** Parses a DDL statement record. Two layouts are published, so the text is used only if the lengths add up. */
    private void parseDdlStatement(int function) {
        tableIds = readTableIds();
        if (function == 5) {
            add(Kind.STATEMENT, 0);
        } else if (function == 4 && in.remaining() >= 18) {
            in.skip(8);
            long entries = in.littleEndian(2);
            long remainingBytes = in.littleEndian(4);
            long length = in.littleEndian(4);
            long otherEntryBytes = 0;
            for (int i = 0; i < entries && in.remaining() >= 4; i++) {
                otherEntryBytes += in.littleEndian(4) >> 16;
            }
            boolean complete = remainingBytes == 0 && otherEntryBytes + length == in.remaining();
            in.skip(complete ? (int) otherEntryBytes : in.remaining());
            add(Kind.STATEMENT, 0, NO_IMAGE, in.slice(in.remaining()));
        }
    }

    private void requireCompensation() {
        if (!logRecord.header().isCompensation()) {
            throw malformed("undoes a change, but is not a compensation record");
        }
    }

    private int readTableIds() {
        return Db2Change.tableIds((int) in.littleEndian(2), (int) in.littleEndian(2));
    }

    private void add(Kind kind, long detail) {
        add(kind, detail, NO_IMAGE, NO_IMAGE);
    }

    private void add(Kind kind, long detail, ByteReader before, ByteReader after) {
        changes.add(new Db2Change(kind, logRecord.lri(), tableIds, detail, false, before, after));
    }

    private CisternException malformed(String problem) {
        return Db2LogRecord.malformed("The log record at " + logRecord.lri() + " " + problem);
    }
}
