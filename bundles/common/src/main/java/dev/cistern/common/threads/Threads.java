package dev.cistern.common.threads;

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
}
