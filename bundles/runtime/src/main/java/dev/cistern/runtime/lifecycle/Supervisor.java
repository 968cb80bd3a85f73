package dev.cistern.runtime.lifecycle;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.threads.Threads;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a capture or a delivery on a thread of its own. After a transient failure it starts a new attempt, with
 * exponential backoff and without limit. Any other failure ends the thread. Any thread may read the status.
 */
public final class Supervisor implements AutoCloseable {
    /** One connection's worth of work, which continues until it fails or is aborted. */
    public interface Attempt {
        /** Does the work, and calls {@code onRunning} once connected. After a normal return there is no retry. */
        void run(Runnable onRunning);

        /** Makes {@code run} end soon. Called from another thread. */
        void abort();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long FIRST_BACKOFF_MILLIS = 250;
    private static final long MAX_BACKOFF_MILLIS = 15_000;

    private final String name;
    private final Supplier<Attempt> attempts;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread;
    private volatile RunStatus status = RunStatus.STARTING;
    private volatile long stateSinceNanos = System.nanoTime();
    private volatile @Nullable Attempt current;

    /** Starts the thread. The name appears in the container's log, such as {@code Store shop}. */
    public Supervisor(String name, String threadName, Supplier<Attempt> attempts) {
        this.name = name;
        this.attempts = attempts;
        thread = new Thread(this::supervise, threadName);
        thread.start();
    }

    public RunStatus status() {
        return status;
    }

    /** Whether every attempt has met a transient failure for at least this long. */
    public boolean hasBeenRetryingFor(Duration time) {
        return status.state() == StoreState.RETRYING && System.nanoTime() - stateSinceNanos >= time.toNanos();
    }

    /** Whether the job has failed, has ended or is waiting for a retry. */
    public boolean isIdle() {
        StoreState state = status.state();
        return state != StoreState.RUNNING && state != StoreState.STARTING;
    }

    /** Aborts the current attempt, and waits until the thread has ended. */
    @Override
    public void close() {
        closing.countDown();
        Attempt attempt = current;
        if (attempt != null) {
            attempt.abort();
        }
        // The interrupt ends a wait for the disk, or a long append. Storage tolerates interrupts.
        thread.interrupt();
        Threads.joinUninterruptibly(thread);
    }

    private void supervise() {
        long backoffMillis = FIRST_BACKOFF_MILLIS;
        try {
            while (true) {
                long startNanos = System.nanoTime();
                attemptOnce();
                if (status.state() != StoreState.RETRYING) {
                    return;
                }
                if (System.nanoTime() - startNanos > TimeUnit.MILLISECONDS.toNanos(MAX_BACKOFF_MILLIS)) {
                    backoffMillis = FIRST_BACKOFF_MILLIS;
                }
                // The jitter keeps the stores of one server from reconnecting all at once.
                long jitterMillis = ThreadLocalRandom.current().nextLong(backoffMillis / 4);
                if (closing.await(backoffMillis - jitterMillis, TimeUnit.MILLISECONDS)) {
                    return;
                }
                backoffMillis = Math.min(2 * backoffMillis, MAX_BACKOFF_MILLIS);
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
                attempt.run(() -> changeStatus(RunStatus.RUNNING, null));
            }
            changeStatus(RunStatus.STOPPED, null);
        } catch (RuntimeException | Error e) {
            CisternException failure = CisternException.of(e);
            changeStatus(RunStatus.of(failure), failure.kind() == CisternException.Kind.TRANSIENT ? null : e);
        } finally {
            current = null;
            LargeRowLimiter.release();
        }
    }

    private void changeStatus(RunStatus next, @Nullable Throwable cause) {
        if (closing.getCount() == 0 || next.equals(status)) {
            return;
        }
        stateSinceNanos = next.state() == status.state() ? stateSinceNanos : System.nanoTime();
        status = next;
        if (next.error() == null) {
            LOG.info("{} is {}", name, next.state());
        } else {
            LOG.warn("{} is {}: {}", name, next.state(), next.error(), cause);
        }
    }
}
