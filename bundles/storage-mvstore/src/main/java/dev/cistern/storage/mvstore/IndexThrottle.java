package dev.cistern.storage.mvstore;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps indexing from slowing capture. While the logs grow quickly, indexing gets a small share of the machine's
 * processors, and otherwise one whole processor. Only the indexing thread uses it.
 */
final class IndexThrottle {
    private static final double SHARE_OF_PROCESSORS = 0.02;
    private static final long BUSY_RECORDS_PER_SECOND = 20_000;
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final LongSupplier nanoClock;
    private final LongSupplier storedRecords;
    private final double shareOfTime;
    private long sampleNanos;
    private long sampleRecords;
    private long resumeNanos;
    private boolean busy;

    IndexThrottle(LongSupplier nanoClock, LongSupplier storedRecords, int processors) {
        this.nanoClock = nanoClock;
        this.storedRecords = storedRecords;
        shareOfTime = Math.min(1, SHARE_OF_PROCESSORS * processors);
        sampleNanos = nanoClock.getAsLong();
        resumeNanos = sampleNanos;
    }

    /** Repeats a step until it returns false, or until it must pause. Call it again a moment later. */
    void run(BooleanSupplier step) {
        boolean more = true;
        while (more && (!isBusy() || nanoClock.getAsLong() - resumeNanos >= 0)) {
            long startNanos = nanoClock.getAsLong();
            more = step.getAsBoolean();
            resumeNanos = startNanos + (long) ((double) (nanoClock.getAsLong() - startNanos) / shareOfTime);
        }
    }

    private boolean isBusy() {
        long elapsedNanos = nanoClock.getAsLong() - sampleNanos;
        if (elapsedNanos >= SAMPLE_NANOS) {
            long records = storedRecords.getAsLong();
            busy = (records - sampleRecords) * 1e9 / elapsedNanos > BUSY_RECORDS_PER_SECOND;
            sampleRecords = records;
            sampleNanos += elapsedNanos;
        }
        return busy;
    }
}
