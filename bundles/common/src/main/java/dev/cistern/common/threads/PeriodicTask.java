package dev.cistern.common.threads;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a task on a thread of its own until it is closed. A run that fails is logged, and the next one takes place. */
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

    /** Lets a run finish, and waits for the thread to end, so that a stopped bundle leaves none behind. */
    @Override
    public void close() {
        executor.shutdown();
        Threads.join(requireNonNull(thread));
    }

    /** An executor cancels a task that throws, so even an {@link OutOfMemoryError} is caught here. */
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
