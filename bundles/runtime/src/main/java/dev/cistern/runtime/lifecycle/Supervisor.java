package dev.cistern.runtime.lifecycle;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.threads.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs attempts on a thread of its own. After a fault that may pass it backs off and tries again, without end. */
public final class Supervisor implements AutoCloseable {
    /** One try at a job that goes on until it fails. */
    public interface Attempt {
        /** Calls {@code running} once it is under way. Returning means that the job is done for good. */
        void run(Runnable running);

        /** Makes {@code run} end soon. Called from another thread. */
        void abort();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    private final String name;
    private final Supplier<Attempt> attempts;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread;
    private volatile RunStatus condition = RunStatus.STARTING;
    private volatile @Nullable Attempt current;

    /** The name is for the container's log, such as {@code Store shop}. */
    public Supervisor(String name, String threadName, Supplier<Attempt> attempts) {
        this.name = name;
        this.attempts = attempts;
        thread = new Thread(this::supervise, threadName);
        thread.start();
    }

    public RunStatus condition() {
        return condition;
    }

    /** Whether it has failed, ended or is backing off. */
    public boolean isIdle() {
        StoreState state = condition.state();
        return state != StoreState.RUNNING && state != StoreState.STARTING;
    }

    /** Ends the attempt, and waits until its thread is gone. */
    @Override
    public void close() {
        closing.countDown();
        Attempt attempt = current;
        if (attempt != null) {
            attempt.abort();
        }
        // Ends a wait for the disk, or a long append. Storage is not harmed by it.
        thread.interrupt();
        Threads.join(thread);
    }

    private void supervise() {
        long pauseMillis = FIRST_PAUSE_MILLIS;
        try {
            while (true) {
                long began = System.nanoTime();
                attemptOnce();
                if (condition.state() != StoreState.RETRYING) {
                    return;
                }
                if (System.nanoTime() - began > TimeUnit.MILLISECONDS.toNanos(LONGEST_PAUSE_MILLIS)) {
                    pauseMillis = FIRST_PAUSE_MILLIS;
                }
                // The jitter keeps the stores of one server from returning all at once.
                long jitter = ThreadLocalRandom.current().nextLong(pauseMillis / 4);
                if (closing.await(pauseMillis - jitter, TimeUnit.MILLISECONDS)) {
                    return;
                }
                pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void attemptOnce() {
        try {
            Attempt attempt = attempts.get();
            current = attempt;
            if (closing.getCount() > 0) {
                attempt.run(() -> enter(RunStatus.RUNNING, null));
            }
            enter(RunStatus.STOPPED, null);
        } catch (RuntimeException | Error e) {
            CisternException fault = CisternException.of(e);
            enter(RunStatus.of(fault), fault.kind() == CisternException.Kind.TRANSIENT ? null : e);
        } finally {
            current = null;
            LargeRowLimiter.release();
        }
    }

    private void enter(RunStatus next, @Nullable Throwable cause) {
        if (closing.getCount() == 0 || next.equals(condition)) {
            return;
        }
        condition = next;
        if (next.error() == null) {
            LOG.info("{} is {}", name, next.state());
        } else {
            LOG.warn("{} is {}: {}", name, next.state(), next.error(), cause);
        }
    }
}
