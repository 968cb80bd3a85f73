package dev.cistern.common.memory;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The total memory that the buffers of all stores and sinks may use. Each buffer reports its size to an
 * {@link Account}, and spills, flushes or waits while the account is over budget. A buffer never waits for another
 * buffer's memory, so the budget cannot cause a deadlock. Thread-safe.
 */
public final class MemoryBudget {
    public static final MemoryBudget SHARED = new MemoryBudget(HeapShare.BUFFERS.bytes());

    private static final int GUARANTEED_SHARE_DIVISOR = 1024;
    private static final int BYTES_PER_CACHED_TABLE = 2048;
    private static final int MIN_CACHED_TABLES = 64;

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicInteger openAccounts = new AtomicInteger();

    public MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Opens an account for a buffer whose owner waits, or uses smaller batches, when the whole budget is in use. */
    public Account openAccount() {
        return new Account(limitBytes);
    }

    /**
     * Opens an account for a buffer that can be spilled to disk or dropped. Such an account is over budget once half of
     * the budget is in use, which leaves room for the buffers that cannot spill.
     */
    public Account openSpillableAccount() {
        return new Account(limitBytes / 2);
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /**
     * Returns how many tables one cache of definitions or decoders may hold. The limit falls as accounts are opened.
     */
    public int maxCachedTables() {
        return (int) Math.max(MIN_CACHED_TABLES, limitBytes / BYTES_PER_CACHED_TABLE / Math.max(1, openAccounts.get()));
    }

    /** The memory use of one buffer. Not thread-safe: the buffer's owner must serialise its calls. */
    public final class Account implements AutoCloseable {
        private final long thresholdBytes;
        private long ownBytes;
        private boolean closed;

        private Account(long thresholdBytes) {
            this.thresholdBytes = thresholdBytes;
            openAccounts.incrementAndGet();
        }

        /** Adds to the buffer's size; a negative number releases memory. Has no effect once the account is closed. */
        public void add(long bytes) {
            if (!closed) {
                ownBytes += bytes;
                usedBytes.addAndGet(bytes);
            }
        }

        /**
         * Returns whether the buffer must shrink. Every buffer may keep a small share, so that memory held by an idle
         * owner cannot stall the others.
         */
        public boolean isOverBudget() {
            return ownBytes > limitBytes / GUARANTEED_SHARE_DIVISOR && usedBytes.get() > thresholdBytes;
        }

        @Override
        public void close() {
            if (!closed) {
                add(-ownBytes);
                closed = true;
                openAccounts.decrementAndGet();
            }
        }
    }
}
