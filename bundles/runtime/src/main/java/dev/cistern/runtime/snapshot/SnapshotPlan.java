package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.common.records.Gap;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.state.StateMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which tables need a snapshot, and how far the current one has come. A table is first queued, then in progress between
 * its {@code snapshot-begin} and {@code snapshot-end} records. A table that is both in progress and queued must
 * restart.
 *
 * <p>The plan lives in the log's state. It changes only within an append, which also writes the records that belong to
 * the change, so the log and the plan agree after any crash. Used under the log writer's lock, except for
 * {@link #summary}.
 */
final class SnapshotPlan {
    /** Rules that include no table. */
    static final FilterRules NO_TABLES = FilterRules.ofTables("", "*.*");

    /** One transaction can change millions of keys. Past this many, the table's snapshot restarts instead. */
    private static final int MAX_MOVED_KEYS = 20_000;

    private final LogAppender log;
    private final GapRepairs gaps;
    private final StateMap<FilterRules> request;
    private final StateMap<ListedTable> queued;
    private final StateMap<TableSnapshotProgress> progress;
    private final StateMap<RowKey> movedKeys;
    private final StateMap<String> failures;
    private final StateMap<SnapshotSummary> summary;
    private final RecordWriter writer = new RecordWriter();
    private int tablesDone;
    private long rowsDone;
    private int cancelledTables;
    private boolean cancelled;
    private ConcurrentChanges concurrentChanges = ConcurrentChanges.NONE;
    private volatile Optional<SnapshotSummary> latestSummary;

    SnapshotPlan(LogAppender log, GapRepairs gaps) {
        this.log = log;
        this.gaps = gaps;
        request = new StateMap<>(log, SnapshotStateCodecs.REQUEST);
        queued = new StateMap<>(log, SnapshotStateCodecs.QUEUED);
        progress = new StateMap<>(log, SnapshotStateCodecs.PROGRESS);
        movedKeys = new StateMap<>(log, SnapshotStateCodecs.MOVED_KEYS);
        failures = new StateMap<>(log, SnapshotStateCodecs.FAILURES);
        summary = new StateMap<>(log, SnapshotStateCodecs.SUMMARY);
        latestSummary = summary.first();
        latestSummary.ifPresent(last -> {
            tablesDone = last.tablesDone();
            rowsDone = last.rows() - progress().map(TableSnapshotProgress::rows).orElse(0L);
        });
    }

    /**
     * Runs a change of the plan as one transaction, together with the new summary. The log is synced if the change may
     * begin or end a snapshot.
     */
    void change(ChangeSource change) {
        boolean wasRunning = isRunning();
        log.insert(records -> {
            change.drainTo(records);
            updateSummary();
        });
        if (!wasRunning || !isRunning()) {
            log.sync();
        }
    }

    boolean isRunning() {
        return request.size() + queued.size() + progress.size() > 0;
    }

    /** The request whose tables have not been listed yet. See {@link SnapshotStateCodecs#REQUEST}. */
    Optional<FilterRules> unlistedRequest() {
        return request.first();
    }

    Optional<TableSnapshotProgress> progress() {
        return progress.first();
    }

    /** The table in progress, or else the first queued table. */
    Optional<ListedTable> next() {
        return progress().map(TableSnapshotProgress::table).or(queued::first);
    }

    boolean isInProgress(TableId table) {
        return progress().filter(current -> current.table().id().equals(table)).isPresent();
    }

    boolean isQueued(TableId table) {
        return queued.get(StateMap.keyOf(table)).isPresent();
    }

    boolean contains(TableId table) {
        return isInProgress(table) || isQueued(table);
    }

    ConcurrentChanges concurrentChanges() {
        return concurrentChanges;
    }

    /** Starts to collect a table's concurrent changes, and invalidates those collected so far. */
    ConcurrentChanges trackChanges(TableId table) {
        concurrentChanges.invalidate();
        concurrentChanges = new ConcurrentChanges(table);
        return concurrentChanges;
    }

    /**
     * Requests every captured table that the rules do not include. The worker lists the tables later, so that the
     * reader's thread does not wait for the source. Two different requests merge into one for all tables.
     */
    void requestAllExcept(FilterRules rules) {
        resetUnlessRunning();
        request.put(
                StateMap.SINGLE_KEY,
                request.first().filter(other -> !other.equals(rules)).isPresent() ? NO_TABLES : rules);
    }

    /** Replaces a request by its tables, unless the request has changed while they were being listed. */
    void queueListed(FilterRules fulfilled, List<ListedTable> tables) {
        if (request.first().filter(fulfilled::equals).isPresent()) {
            tables.forEach(this::queue);
            request.clear();
        }
    }

    /** Queues a table. If the table is in progress, its snapshot will restart. */
    void queue(ListedTable table) {
        resetUnlessRunning();
        String key = StateMap.keyOf(table.id());
        if (table.estimatedRows() > 0 || !isQueued(table.id())) {
            queued.put(key, table);
        }
        failures.remove(key);
        gaps.recordSnapshotRequest(table.id());
        if (isInProgress(table.id())) {
            concurrentChanges.invalidate();
        }
    }

    /** Queues a table of which only the name is known. */
    void queue(TableId table) {
        queue(next().filter(next -> next.id().equals(table)).orElse(new ListedTable(table, "", 0)));
    }

    /** Restarts the snapshot of the table in progress, if there is one. */
    void restart() {
        progress().map(TableSnapshotProgress::table).ifPresent(this::queue);
    }

    /** Requests every table from its first row, which repairs all gaps so far. */
    void restartWithAllTables() {
        restart();
        requestAllExcept(NO_TABLES);
        gaps.recordSnapshotRequest(null);
    }

    boolean hasFailures() {
        return failures.size() > 0;
    }

    boolean hasFailed(TableId table) {
        return failures.get(StateMap.keyOf(table)).isPresent();
    }

    void clearFailures() {
        failures.clear();
    }

    void begin(ListedTable table, TableScan scan, ChangeSink records) {
        records.accept(
                writer.start(Op.SNAPSHOT_BEGIN, log.define(scan.definition())).encoded());
        queued.remove(StateMap.keyOf(table.id()));
        advance(new TableSnapshotProgress(table, TableSnapshotProgress.fingerprintOf(scan), "", false, 0));
    }

    void advance(TableSnapshotProgress next) {
        progress.put(StateMap.SINGLE_KEY, next);
    }

    /**
     * Handles an update that changed a row's key without logging all of its values. If the scan had not reached the old
     * key, the new key may lie behind the scan's position, so the row must be read by key.
     */
    void keyMoved(RowKey from, RowKey to) {
        TableSnapshotProgress current = progress().orElseThrow();
        if (!isQueued(current.table().id())
                && (!current.scanned() || movedKeys.get(from.stateKey()).isPresent())) {
            movedKeys.remove(from.stateKey());
            movedKeys.put(to.stateKey(), to);
            if (movedKeys.size() > MAX_MOVED_KEYS) {
                restart();
            }
        }
    }

    List<RowKey> movedKeys(int limit) {
        return movedKeys.values().limit(limit).toList();
    }

    void keyReread(RowKey key) {
        movedKeys.remove(key.stateKey());
    }

    /** Ends a table's snapshot, whether it has begun or not. With {@code RESTARTED}, the table stays queued. */
    void end(TableId table, Outcome outcome, String reason, ChangeSink records) {
        boolean begun = isInProgress(table);
        if (begun) {
            writer.start(Op.SNAPSHOT_END, log.define(TableDefinition.nameOnly(table)))
                    .field(Field.OUTCOME, outcome.label());
            records.accept((reason.isEmpty() ? writer : writer.field(Field.REASON, reason)).encoded());
            rowsDone +=
                    outcome == Outcome.RESTARTED ? 0 : progress().orElseThrow().rows();
            progress.clear();
            movedKeys.clear();
        }
        concurrentChanges.invalidate();
        if (outcome == Outcome.RESTARTED) {
            return;
        }
        queued.remove(StateMap.keyOf(table));
        tablesDone++;
        if (outcome == Outcome.FAILED) {
            failures.put(StateMap.keyOf(table), "The snapshot of " + table + " failed. " + reason);
        }
        if (outcome == Outcome.FAILED || outcome == Outcome.CANCELLED) {
            reopenGap(table, outcome, records);
        } else {
            gaps.recordSnapshotEnd(table);
        }
    }

    void failListing(String reason, ChangeSink records) {
        request.clear();
        failures.put(StateMap.SINGLE_KEY, "The tables could not be listed. " + reason);
        reopenGap(null, Outcome.FAILED, records);
    }

    void cancel(ChangeSink records) {
        int done = tablesDone;
        clearFailures();
        for (Optional<ListedTable> table = next(); table.isPresent(); table = next()) {
            end(table.get().id(), Outcome.CANCELLED, "", records);
        }
        if (request.size() > 0) {
            request.clear();
            reopenGap(null, Outcome.CANCELLED, records);
        }
        cancelledTables = tablesDone - done;
        tablesDone = done;
        cancelled = true;
    }

    /** Stores the summary. Call it after every change of the plan. */
    void updateSummary() {
        boolean running = isRunning();
        if (!running) {
            gaps.recordSnapshotEnd(null);
        }
        Optional<TableSnapshotProgress> current =
                progress().filter(begun -> !isQueued(begun.table().id()));
        long rowsLeft = queued.values().mapToLong(ListedTable::estimatedRows).sum()
                + current.map(begun -> Math.max(0, begun.table().estimatedRows() - begun.rows()))
                        .orElse(0L);
        SnapshotStatus.State ended = failures.size() > 0 ? SnapshotStatus.State.FAILED : SnapshotStatus.State.DONE;
        String more =
                failures.size() > 1 ? " " + (failures.size() - 1) + " more failed; data/log/karaf.log names them." : "";
        summary.put(
                StateMap.SINGLE_KEY,
                new SnapshotSummary(
                        running ? SnapshotStatus.State.RUNNING : cancelled ? SnapshotStatus.State.CANCELLED : ended,
                        next().map(table -> table.id().toString()).orElse(""),
                        tablesDone,
                        queued.size() + (current.isPresent() ? 1 : 0) + cancelledTables,
                        rowsDone + progress().map(TableSnapshotProgress::rows).orElse(0L),
                        rowsLeft,
                        failures.first().orElse("") + more,
                        log.nextOffset()));
        latestSummary = summary.first();
    }

    /** The latest summary. Any thread may call this method without the lock. */
    Optional<SnapshotSummary> summary() {
        return latestSummary;
    }

    /** Writes a new gap if sinks may have passed an earlier one in expectation of this snapshot. */
    private void reopenGap(@Nullable TableId table, Outcome outcome, ChangeSink records) {
        if (gaps.isRepairPending(table)) {
            String how = outcome == Outcome.FAILED ? "has failed" : "was cancelled";
            TableSchema schema = table == null ? null : log.define(TableDefinition.nameOnly(table));
            new Gap(schema, "The snapshot that was to repair an earlier gap " + how).writeTo(records, writer);
            gaps.recordGap(table);
        }
    }

    private void resetUnlessRunning() {
        if (!isRunning()) {
            tablesDone = 0;
            rowsDone = 0;
            cancelledTables = 0;
            cancelled = false;
        }
    }
}
