package dev.cistern.reader.postgres.schema.publication;

/** Which of a table's changes reach the store, in ascending order. The constants' names are stored. */
enum Coverage {
    NONE,
    INSERTS,
    FULL;

    boolean exceeds(Coverage other) {
        return compareTo(other) > 0;
    }
}
