package dev.cistern.client;

import java.time.Duration;

/** When a wait ends. */
final class Deadline {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final long began = System.nanoTime();
    private final long nanos;

    Deadline(Duration patience) {
        nanos = (patience.compareTo(LONGEST) > 0 ? LONGEST : patience).toNanos();
    }

    static Deadline never() {
        return new Deadline(LONGEST);
    }

    long nanosLeft() {
        return Math.max(0, nanos - (System.nanoTime() - began));
    }
}
