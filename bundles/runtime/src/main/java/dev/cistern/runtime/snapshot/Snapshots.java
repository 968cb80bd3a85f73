package dev.cistern.runtime.snapshot;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.commit.CommitStage;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SnapshotPolicy.Auto;
import dev.cistern.runtime.state.StateMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The snapshots of one connection attempt. All of their progress is in the log's state, so the next attempt resumes
 * where this one ended. Any thread may request or cancel a snapshot, and read the status.
 */
public final class Snapshots implements AutoCloseable {
    private final LogAppender log;
    private final SnapshotTableSelector selector;
    private final Supplier<TableReader> readers;
    private final SnapshotPolicy policy;
    private final GapRepairs gaps;
    private final SnapshotPlan plan;
    private final ChunkThrottle throttle;
    private final SnapshotWorker worker;
    private final SnapshotChangeObserver observer;
    private volatile boolean started;

    public Snapshots(
            String store,
            String threadName,
            LogAppender log,
            SnapshotTableSelector selector,
            DeliveredRowSearch delivered,
            Supplier<SnapshotPolicy> policies,
            Supplier<TableReader> readers) {
        this.log = log;
        this.selector = selector;
        this.readers = readers;
        policy = policies.get();
        gaps = new GapRepairs(log);
        plan = new SnapshotPlan(log, gaps);
        throttle = new ChunkThrottle(policies, System::nanoTime);
        worker = new SnapshotWorker(store, threadName, log, plan, throttle, selector, delivered, readers);
        observer = new SnapshotChangeObserver(log, plan, gaps, selector, policies, this::wake);
    }

    /**
     * The status of the latest snapshot of a log that no capture is writing. Also empty if the log cannot be read,
     * which the store's own status reports.
     */
    public static Optional<SnapshotStatus> storedStatus(ChangeLog log, long visibleEnd) {
        try {
            return SnapshotStateCodecs.SUMMARY
                    .read(log, StateMap.SINGLE_KEY)
                    .map(summary -> summary.status(visibleEnd, 0, "The store is not running."));
        } catch (CisternException e) {
            return Optional.empty();
        }
    }

    public Optional<SnapshotStatus> status(long visibleEnd) {
        return plan.summary()
                .map(summary -> summary.status(visibleEnd, throttle.rowsPerSecond(), throttle.waitReason()));
    }

    /**
     * Requests the snapshots that the settings call for, as part of the attempt's first commit. Call it before the
     * reader starts. A log without a stored position is new.
     */
    public void prepare(Optional<Position> storedPosition, long firstOffset) {
        boolean isNewStore = storedPosition.isEmpty();
        gaps.forgetBefore(firstOffset);
        StateMap<FilterRules> rules = new StateMap<>(log, SnapshotStateCodecs.RULES);
        Optional<FilterRules> previousRules = rules.first().filter(last -> !last.equals(selector.tableRules()));
        rules.put(StateMap.SINGLE_KEY, selector.tableRules());
        // The filter now excludes this table. Restart its snapshot: resuming later would keep stale rows.
        if (plan.progress()
                .filter(current -> !selector.captures(current.table().id()))
                .isPresent()) {
            plan.restart();
        }
        if (isNewStore ? policy.atStart() : policy.auto() == Auto.ALWAYS && previousRules.isPresent()) {
            plan.requestAllExcept(isNewStore ? SnapshotPlan.NO_TABLES : previousRules.orElseThrow());
            plan.updateSummary();
        }
    }

    /** Lets the worker run. Call it once the reader has a position at which records can be appended. */
    public void start() {
        started = true;
        if (log.withLock(plan::isRunning)) {
            wake();
        }
    }

    /** The stage through which snapshots learn of the reader's changes, DDL and gaps. */
    public CommitStage commitStage() {
        return observer;
    }

    /** Requests a snapshot of the captured tables that match the globs. It lists the tables on the caller's thread. */
    public void request(String include) {
        Predicate<TableId> wanted = selector.matcherOf(FilterRules.ofTables(include, null));
        List<ListedTable> captured;
        try (TableReader reader = readers.get()) {
            captured = listTables(reader);
        }
        List<ListedTable> tables = selector.captured(captured, wanted);
        if (tables.isEmpty()) {
            throw CisternException.invalid(
                    include.isBlank()
                            ? "The store captures no table"
                            : "No table that the store captures matches " + include,
                    "cdc:check lists its tables; to add one, change the store's include");
        }
        queue(tables, () -> {
            if (tables.size() == captured.size()) {
                gaps.recordSnapshotRequest(null);
            }
        });
    }

    /** Requests a snapshot of the wanted tables that the source has, and returns them. It lists them on the caller's thread. */
    public List<TableId> requestAny(Predicate<TableId> wanted) {
        List<ListedTable> tables;
        try (TableReader reader = readers.get()) {
            tables = selector.captured(reader.tables(), wanted);
        }
        if (!tables.isEmpty()) {
            request(tables);
        }
        return tables.stream().map(ListedTable::id).toList();
    }

    /** Requests a snapshot of all tables, which the worker lists. It covers every gap so far, and needs the writer's lock. */
    public void requestAll() {
        plan.change(records -> plan.restartWithAllTables());
    }

    /** Requests a snapshot of tables that were just listed. */
    public void request(List<ListedTable> tables) {
        queue(tables, () -> {});
    }

    /** Requests a snapshot of one table, as part of the reader's transaction that is being appended. */
    public void requestWithinTransaction(TableId table) {
        plan.queue(table);
        plan.updateSummary();
        wake();
    }

    /** Lists the source's tables that these snapshots may read, on the caller's thread. */
    public List<ListedTable> listTables(TableReader reader) {
        return selector.captured(reader.tables(), table -> true);
    }

    /** Whether a table is queued or being read, or may be once the tables have been listed. It needs the writer's lock. */
    public boolean covers(TableId table) {
        return plan.contains(table)
                || plan.unlistedRequest()
                        .filter(skipped -> !selector.matcherOf(skipped).test(table))
                        .isPresent();
    }

    /** Whether the latest snapshot of a table has failed. It needs the writer's lock. */
    public boolean hasFailed(TableId table) {
        return plan.hasFailed(table);
    }

    /**
     * Reports that a table has changed without a record. A table that has not begun is read again, because one without a
     * key is read before its {@code snapshot-begin}. It needs the writer's lock.
     */
    public void changedUnlogged(TableId table) {
        if (plan.concurrentChanges().isOf(table) && !plan.isInProgress(table)) {
            plan.concurrentChanges().markChanged();
        }
    }

    /** Cancels the running snapshot, or clears the failures of a snapshot that has ended. */
    public void cancel() {
        log.runWithLock(() -> {
            if (!plan.isRunning() && !plan.hasFailures()) {
                throw CisternException.conflict(
                        "No snapshot is running", "The store's status shows how the last one ended");
            }
            plan.change(plan::cancel);
        });
    }

    @Override
    public void close() {
        worker.close();
    }

    private void queue(List<ListedTable> tables, Runnable inSameTransaction) {
        try {
            log.runWithLock(() -> {
                plan.change(records -> {
                    if (!plan.isRunning()) {
                        plan.clearFailures();
                    }
                    tables.forEach(plan::queue);
                    inSameTransaction.run();
                });
                log.sync();
            });
        } finally {
            // A sink that is stopped is interrupted while it waits for the sync, and its request stands nevertheless.
            wake();
        }
    }

    private void wake() {
        if (started) {
            worker.wake();
        }
    }
}
