package dev.cistern.reader.postgres.schema.publication;

/** How much of a table's changes reach the store, least first. The names are stored. */
enum Coverage {
    NONE,
    INSERTS,
    FULL;

    boolean exceeds(Coverage other) {
        return compareTo(other) > 0;
    }
}
