package dev.cistern.common.memory;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes that the buffers of all stores and sinks may hold together. Each buffer reports its size to an account, and
 * spills, flushes or waits when the account is over. No buffer waits for another's memory, so none can deadlock.
 * Thread-safe.
 */
public final class MemoryBudget {
    public static final MemoryBudget SHARED = new MemoryBudget(HeapShare.BUFFERS.bytes());

    private static final int ALWAYS_ALLOWED_SHARE = 1024;
    private static final int BYTES_PER_CACHED_TABLE = 2048;
    private static final int MIN_CACHED_TABLES = 64;

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicInteger accounts = new AtomicInteger();

    public MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** For a buffer whose owner must wait or work in smaller batches when memory is short. */
    public Account open() {
        return new Account(limitBytes);
    }

    /** For a buffer that can go to disk or be dropped. It gives way at half of the budget, which leaves room for the others. */
    public Account openSpillable() {
        return new Account(limitBytes / 2);
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /** How many tables one cache of definitions or decoders may hold. It falls as stores and sinks are added. */
    public int cachedTables() {
        return (int) Math.max(MIN_CACHED_TABLES, limitBytes / BYTES_PER_CACHED_TABLE / Math.max(1, accounts.get()));
    }

    /** The bytes of one buffer. Its owner guards it against concurrent use. */
    public final class Account implements AutoCloseable {
        private final long thresholdBytes;
        private long ownBytes;
        private boolean closed;

        private Account(long thresholdBytes) {
            this.thresholdBytes = thresholdBytes;
            accounts.incrementAndGet();
        }

        /** A negative number gives bytes back. */
        public void add(long bytes) {
            if (!closed) {
                ownBytes += bytes;
                usedBytes.addAndGet(bytes);
            }
        }

        /** Whether the buffer must shrink. Each may keep a small share, so that an idle owner's memory stops no other. */
        public boolean isOver() {
            return ownBytes > limitBytes / ALWAYS_ALLOWED_SHARE && usedBytes.get() > thresholdBytes;
        }

        @Override
        public void close() {
            if (!closed) {
                add(-ownBytes);
                closed = true;
                accounts.decrementAndGet();
            }
        }
    }
}
