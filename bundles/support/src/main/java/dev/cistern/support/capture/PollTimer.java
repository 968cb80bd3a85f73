package dev.cistern.support.capture;

import dev.cistern.api.CisternException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Provides the pauses of a reader that polls its source. Any thread may abort the timer, which ends the current pause
 * and fails all later ones.
 */
public final class PollTimer {
    private final CountDownLatch aborted = new CountDownLatch(1);

    /** Sleeps for the duration. Throws if the timer is aborted or the thread is interrupted. */
    public void pause(Duration duration) {
        try {
            if (!aborted.await(duration.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw abortedException();
    }

    public void throwIfAborted() {
        if (aborted.getCount() == 0) {
            throw abortedException();
        }
    }

    public void abort() {
        aborted.countDown();
    }

    /** The exception that ends a connection attempt after an abort or an interrupt. */
    public static CisternException abortedException() {
        return CisternException.retry("Capture was stopped", "Start the store");
    }
}
