package dev.cistern.common.memory;

import dev.cistern.api.CisternException;
import java.util.concurrent.Semaphore;

/**
 * Limits the large rows that are being worked on at one time to {@link HeapLimit#MAX_BYTES} in all, since each is copied
 * several times. A thread reserves a row's size before it loads the row, and releases it once the row is on disk, in a
 * target, or counted by the {@link MemoryBudget}. A thread has one reservation at most, so waiting cannot deadlock.
 */
public final class LargeRowLimiter {
    /** Hundreds of stores can each hold a row of this size without a reservation. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final Semaphore CAPTURE = new Semaphore(HeapLimit.MAX_BYTES, true);
    private static final Semaphore BACKGROUND = new Semaphore(HeapLimit.MAX_BYTES, true);
    private static final ThreadLocal<Semaphore> QUOTA = ThreadLocal.withInitial(() -> CAPTURE);
    private static final ThreadLocal<Integer> RESERVED = ThreadLocal.withInitial(() -> 0);

    private LargeRowLimiter() {}

    public static boolean isLarge(long bytes) {
        return bytes > SMALL_BYTES;
    }

    /** For the thread of a snapshot or a sink. It waits for others while it holds a row, so it must not use capture's quota. */
    public static void useBackgroundQuota() {
        QUOTA.set(BACKGROUND);
    }

    /** Ends the thread's reservation, and waits for room if the next row is large. */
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
            RESERVED.set(share);
        }
    }

    public static void release() {
        int share = RESERVED.get();
        if (share > 0) {
            RESERVED.set(0);
            QUOTA.get().release(share);
        }
    }
}
