package dev.cistern.cluster.raft;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a proposal that was held up, by a partition or in a frozen member. Its client has probably gone on through another
 * member, and it would undo what the client did there. A proposal carries the commit index that its member knew when the request
 * came, and the leader refuses it if the group had passed that index some time ago. No clocks are compared. Thread-safe.
 */
final class LateProposals {
    static final Duration MAX_DELAY = Duration.ofSeconds(2);
    static final Duration MAX_SAMPLE_INTERVAL = Duration.ofSeconds(1);

    private record Sample(long nanos, long commitIndex) {}

    private final LongSupplier nanoClock;
    private final Deque<Sample> recent = new ArrayDeque<>();
    private long outdatedBefore = -1;

    /** The last sample before this process was frozen, with the time until which its requests may be that old. */
    private @Nullable Sample beforeFreeze;

    LateProposals(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Call it several times a second. */
    synchronized void sample(long commitIndex) {
        long now = nanoClock.getAsLong();
        noteFreeze(now);
        recent.add(new Sample(now, commitIndex));
        while (now - recent.getFirst().nanos >= MAX_DELAY.toNanos()) {
            outdatedBefore = recent.removeFirst().commitIndex;
        }
    }

    /** The index that a request that is being handled now is based on. */
    synchronized long baseOf(long commitIndex) {
        long now = nanoClock.getAsLong();
        noteFreeze(now);
        return beforeFreeze != null && now - beforeFreeze.nanos < 0 ? beforeFreeze.commitIndex : commitIndex;
    }

    synchronized boolean isLate(long base) {
        return base < outdatedBefore;
    }

    private void noteFreeze(long now) {
        Sample last = recent.peekLast();
        if (last != null && now - last.nanos > MAX_SAMPLE_INTERVAL.toNanos()) {
            beforeFreeze = new Sample(now + MAX_SAMPLE_INTERVAL.toNanos(), last.commitIndex);
        }
    }
}
