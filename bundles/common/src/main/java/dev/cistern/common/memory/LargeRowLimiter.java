package dev.cistern.common.memory;

import dev.cistern.api.CisternException;
import java.util.concurrent.Semaphore;

/**
 * Limits the total size of the large rows that are being processed at one time to {@link HeapLimit#MAX_BYTES}, because
 * each row is copied several times. Capture threads share one such quota, and snapshots and sinks share another.
 *
 * <p>A thread reserves a row's size before it loads the row. It releases the reservation once the row is on disk, in a
 * target, or counted by the {@link MemoryBudget}. A thread holds at most one reservation, so waiting cannot deadlock.
 */
public final class LargeRowLimiter {
    /** Rows up to this size need no reservation, because even hundreds of stores can each hold one. */
    private static final int MAX_SMALL_BYTES = 256 << 10;

    private static final Semaphore CAPTURE = new Semaphore(HeapLimit.MAX_BYTES, true);
    private static final Semaphore BACKGROUND = new Semaphore(HeapLimit.MAX_BYTES, true);
    private static final ThreadLocal<Semaphore> QUOTA = ThreadLocal.withInitial(() -> CAPTURE);
    private static final ThreadLocal<Integer> RESERVED_BYTES = ThreadLocal.withInitial(() -> 0);

    private LargeRowLimiter() {}

    public static boolean isLarge(long bytes) {
        return bytes > MAX_SMALL_BYTES;
    }

    /**
     * Switches the calling thread to the quota for snapshots and sinks. Those threads wait for capture or for a target
     * while they hold a row, so they must not use up capture's quota.
     */
    public static void useBackgroundQuota() {
        QUOTA.set(BACKGROUND);
    }

    /** Releases the calling thread's previous reservation and, if the next row is large, blocks until it fits. */
    public static void reserve(long bytes) {
        release();
        if (isLarge(bytes)) {
            int share = (int) Math.min(bytes, HeapLimit.MAX_BYTES);
            try {
                QUOTA.get().acquire(share);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw CisternException.retry("The wait for memory was interrupted", "Try again")
                        .because(e);
            }
            RESERVED_BYTES.set(share);
        }
    }

    public static void release() {
        int share = RESERVED_BYTES.get();
        if (share > 0) {
            RESERVED_BYTES.set(0);
            QUOTA.get().release(share);
        }
    }
}
