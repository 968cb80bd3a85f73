package dev.cistern.reader.oracle.position;

import dev.cistern.api.reader.ReaderState;
import dev.cistern.reader.oracle.connection.mining.RedoRow;

/**
 * For a store that started in the past: which transactions are known to have begun in the logs that it read. That holds
 * for any whose slot has seen a start or an end since, as only one transaction holds a slot at a time.
 */
public final class KnownTransactionStarts {
    private static final String WATCHING = "beginnings";
    private static final String PREFIX = "slot:";
    private static final byte[] PRESENT = {1};

    private final ReaderState state;
    private final boolean watching;

    public KnownTransactionStarts(ReaderState state) {
        this.state = state;
        watching = state.get(WATCHING).isPresent();
    }

    public static void watch(ReaderState state) {
        state.put(WATCHING, PRESENT);
    }

    /** Notes a start, a commit or a rollback, and says whether its transaction was read from its beginning. */
    public boolean note(RedoRow row) {
        if (!watching) {
            return true;
        }
        boolean known = state.get(PREFIX + row.slot()).isPresent();
        state.put(PREFIX + row.slot(), PRESENT);
        return known;
    }
}
