package dev.cistern.transactions;

import org.jspecify.annotations.Nullable;

/**
 * A run of consecutive {@link BufferEntry entries} of one transaction. The ranges of sequence numbers and
 * subtransactions stay in memory when the bytes are spilled, so a partial rollback can skip or drop most chunks without
 * reading them. After entries are removed, the ranges may be wider than the remaining entries.
 */
final class BufferChunk {
    /** The entries' bytes; null while the chunk is spilled. */
    byte @Nullable [] data;

    /** The location of the bytes in the spill file; null while the chunk is in memory. */
    SpillFile.@Nullable Slot slot;

    int size;
    int count;
    long firstSequence = Long.MAX_VALUE;
    long lastSequence = Long.MIN_VALUE;
    long minSubtransaction = Long.MAX_VALUE;
    long maxSubtransaction = Long.MIN_VALUE;

    /** Updates the size and the ranges for an entry that was just written at the end of the chunk. */
    void include(BufferEntry entry) {
        size += entry.length();
        count++;
        firstSequence = Math.min(firstSequence, entry.sequence());
        lastSequence = entry.sequence();
        minSubtransaction = Math.min(minSubtransaction, entry.subtransaction());
        maxSubtransaction = Math.max(maxSubtransaction, entry.subtransaction());
    }
}
