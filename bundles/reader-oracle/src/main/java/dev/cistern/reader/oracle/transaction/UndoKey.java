package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.reader.oracle.connection.mining.RedoRow;

/**
 * What an undo row knows a buffered row by. Of a group's rows, the newest has the key that counts.
 *
 * @param code what the group as a whole does
 * @param doubtful whether the group might be several statements
 */
record UndoKey(long group, long object, int code, String rowId, boolean hasEarlierRows, boolean doubtful) {
    byte[] encode() {
        return new ByteWriter(48)
                .putVarLong(group)
                .putVarLong(object)
                .put(code)
                .putString(rowId)
                .put(hasEarlierRows ? 1 : 0)
                .put(doubtful ? 1 : 0)
                .toByteArray();
    }

    static UndoKey read(ByteReader in) {
        return new UndoKey(in.varLong(), in.varLong(), in.u8(), in.string(), in.u8() != 0, in.u8() != 0);
    }

    /** The undo row of a change that wrote a LOB names the real ROWID, which the change itself may lack. */
    boolean isReversedBy(RedoRow undo, boolean newest) {
        int reversed = switch (undo.code()) {
            case RedoRow.INSERT -> RedoRow.DELETE;
            case RedoRow.DELETE -> RedoRow.INSERT;
            default -> undo.code();
        };
        return object == undo.object()
                && code == reversed
                && (rowId.equals(undo.rowId()) || (newest && !RedoRow.isReal(rowId)));
    }
}
