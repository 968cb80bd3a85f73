package dev.cistern.reader.oracle.decode.redo;

/**
 * A literal in SQL_REDO.
 *
 * @param kind the syntax of the literal, which need not match the column's type
 * @param text the value without quotes and escapes
 * @param mask the format mask of a date or timestamp; empty if there is none
 */
public record RedoLiteral(Kind kind, String text, String mask) {
    /** The forms of literal. */
    public enum Kind {
        NULL,
        STRING,
        NUMBER,
        DATE,
        TIMESTAMP,
        TIMESTAMP_TZ,
        INTERVAL_YM,
        INTERVAL_DS,
        HEX,
        EMPTY_CLOB,
        EMPTY_BLOB,
        /** The log does not show the value. */
        UNSUPPORTED
    }

    public static final RedoLiteral NULL = new RedoLiteral(Kind.NULL, "");
    public static final RedoLiteral UNKNOWN = new RedoLiteral(Kind.UNSUPPORTED, "");

    public RedoLiteral(Kind kind, String text) {
        this(kind, text, "");
    }

    /** Whether this is an empty LOB, which later redo rows may fill. */
    public boolean isEmptyLob() {
        return kind == Kind.EMPTY_CLOB || kind == Kind.EMPTY_BLOB || (kind == Kind.HEX && text.isEmpty());
    }
}
