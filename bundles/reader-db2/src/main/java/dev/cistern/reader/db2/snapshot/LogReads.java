package dev.cistern.reader.db2.snapshot;

import dev.cistern.support.snapshot.CaptureProgress;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Numbers the capture thread's reads of the log. Only that thread may call the library, so a snapshot finds the log's end through them. */
public final class LogReads {
    private final AtomicLong begun = new AtomicLong();
    private final CaptureProgress ended = new CaptureProgress();

    /** Returns the number of the read that is about to begin. */
    public long begin() {
        return begun.incrementAndGet();
    }

    /** Records that a read has reached the log's end, and that its commits have been handed to the store. */
    public void reachedEnd(long read) {
        ended.advanceTo(read);
    }

    /** Returns a condition that holds once the store has every commit that is logged now. */
    BooleanSupplier passesPresentEnd() {
        return ended.hasPassed(begun.get());
    }
}
