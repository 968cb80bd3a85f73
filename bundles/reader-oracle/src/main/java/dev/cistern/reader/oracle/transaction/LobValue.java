package dev.cistern.reader.oracle.transaction;

import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import dev.cistern.support.jdbc.ValueLookups;

/**
 * Builds a LOB's value from DBMS_LOB calls. The value is known only if the writes are contiguous from offset 1, and if
 * the end is known because the LOB was empty before or is trimmed to the written length.
 */
final class LobValue {
    private final StringBuilder text = new StringBuilder();
    private RedoLiteral.Kind kind = RedoLiteral.Kind.STRING;

    /** The length so far, in code points for text and in bytes for binary data. */
    private long length;

    private boolean endKnown;
    private boolean incomplete;

    void markInitiallyEmpty() {
        endKnown = true;
    }

    void apply(RedoStatement call) {
        switch (call.operation()) {
            case LOB_WRITE -> write(call);
            case LOB_TRIM -> {
                endKnown = true;
                incomplete |= call.amount() != length;
            }
            default -> incomplete = true;
        }
    }

    RedoLiteral value() {
        if (incomplete || !endKnown) {
            return RedoLiteral.UNKNOWN;
        }
        return length == 0 ? new RedoLiteral(RedoLiteral.Kind.EMPTY_CLOB, "") : new RedoLiteral(kind, text.toString());
    }

    private void write(RedoStatement call) {
        String piece = call.data().text();
        boolean hex = call.data().kind() == RedoLiteral.Kind.HEX;
        incomplete |= call.offset() != length + 1
                || call.amount() != (hex ? piece.length() / 2 : piece.codePointCount(0, piece.length()))
                || (length > 0 && kind != call.data().kind())
                || length + call.amount() > ValueLookups.MAX_BYTES;
        if (!incomplete) {
            kind = call.data().kind();
            text.append(piece);
            length += call.amount();
        }
    }
}
