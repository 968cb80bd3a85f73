package dev.cistern.support.capture;

import dev.cistern.api.CisternException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Paces a reader that polls. Aborting it ends any pause at once. */
public final class PollTimer {
    private final CountDownLatch aborted = new CountDownLatch(1);

    /** Waits, and throws if the attempt is to end. */
    public void pause(Duration time) {
        try {
            if (!aborted.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw stopped();
    }

    /** Throws if the attempt is to end. */
    public void check() {
        if (aborted.getCount() == 0) {
            throw stopped();
        }
    }

    public void abort() {
        aborted.countDown();
    }

    /** The failure with which an aborted attempt ends. */
    public static CisternException stopped() {
        return CisternException.retry("Capture was stopped", "Start the store");
    }
}
