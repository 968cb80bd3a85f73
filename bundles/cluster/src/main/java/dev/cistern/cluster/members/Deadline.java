package dev.cistern.cluster.members;

import dev.cistern.api.CisternException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** A point in time up to which a request waits for the cluster. */
public record Deadline(long nanos) {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    public static Deadline after(Duration timeout) {
        return new Deadline(System.nanoTime() + timeout.toNanos());
    }

    public static CisternException interrupted() {
        return CisternException.retry("The wait for the cluster was interrupted", "Try again");
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    /** Pauses before another try. Returns false if there is no time for one. */
    public boolean pause() {
        LockSupport.parkNanos(POLL_NANOS);
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
        return !hasPassed();
    }

    /** Returns false if the work has failed, or has not ended in time. */
    public boolean await(Future<?> work) {
        try {
            work.get(nanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        }
    }
}
