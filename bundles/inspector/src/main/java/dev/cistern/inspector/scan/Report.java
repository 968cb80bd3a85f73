package dev.cistern.inspector.scan;

/** Is shown what lies in the range, in order. */
public interface Report {
    /** Each event, also one of a table that is not wanted. The step is valid until the next call. */
    default void event(ScannedEvent scanned) {}

    /** Each transaction that starts in the range, after its last event there. */
    default void transaction(TransactionStats transaction) {}

    default void finish() {}

    /** Whether something that is missing from the range is a failure rather than a note. */
    default boolean needsWholeRange() {
        return false;
    }
}
