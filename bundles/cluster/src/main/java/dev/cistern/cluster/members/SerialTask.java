package dev.cistern.cluster.members;

import dev.cistern.api.CisternException;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs recurring work on a shared pool, never twice at once. It logs a failure unless the previous run had the same. Thread-safe. */
public final class SerialTask implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SerialTask.class);

    private final String label;
    private final Executor workers;
    private boolean busy;
    private boolean closed;
    private @Nullable Thread thread;
    private volatile @Nullable String failure;

    public SerialTask(String label, Executor workers) {
        this.label = label;
        this.workers = workers;
    }

    /** Returns false if the previous run has not ended, or the task is closed. */
    public synchronized boolean startIfIdle(Runnable work) {
        if (busy || closed) {
            return false;
        }
        workers.execute(() -> run(work));
        busy = true;
        return true;
    }

    public String label() {
        return label;
    }

    public synchronized void interrupt() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Interrupts the current run, and waits for it to end. */
    @Override
    public synchronized void close() {
        closed = true;
        interrupt();
        boolean interrupted = false;
        while (busy) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(Runnable work) {
        try {
            if (begin()) {
                work.run();
            }
            failure = null;
        } catch (RuntimeException | Error e) {
            CisternException known = CisternException.of(e);
            if (!Thread.currentThread().isInterrupted() && !Objects.equals(failure, known.getMessage())) {
                LOG.warn(
                        "{}: {}",
                        label,
                        known.getMessage(),
                        known.kind() == CisternException.Kind.TRANSIENT ? null : e);
                failure = known.getMessage();
            }
        } finally {
            end();
        }
    }

    private synchronized boolean begin() {
        thread = Thread.currentThread();
        return !closed;
    }

    private synchronized void end() {
        thread = null;
        busy = false;
        notifyAll();
    }
}
