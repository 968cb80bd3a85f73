package dev.cistern.inspector.scan;

/** Receives the events and transactions of the requested range, in order. */
public interface Report {
    /** Called for every event, even of a table that the filter excludes. The argument is valid only during the call. */
    default void event(ScannedEvent scanned) {}

    /** Called for every transaction that starts in the range, after its last event in the range. */
    default void transaction(TransactionStats transaction) {}

    default void finish() {}

    /** Whether a missing file or a partial transaction in the range is an error, rather than a note. */
    default boolean needsWholeRange() {
        return false;
    }
}
