package dev.cistern.transactions;

import org.jspecify.annotations.Nullable;

/**
 * Consecutive entries of one transaction. What it knows of them stays in memory when the bytes are spilled, so most
 * chunks need not be read to undo something. The bounds may be wider than the truth after a removal.
 */
final class BufferChunk {
    /** Null while spilled. */
    byte @Nullable [] data;

    /** Where a true copy of the bytes lies on disk, if one does. */
    SpillFile.@Nullable Slot slot;

    int size;
    int count;
    long firstSequence = Long.MAX_VALUE;
    long lastSequence = Long.MIN_VALUE;
    long minSubtransaction = Long.MAX_VALUE;
    long maxSubtransaction = Long.MIN_VALUE;

    /** Counts an entry that was just written at the end. */
    void include(BufferEntry entry) {
        size += entry.length();
        count++;
        firstSequence = Math.min(firstSequence, entry.sequence());
        lastSequence = entry.sequence();
        minSubtransaction = Math.min(minSubtransaction, entry.subtransaction());
        maxSubtransaction = Math.max(maxSubtransaction, entry.subtransaction());
    }
}
