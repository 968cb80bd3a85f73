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
    private static final int MAX_STRAYS = 20_000;

    private final LogAppender log;
    private final GapRepairs gaps;
    private final StateMap<FilterRules> order;
    private final StateMap<ListedTable> queued;
    private final StateMap<TableSnapshotProgress> copying;
    private final StateMap<RowKey> strays;
    private final StateMap<String> failures;
    private final StateMap<SnapshotSummary> summary;
    private final RecordWriter writer = new RecordWriter();
    private int tablesDone;
    private long rowsDone;
    private int cancelledTables;
    private boolean cancelled;
    private ConcurrentChanges journal = ConcurrentChanges.NONE;
    private volatile Optional<SnapshotSummary> shown;

    SnapshotPlan(LogAppender log, GapRepairs gaps) {
        this.log = log;
        this.gaps = gaps;
        order = new StateMap<>(log, SnapshotStateCodecs.ORDER);
        queued = new StateMap<>(log, SnapshotStateCodecs.QUEUED);
        copying = new StateMap<>(log, SnapshotStateCodecs.COPYING);
        strays = new StateMap<>(log, SnapshotStateCodecs.STRAYS);
        failures = new StateMap<>(log, SnapshotStateCodecs.FAILURES);
        summary = new StateMap<>(log, SnapshotStateCodecs.SUMMARY);
        shown = summary.first();
        shown.ifPresent(last -> {
            tablesDone = last.tablesDone();
            rowsDone = last.rows() - copying().map(TableSnapshotProgress::rows).orElse(0L);
        });
    }

    /** Appends what a change writes, with its figures. A change that may end a snapshot, or begin one, is synced. */
    void change(ChangeSource change) {
        boolean wasRunning = isRunning();
        log.insert(records -> {
            change.drainTo(records);
            summarise();
        });
        if (!wasRunning || !isRunning()) {
            log.sync();
        }
    }

    boolean isRunning() {
        return order.size() + queued.size() + copying.size() > 0;
    }

    /** As {@link SnapshotStateCodecs#ORDER}. */
    Optional<FilterRules> unlistedOrder() {
        return order.first();
    }

    Optional<TableSnapshotProgress> copying() {
        return copying.first();
    }

    /** The table to work on. */
    Optional<ListedTable> next() {
        return copying().map(TableSnapshotProgress::table).or(queued::first);
    }

    boolean isCopying(TableId table) {
        return copying().filter(open -> open.table().id().equals(table)).isPresent();
    }

    boolean isQueued(TableId table) {
        return queued.get(StateMap.keyOf(table)).isPresent();
    }

    ConcurrentChanges journal() {
        return journal;
    }

    /** Begins to keep a table's changes. */
    ConcurrentChanges watch(TableId table) {
        journal.invalidate();
        journal = new ConcurrentChanges(table);
        return journal;
    }

    /** Orders the captured tables that some rules do not include. They are listed later, off the reader's thread. */
    void orderAllBut(FilterRules rules) {
        beginUnlessRunning();
        order.put(
                StateMap.ONE,
                order.first().filter(other -> !other.equals(rules)).isPresent() ? NO_TABLES : rules);
    }

    void listed(FilterRules fulfilled, List<ListedTable> tables) {
        if (order.first().filter(fulfilled::equals).isPresent()) {
            tables.forEach(this::queue);
            order.clear();
        }
    }

    /** A table that is being copied begins again. */
    void queue(ListedTable table) {
        beginUnlessRunning();
        String key = StateMap.keyOf(table.id());
        if (table.estimatedRows() > 0 || !isQueued(table.id())) {
            queued.put(key, table);
        }
        failures.remove(key);
        gaps.cover(table.id());
        if (isCopying(table.id())) {
            journal.invalidate();
        }
    }

    /** Lets the table that is being copied begin again. */
    void restart() {
        copying().map(TableSnapshotProgress::table).ifPresent(this::queue);
    }

    boolean hasFailures() {
        return failures.size() > 0;
    }

    void forgetFailures() {
        failures.clear();
    }

    void begin(ListedTable table, TableScan scan, ChangeSink records) {
        records.accept(
                writer.start(Op.SNAPSHOT_BEGIN, log.define(scan.definition())).encoded());
        queued.remove(StateMap.keyOf(table.id()));
        advance(new TableSnapshotProgress(table, TableSnapshotProgress.shapeOf(scan), "", false, 0));
    }

    void advance(TableSnapshotProgress further) {
        copying.put(StateMap.ONE, further);
    }

    /**
     * A row has taken another key, and the source has not logged all of its values. If the copy had not reached it, it may
     * now lie behind the copy's place.
     */
    void moved(RowKey from, RowKey to) {
        TableSnapshotProgress open = copying().orElseThrow();
        if (!isQueued(open.table().id())
                && (!open.scanned() || strays.get(from.text()).isPresent())) {
            strays.remove(from.text());
            strays.put(to.text(), to);
            if (strays.size() > MAX_STRAYS) {
                restart();
            }
        }
    }

    List<RowKey> strays(int limit) {
        return strays.values().limit(limit).toList();
    }

    void found(RowKey stray) {
        strays.remove(stray.text());
    }

    /** Ends a table's copy, begun or not, unless it is to begin again. */
    void end(TableId table, Outcome outcome, String reason, ChangeSink records) {
        boolean begun = isCopying(table);
        if (begun) {
            writer.start(Op.SNAPSHOT_END, log.define(TableDefinition.nameOnly(table)))
                    .field(Field.OUTCOME, outcome.label());
            records.accept((reason.isEmpty() ? writer : writer.field(Field.REASON, reason)).encoded());
            rowsDone +=
                    outcome == Outcome.RESTARTED ? 0 : copying().orElseThrow().rows();
            copying.clear();
            strays.clear();
        }
        journal.invalidate();
        if (outcome == Outcome.RESTARTED) {
            return;
        }
        queued.remove(StateMap.keyOf(table));
        tablesDone++;
        if (outcome == Outcome.FAILED) {
            failures.put(StateMap.keyOf(table), table + " was not copied. " + reason);
        }
        if (outcome == Outcome.FAILED || outcome == Outcome.CANCELLED) {
            withdrawRepair(table, outcome, records);
        } else {
            gaps.settle(table);
        }
    }

    void failToList(String reason, ChangeSink records) {
        order.clear();
        failures.put(StateMap.ONE, "The tables could not be listed. " + reason);
        withdrawRepair(null, Outcome.FAILED, records);
    }

    void cancel(ChangeSink records) {
        int done = tablesDone;
        forgetFailures();
        for (Optional<ListedTable> table = next(); table.isPresent(); table = next()) {
            end(table.get().id(), Outcome.CANCELLED, "", records);
        }
        if (order.size() > 0) {
            order.clear();
            withdrawRepair(null, Outcome.CANCELLED, records);
        }
        cancelledTables = tablesDone - done;
        tablesDone = done;
        cancelled = true;
    }

    /** Stores the figures. It follows every change. */
    void summarise() {
        boolean running = isRunning();
        if (!running) {
            gaps.settle(null);
        }
        Optional<TableSnapshotProgress> open =
                copying().filter(copy -> !isQueued(copy.table().id()));
        long rowsLeft = queued.values().mapToLong(ListedTable::estimatedRows).sum()
                + open.map(copy -> Math.max(0, copy.table().estimatedRows() - copy.rows()))
                        .orElse(0L);
        SnapshotStatus.State ended = failures.size() > 0 ? SnapshotStatus.State.FAILED : SnapshotStatus.State.DONE;
        String more =
                failures.size() > 1 ? " " + (failures.size() - 1) + " more failed; data/log/karaf.log names them." : "";
        summary.put(
                StateMap.ONE,
                new SnapshotSummary(
                        running ? SnapshotStatus.State.RUNNING : cancelled ? SnapshotStatus.State.CANCELLED : ended,
                        next().map(table -> table.id().toString()).orElse(""),
                        tablesDone,
                        queued.size() + (open.isPresent() ? 1 : 0) + cancelledTables,
                        rowsDone + copying().map(TableSnapshotProgress::rows).orElse(0L),
                        rowsLeft,
                        failures.first().orElse("") + more,
                        log.nextOffset()));
        shown = summary.first();
    }

    /** It needs no turn. */
    Optional<SnapshotSummary> summary() {
        return shown;
    }

    private void withdrawRepair(@Nullable TableId table, Outcome outcome, ChangeSink records) {
        if (gaps.isPromised(table)) {
            String how = outcome == Outcome.FAILED ? "has failed" : "was cancelled";
            new Gap(
                            table == null ? null : log.define(TableDefinition.nameOnly(table)),
                            "The snapshot that was to repair an earlier gap " + how)
                    .writeTo(records, writer);
            gaps.note(table);
        }
    }

    private void beginUnlessRunning() {
        if (!isRunning()) {
            tablesDone = 0;
            rowsDone = 0;
            cancelledTables = 0;
            cancelled = false;
        }
    }
}
