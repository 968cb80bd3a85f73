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
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.common.records.Gap;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.state.StateMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is to be copied and how far that has come. It changes only within an append, and writes the records that go with a
 * change, so the log and its state always agree.
 */
final class SnapshotPlan {
    /** Rules that include no table. */
    static final FilterRules NO_TABLES = FilterRules.ofTables("", "*.*");

    /** One transaction can move millions of keys. Past this many, the table is copied again instead. */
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

    /** Appends what a change writes, with its figures. A change that may end a snapshot, or begin one, is synced. */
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

    /** As {@link SnapshotStateCodecs#ORDER}. */
    Optional<FilterRules> unlistedRequest() {
        return request.first();
    }

    Optional<TableSnapshotProgress> progress() {
        return progress.first();
    }

    /** The table to work on. */
    Optional<ListedTable> next() {
        return progress().map(TableSnapshotProgress::table).or(queued::first);
    }

    boolean isInProgress(TableId table) {
        return progress().filter(current -> current.table().id().equals(table)).isPresent();
    }

    boolean isQueued(TableId table) {
        return queued.get(StateMap.keyOf(table)).isPresent();
    }

    ConcurrentChanges concurrentChanges() {
        return concurrentChanges;
    }

    /** Begins to keep a table's changes. */
    ConcurrentChanges trackChanges(TableId table) {
        concurrentChanges.invalidate();
        concurrentChanges = new ConcurrentChanges(table);
        return concurrentChanges;
    }

    /** Orders the captured tables that some rules do not include. They are listed later, off the reader's thread. */
    void requestAllExcept(FilterRules rules) {
        resetUnlessRunning();
        request.put(
                StateMap.SINGLE_KEY,
                request.first().filter(other -> !other.equals(rules)).isPresent() ? NO_TABLES : rules);
    }

    void queueListed(FilterRules fulfilled, List<ListedTable> tables) {
        if (request.first().filter(fulfilled::equals).isPresent()) {
            tables.forEach(this::queue);
            request.clear();
        }
    }

    /** A table that is being copied begins again. */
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

    /** Lets the table that is being copied begin again. */
    void restart() {
        progress().map(TableSnapshotProgress::table).ifPresent(this::queue);
    }

    boolean hasFailures() {
        return failures.size() > 0;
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
     * A row has taken another key, and the source has not logged all of its values. If the copy had not reached it, it may
     * now lie behind the copy's place.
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

    /** Ends a table's copy, begun or not, unless it is to begin again. */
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
            failures.put(StateMap.keyOf(table), table + " was not copied. " + reason);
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

    /** Stores the figures. It follows every change. */
    void updateSummary() {
        boolean running = isRunning();
        if (!running) {
            gaps.recordSnapshotEnd(null);
        }
        Optional<TableSnapshotProgress> current =
                progress().filter(table -> !isQueued(table.table().id()));
        long rowsLeft = queued.values().mapToLong(ListedTable::estimatedRows).sum()
                + current.map(table -> Math.max(0, table.table().estimatedRows() - table.rows()))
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

    /** It needs no turn. */
    Optional<SnapshotSummary> summary() {
        return latestSummary;
    }

    private void reopenGap(@Nullable TableId table, Outcome outcome, ChangeSink records) {
        if (gaps.isRepairPending(table)) {
            String how = outcome == Outcome.FAILED ? "has failed" : "was cancelled";
            new Gap(
                            table == null ? null : log.define(TableDefinition.nameOnly(table)),
                            "The snapshot that was to repair an earlier gap " + how)
                    .writeTo(records, writer);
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
