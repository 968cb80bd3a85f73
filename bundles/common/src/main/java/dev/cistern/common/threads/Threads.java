package dev.cistern.common.threads;

/** Helps a bundle to wait for its threads when it stops. */
public final class Threads {
    private Threads() {}

    /** Waits for a thread to end. An interrupt does not end the wait, but the interrupt status is preserved. */
    public static void joinUninterruptibly(Thread thread) {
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
}
