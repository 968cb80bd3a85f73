package dev.cistern.transactions;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that the open transactions of all stores may take together. Thread-safe. */
final class MemoryBudget {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    void add(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    long usedBytes() {
        return usedBytes.get();
    }

    /**
     * Whether a manager that holds this much must spill. Each can spill only its own chunks, so it may always keep a
     * small share: else one idle store's large transaction would send the others' smallest to disk.
     */
    boolean mustSpill(long ownBytes) {
        return usedBytes.get() > limitBytes && ownBytes > limitBytes / 64;
    }

    /** Small enough that the chunks in use at one time are a small part of the budget. */
    int chunkBytes() {
        return Integer.highestOneBit((int) Math.max(64, Math.min(64 << 10, limitBytes / 16)));
    }
}
