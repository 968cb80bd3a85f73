package dev.cistern.reader.oracle.transaction;

import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import dev.cistern.support.jdbc.ValueLookups;

/** A LOB as its writes build it. It is known only if they run without a hole from its start to its end. */
final class LobValue {
    private final StringBuilder text = new StringBuilder();
    private RedoLiteral.Kind kind = RedoLiteral.Kind.STRING;

    /** In code points or bytes. */
    private long length;

    private boolean endKnown;
    private boolean broken;

    void beganEmpty() {
        endKnown = true;
    }

    void apply(RedoStatement call, boolean beganEmpty) {
        endKnown |= beganEmpty;
        switch (call.operation()) {
            case LOB_WRITE -> write(call);
            case LOB_TRIM -> {
                endKnown = true;
                broken |= call.amount() != length;
            }
            default -> broken = true;
        }
    }

    RedoLiteral value() {
        return broken || !endKnown
                ? RedoLiteral.UNKNOWN
                : length == 0
                        ? new RedoLiteral(RedoLiteral.Kind.EMPTY_CLOB, "")
                        : new RedoLiteral(kind, text.toString());
    }

    private void write(RedoStatement call) {
        String piece = call.data().text();
        boolean hex = call.data().kind() == RedoLiteral.Kind.HEX;
        broken |= call.offset() != length + 1
                || call.amount() != (hex ? piece.length() / 2 : piece.codePointCount(0, piece.length()))
                || (length > 0 && kind != call.data().kind())
                || length + call.amount() > ValueLookups.MAX_BYTES;
        if (!broken) {
            kind = call.data().kind();
            text.append(piece);
            length += call.amount();
        }
    }
}
