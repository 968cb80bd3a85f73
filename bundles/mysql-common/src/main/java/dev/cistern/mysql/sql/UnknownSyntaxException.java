package dev.cistern.mysql.sql;

/** Thrown at syntax that the grammar does not know. The grammar catches it and marks the table's columns as unknown. */
final class UnknownSyntaxException extends RuntimeException {
    private static final int MAX_SHOWN_CHARS = 40;

    UnknownSyntaxException(String near) {
        super(
                "DDL was not understood near '" + near.substring(0, Math.min(near.length(), MAX_SHOWN_CHARS)) + "'",
                null,
                false,
                false);
    }

    TableEdit asEdit() {
        return new TableEdit.Unparsed(String.valueOf(getMessage()));
    }
}
