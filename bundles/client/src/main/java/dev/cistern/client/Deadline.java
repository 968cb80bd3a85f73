package dev.cistern.client;

import java.time.Duration;

/** The end of a timeout, on the monotonic clock. */
final class Deadline {
    /** Longer timeouts are capped, because they could overflow a count of nanoseconds. */
    private static final Duration MAX_TIMEOUT = Duration.ofDays(36_500);

    private final long startNanos = System.nanoTime();
    private final long timeoutNanos;

    Deadline(Duration timeout) {
        timeoutNanos = (timeout.compareTo(MAX_TIMEOUT) > 0 ? MAX_TIMEOUT : timeout).toNanos();
    }

    static Deadline never() {
        return new Deadline(MAX_TIMEOUT);
    }

    long nanosLeft() {
        return Math.max(0, timeoutNanos - (System.nanoTime() - startNanos));
    }
}
