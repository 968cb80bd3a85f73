package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.reader.oracle.connection.mining.RedoRow;

/**
 * The key by which an undo row is matched to a buffered group. Each buffered row has a key, but only the key of a
 * group's newest row describes the whole group.
 *
 * @param operationCode the operation of the group as a whole; 0 for an entry that cannot be undone
 * @param ambiguous whether the group may span several statements
 */
record UndoKey(long group, long objectId, int operationCode, String rowId, boolean hasEarlierRows, boolean ambiguous) {
    byte[] encode() {
        ByteWriter out = new ByteWriter(48).putVarLong(group).putVarLong(objectId);
        out.put(operationCode).putString(rowId);
        return out.put(hasEarlierRows ? 1 : 0).put(ambiguous ? 1 : 0).toByteArray();
    }

    static UndoKey read(ByteReader in) {
        return new UndoKey(in.varLong(), in.varLong(), in.u8(), in.string(), in.u8() != 0, in.u8() != 0);
    }

    /**
     * Whether an undo row reverses this group. The undo row of a LOB change has the real ROWID, which the change itself
     * may lack, so the transaction's newest group also matches with a placeholder ROWID.
     */
    boolean isReversedBy(RedoRow undo, boolean newest) {
        int reversed = switch (undo.operationCode()) {
            case RedoRow.INSERT -> RedoRow.DELETE;
            case RedoRow.DELETE -> RedoRow.INSERT;
            default -> undo.operationCode();
        };
        return objectId == undo.objectId()
                && operationCode == reversed
                && (rowId.equals(undo.rowId()) || (newest && !RedoRow.isRealRowId(rowId)));
    }
}
