package dev.cistern.runtime.lifecycle;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Starts a recurring task in the background when it is due, and never runs it twice at once. Thread-safe. */
public final class BackgroundTask {
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile long dueNanos;

    public BackgroundTask(Duration firstDelay) {
        dueNanos = System.nanoTime() + firstDelay.toNanos();
    }

    /** Does nothing if the task is running or not due. The task returns the delay until its next run. */
    public void startIfDue(Executor workers, Supplier<Duration> task) {
        if (System.nanoTime() - dueNanos >= 0 && running.compareAndSet(false, true)) {
            workers.execute(() -> {
                try {
                    Duration pause = task.get();
                    dueNanos = System.nanoTime() + pause.toNanos();
                } finally {
                    running.set(false);
                }
            });
        }
    }
}
