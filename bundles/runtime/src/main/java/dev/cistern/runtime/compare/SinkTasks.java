package dev.cistern.runtime.compare;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.runtime.snapshot.AlignedReader;
import dev.cistern.runtime.snapshot.AlignedScan.Pending;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hands work from a comparison's thread to the sink's thread, which does it when the target has exactly the records
 * before a given offset. It holds one task at a time. Thread-safe.
 */
public final class SinkTasks {
    private record Task<T>(long offset, Function<SinkWriter, T> work, CompletableFuture<T> result) {
        boolean run(SinkWriter writer, Runnable commit) {
            try {
                T value = work.apply(writer);
                commit.run();
                result.complete(value);
                return true;
            } catch (RuntimeException | OutOfMemoryError e) {
                result.completeExceptionally(e);
                return false;
            }
        }
    }

    private final AtomicReference<@Nullable Task<?>> next = new AtomicReference<>();
    private volatile boolean expected;

    /** Whether a comparison is unfinished, so that the sink should look for tasks often. */
    public boolean areExpected() {
        return expected;
    }

    /** Whether a task waits for this offset. A task whose offset the sink has skipped fails transiently. */
    public boolean isDueAt(long offset) {
        Task<?> task = next.get();
        if (task != null && task.offset < offset && next.compareAndSet(task, null)) {
            task.result.completeExceptionally(
                    CisternException.retry("The sink has skipped records", "Cistern keeps trying"));
        }
        return task != null && task.offset == offset;
    }

    /**
     * Runs the task that is due. Returns false if it has failed, which makes the writer unusable.
     *
     * @param commit commits what has been written, together with this offset
     */
    public boolean runAt(long offset, SinkWriter writer, Runnable commit) {
        commit.run();
        Task<?> task = next.get();
        return task == null || task.offset != offset || !next.compareAndSet(task, null) || task.run(writer, commit);
    }

    void setExpected(boolean isExpected) {
        expected = isExpected;
    }

    /** Runs work on the sink's thread, once the target has everything that the log has now. */
    void runAtEndOfLog(AlignedReader source, Consumer<SinkWriter> work) throws InterruptedException {
        source.atNextOffset(offset -> submit(offset, writer -> {
                    work.accept(writer);
                    return writer;
                }))
                .await();
    }

    /** Call it while the log cannot grow beyond the offset, so that the sink cannot have passed it. */
    <T> Pending<T> submit(long offset, Function<SinkWriter, T> work) {
        Task<T> task = new Task<>(offset, work, new CompletableFuture<>());
        next.set(task);
        return () -> {
            try {
                return task.result.get();
            } catch (ExecutionException e) {
                throw CisternException.of(requireNonNull(e.getCause()));
            } finally {
                next.compareAndSet(task, null);
            }
        };
    }
}
