package dev.cistern.binlog.sql;

/** A statement goes on in a way that the grammar does not know. */
final class NotUnderstood extends RuntimeException {
    private static final int MAX_SHOWN = 40;

    NotUnderstood(String near) {
        super(
                "DDL was not understood near '" + near.substring(0, Math.min(near.length(), MAX_SHOWN)) + "'",
                null,
                false,
                false);
    }

    Edit asEdit() {
        return new Edit.Unreadable(String.valueOf(getMessage()));
    }
}
