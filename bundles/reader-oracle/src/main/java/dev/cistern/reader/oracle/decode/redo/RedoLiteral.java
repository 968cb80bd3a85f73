package dev.cistern.reader.oracle.decode.redo;

/**
 * A value as SQL_REDO spells it. The kind is the form of the text, not the column's type.
 *
 * @param text without quotes and escapes
 * @param mask the format that comes with a date; otherwise empty
 */
public record RedoLiteral(Kind kind, String text, String mask) {
    /** The forms. */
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

    /** Whether it is an empty LOB, which later rows may fill. */
    public boolean isEmptyLob() {
        return kind == Kind.EMPTY_CLOB || kind == Kind.EMPTY_BLOB || (kind == Kind.HEX && text.isEmpty());
    }
}
