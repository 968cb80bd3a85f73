package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/**
 * One row of V$LOGMNR_CONTENTS, with the pieces of its SQL_REDO joined. The constants are values of OPERATION_CODE.
 *
 * @param address where the redo record starts in its file, as RBABLK above 16 bits of RBABYTE; 0 if LogMiner gave none
 * @param clockSeconds the row's time, as seconds on the server's clock
 * @param xid the undo segment, the slot and the sequence number, in 16, 16 and 32 bits
 * @param undo the ROLLBACK column: whether this row reverses an earlier row
 * @param objectId the DATA_OBJ# column
 * @param owner the SEG_OWNER column for DDL; otherwise empty
 * @param pass which query returned a change; for a commit, which query has its transaction's changes
 */
public record RedoRow(
        int thread,
        long sequence,
        long address,
        long scn,
        long clockSeconds,
        int operationCode,
        long xid,
        boolean undo,
        long objectId,
        String owner,
        String rowId,
        String sql,
        Pass pass) {
    /** The queries that return a transaction's rows; see {@link SplitTransactions}. */
    public enum Pass {
        /** The query of one log. */
        FIRST,
        /** The query of all logs that the transaction spans. */
        SECOND,
        /** The first pass, for a transaction whose beginning is in no log that the database still has. */
        INCOMPLETE
    }

    public static final int INSERT = 1;
    public static final int DELETE = 2;
    public static final int UPDATE = 3;
    public static final int DDL = 5;
    public static final int START = 6;
    public static final int COMMIT = 7;
    public static final int LOB_LOCATOR = 9;
    public static final int LOB_WRITE = 10;
    public static final int LOB_TRIM = 11;
    /** Oracle's documentation gives 28 for this operation, so both codes are mined. */
    public static final int LOB_ERASE = 29;

    public static final int MISSING_SCN = 34;
    public static final int ROLLBACK = 36;
    public static final int XML_BEGIN = 68;
    public static final int LONG_STRING_BEGIN = 91;
    public static final int UNSUPPORTED = 255;

    private static final long UNKNOWN_SEQUENCE = 0xFFFF_FFFFL;

    public static long xid(long segment, long slot, long sequence) {
        return segment << 48 | slot << 32 | sequence;
    }

    /** The XID's undo segment and slot. Only one transaction holds a slot at a time. */
    public int slot() {
        return (int) (xid >>> 32);
    }

    /** Whether the XID lacks its sequence number, as happens when the transaction began in an earlier log. */
    public boolean hasPartialXid() {
        return (xid & UNKNOWN_SEQUENCE) == UNKNOWN_SEQUENCE;
    }

    public String transactionId() {
        return (xid >>> 48) + "." + (xid >>> 32 & 0xFFFF) + "." + (xid & UNKNOWN_SEQUENCE);
    }

    /**
     * Whether a ROWID identifies a row. LogMiner gives a placeholder for changes that write a LOB, and for all changes
     * of an index-organized table.
     */
    public static boolean isRealRowId(String rowId) {
        return !rowId.isEmpty() && !rowId.endsWith("AAAAAAAAAAAA");
    }

    /** Whether the row starts or ends a transaction. */
    public boolean isBoundary() {
        return operationCode == START || operationCode == COMMIT || operationCode == ROLLBACK;
    }

    public RedoRow withRowIdAndSql(String rowId, String sql) {
        return new RedoRow(
                thread,
                sequence,
                address,
                scn,
                clockSeconds,
                operationCode,
                xid,
                undo,
                objectId,
                owner,
                rowId,
                sql,
                pass);
    }

    RedoRow as(int code, long ofXid, Pass ofPass) {
        return new RedoRow(
                thread, sequence, address, scn, clockSeconds, code, ofXid, undo, objectId, owner, rowId, sql, ofPass);
    }

    public ByteWriter writeTo(ByteWriter out) {
        out.putVarLong(thread).putVarLong(sequence).putVarLong(address);
        out.putVarLong(scn).putVarLong(clockSeconds);
        out.putVarLong(operationCode).putVarLong(xid).put(undo ? 1 : 0).putVarLong(objectId);
        return out.putString(owner).putString(rowId).putString(sql).putString(pass.name());
    }

    public static RedoRow read(ByteReader in) {
        return new RedoRow(
                in.varInt(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.varInt(),
                in.varLong(),
                in.u8() != 0,
                in.varLong(),
                in.string(),
                in.string(),
                in.string(),
                Pass.valueOf(in.string()));
    }
}
