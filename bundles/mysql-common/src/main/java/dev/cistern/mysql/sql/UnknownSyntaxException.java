package dev.cistern.mysql.sql;

/** A statement goes on in a way that the grammar does not know. */
final class UnknownSyntaxException extends RuntimeException {
    private static final int MAX_SHOWN = 40;

    UnknownSyntaxException(String near) {
        super(
                "DDL was not understood near '" + near.substring(0, Math.min(near.length(), MAX_SHOWN)) + "'",
                null,
                false,
                false);
    }

    TableEdit asEdit() {
        return new TableEdit.Unreadable(String.valueOf(getMessage()));
    }
}
