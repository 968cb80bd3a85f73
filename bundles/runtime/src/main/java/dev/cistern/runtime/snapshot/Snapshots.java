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
            LogAppender log,
            SnapshotTableSelector selector,
            Supplier<SnapshotPolicy> policies,
            Supplier<TableReader> readers) {
        this.log = log;
        this.selector = selector;
        this.readers = readers;
        policy = policies.get();
        gaps = new GapRepairs(log);
        plan = new SnapshotPlan(log, gaps);
        throttle = new ChunkThrottle(policies, System::nanoTime);
        worker = new SnapshotWorker(store, log, plan, throttle, selector, readers);
        observer = new SnapshotChangeObserver(log, plan, gaps, selector, policy.auto(), this::wake);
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
        if (isNewStore ? policy.atStart() : policy.auto() && previousRules.isPresent()) {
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
            captured = selector.captured(reader.tables(), table -> true);
        }
        List<ListedTable> tables = selector.captured(captured, wanted);
        if (tables.isEmpty()) {
            throw CisternException.invalid(
                    include.isBlank()
                            ? "The store captures no table"
                            : "No table that the store captures matches " + include,
                    "cdc:check lists its tables; to add one, change the store's include");
        }
        log.runWithLock(() -> {
            plan.change(records -> {
                if (!plan.isRunning()) {
                    plan.clearFailures();
                }
                tables.forEach(plan::queue);
                if (tables.size() == captured.size()) {
                    gaps.recordSnapshotRequest(null);
                }
            });
            log.sync();
        });
        wake();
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

    private void wake() {
        if (started) {
            worker.wake();
        }
    }
}
