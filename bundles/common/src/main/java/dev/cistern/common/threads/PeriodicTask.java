package dev.cistern.common.threads;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a task repeatedly on its own thread, with a fixed delay, until it is closed. A failed run does not end the
 * schedule. Its failure is logged, unless the previous run failed in the same way.
 */
public final class PeriodicTask implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTask.class);

    private final ScheduledThreadPoolExecutor executor;
    private volatile @Nullable Thread thread;
    private String lastFailure = "";

    @SuppressWarnings("FutureReturnValueIgnored") // The future never holds a failure, because run() catches them all.
    public PeriodicTask(String threadName, Duration delay, Runnable task) {
        executor = new ScheduledThreadPoolExecutor(1, worker -> thread = new Thread(worker, threadName));
        executor.scheduleWithFixedDelay(() -> run(task), delay.toNanos(), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /**
     * Lets the current run finish and waits for the thread to end, so that a stopped bundle leaves no thread behind.
     */
    @Override
    public void close() {
        executor.shutdown();
        Threads.joinUninterruptibly(requireNonNull(thread));
    }

    /** Catches even an {@link OutOfMemoryError}, because the executor would cancel a task that throws. */
    private void run(Runnable task) {
        try {
            task.run();
            lastFailure = "";
        } catch (RuntimeException | Error e) {
            if (!e.toString().equals(lastFailure)) {
                LOG.warn("A run of {} failed", Thread.currentThread().getName(), e);
            }
            lastFailure = e.toString();
        }
    }
}
