package dev.cistern.runtime.compare;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.snapshot.AlignedReader;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Continues a comparison, table by table, until it ends or meets a transient failure. It runs on the supervisor's
 * thread. Any thread may abort it or read the wait reason.
 */
final class ComparisonAttempt implements Supervisor.Attempt {
    /** Concurrent DDL can make a read fail in any way, and so can any write to a table without a key. */
    private static final int MAX_TRIES_PER_TABLE = 7;

    private static final long FIRST_BACKOFF_MILLIS = 50;

    private final ComparisonProgress progress;
    private final SinkTasks tasks;
    private final ComparedSink sink;
    private final Runnable saveProgress;
    private final InstantSource clock;
    private final NavigableMap<String, ListedTable> queue = new TreeMap<>();
    private final Set<TableId> listed = new HashSet<>();

    private volatile @Nullable AlignedReader source;
    private volatile @Nullable String waitReason;
    private volatile boolean aborted;
    private Instant nextSave = Instant.MIN;

    ComparisonAttempt(
            ComparisonProgress progress,
            SinkTasks tasks,
            ComparedSink sink,
            Runnable saveProgress,
            InstantSource clock) {
        this.progress = progress;
        this.tasks = tasks;
        this.sink = sink;
        this.saveProgress = saveProgress;
        this.clock = clock;
    }

    @Override
    public void run(Runnable onRunning) {
        LargeRowLimiter.useBackgroundQuota();
        try {
            queueTables(table -> !progress.isDone(table.toString()));
            onRunning.run();
            while (!queue.isEmpty()) {
                ListedTable table = queue.pollFirstEntry().getValue();
                boolean exists = compare(table);
                progress.endTable(table.id().toString());
                if (!exists) {
                    // The table may have been renamed.
                    queueTables(other -> true);
                }
                saveIfDue();
            }
            tasks.runAtEndOfLog(
                    source(), writer -> TableComparison.comparerOf(writer).end());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return;
        } catch (RuntimeException | OutOfMemoryError e) {
            progress.fail(String.valueOf(permanent(e).getMessage()));
        } finally {
            disconnect();
        }
        progress.end(false, clock.instant());
        save();
    }

    @Override
    public void abort() {
        aborted = true;
        Optional.ofNullable(source).ifPresent(AlignedReader::close);
    }

    @Nullable
    String waitReason() {
        return Optional.ofNullable(source).map(AlignedReader::waitReason).orElse(waitReason);
    }

    void setWaitReason(@Nullable String reason) {
        waitReason = reason;
    }

    void save() {
        nextSave = clock.instant().plusSeconds(1);
        saveProgress.run();
    }

    void saveIfDue() {
        if (clock.instant().isAfter(nextSave)) {
            save();
        }
    }

    private void queueTables(Predicate<TableId> due) {
        Predicate<TableId> wanted =
                sink.tablesMatching(progress.include).and(listed::add).and(due);
        source().tables().stream()
                .filter(table -> wanted.test(table.id()))
                .forEach(table -> queue.put(table.id().toString(), table));
        progress.expect(
                queue.size(),
                queue.values().stream()
                        .mapToLong(table -> Math.max(0, table.estimatedRows()))
                        .sum());
    }

    /** Returns false if the source no longer has the table. A table that keeps failing does not stop the others. */
    private boolean compare(ListedTable table) throws InterruptedException {
        for (int tries = 1; ; tries++) {
            try {
                return new TableComparison(this, progress, tasks, sink, source(), table).run();
            } catch (RuntimeException | OutOfMemoryError e) {
                CisternException failure = permanent(e);
                disconnect();
                LargeRowLimiter.release();
                if (tries == MAX_TRIES_PER_TABLE) {
                    progress.fail(String.valueOf(
                            failure.at("Cannot compare " + table.id()).getMessage()));
                    return true;
                }
                Thread.sleep(FIRST_BACKOFF_MILLIS << tries);
            }
        }
    }

    /** Returns a failure that belongs to the comparison's result, and throws any other for the supervisor. */
    private CisternException permanent(Throwable cause) {
        CisternException failure = CisternException.of(cause);
        if (aborted || failure.kind() == CisternException.Kind.TRANSIENT) {
            throw failure;
        }
        return failure;
    }

    private AlignedReader source() {
        AlignedReader current = Optional.ofNullable(source).orElseGet(sink::connectToSource);
        source = current;
        return current;
    }

    private void disconnect() {
        Optional.ofNullable(source).ifPresent(AlignedReader::close);
        source = null;
    }
}
