package dev.cistern.support.snapshot;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** How far a reader has passed its source's log, as a number that only grows, such as an SCN. The capture thread moves it, and snapshots wait for it. */
public final class CaptureProgress {
    private final AtomicLong passed = new AtomicLong();

    /** Records that every commit before a number has been handed to the store. */
    public void advanceTo(long next) {
        passed.accumulateAndGet(next, Math::max);
    }

    public long passed() {
        return passed.get();
    }

    /** Returns a condition that holds once every commit up to and including a number has been handed over. */
    public BooleanSupplier hasPassed(long number) {
        return () -> passed() > number;
    }
}
