package dev.cistern.api.threads;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Helps a bundle to leave no thread behind when it stops. */
public final class Threads {
    private Threads() {}

    /** Waits for a thread to end, even if the caller is interrupted. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs a task, which must not throw, on a new thread after each pause. */
    public static Periodic every(Duration pause, String threadName, Runnable task) {
        return new Periodic(pause, threadName, task);
    }

    /** A task that repeats until it is closed. */
    public static final class Periodic implements AutoCloseable {
        private final CountDownLatch closing = new CountDownLatch(1);
        private final Thread thread;

        private Periodic(Duration pause, String threadName, Runnable task) {
            thread = new Thread(() -> repeat(pause, task), threadName);
            thread.start();
        }

        /** Lets a run finish, and waits for the thread. */
        @Override
        public void close() {
            closing.countDown();
            join(thread);
        }

        private void repeat(Duration pause, Runnable task) {
            try {
                while (!closing.await(pause.toNanos(), TimeUnit.NANOSECONDS)) {
                    task.run();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
