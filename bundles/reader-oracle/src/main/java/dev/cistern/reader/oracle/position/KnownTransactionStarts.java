package dev.cistern.reader.oracle.position;

import dev.cistern.api.reader.ReaderState;
import dev.cistern.reader.oracle.connection.mining.RedoRow;

/**
 * Detects transactions that began before the first log that was read. This is enabled only for a store that started in
 * the past, where the transactions open at the start are unknown.
 *
 * <p>Only one transaction holds an undo slot at a time. So once a start, a commit or a rollback has been read for a
 * slot, every later transaction in that slot was read from its start. The slots are kept in the reader's state.
 */
public final class KnownTransactionStarts {
    private static final String ENABLED_KEY = "beginnings";
    private static final String SLOT_KEY_PREFIX = "slot:";
    private static final byte[] PRESENT = {1};

    private final ReaderState state;
    private final boolean enabled;

    public KnownTransactionStarts(ReaderState state) {
        this.state = state;
        enabled = state.get(ENABLED_KEY).isPresent();
    }

    public static void enable(ReaderState state) {
        state.put(ENABLED_KEY, PRESENT);
    }

    /**
     * Records a start, a commit or a rollback. Returns whether the slot had an earlier such row, which for a commit
     * means that the transaction was read from its start. Always returns true if detection is not enabled.
     */
    public boolean recordBoundary(RedoRow row) {
        if (!enabled) {
            return true;
        }
        boolean known = state.get(SLOT_KEY_PREFIX + row.slot()).isPresent();
        state.put(SLOT_KEY_PREFIX + row.slot(), PRESENT);
        return known;
    }
}
