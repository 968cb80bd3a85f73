package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.runtime.commit.CommitStage;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SnapshotPolicy.Auto;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Observes the reader's records for snapshots. It collects the changes of the table that is being read, and restarts or
 * queues tables after gaps and DDL. It runs under the log writer's lock, on the reader's thread.
 */
final class SnapshotChangeObserver implements CommitStage {
    private final SnapshotPlan plan;
    private final GapRepairs gaps;
    private final SnapshotTableSelector selector;
    private final Supplier<SnapshotPolicy> policies;
    private final Runnable wakeWorker;
    private ByteReader bytes = new ByteReader();
    private final IntFunction<TableSchema> schemas;
    private LogRecord view = new LogRecord();
    private boolean planChanged;

    SnapshotChangeObserver(
            LogAppender log,
            SnapshotPlan plan,
            GapRepairs gaps,
            SnapshotTableSelector selector,
            Supplier<SnapshotPolicy> policies,
            Runnable wakeWorker) {
        schemas = log::schema;
        this.plan = plan;
        this.gaps = gaps;
        this.selector = selector;
        this.policies = policies;
        this.wakeWorker = wakeWorker;
    }

    @Override
    public Commit wrap(Commit commit, Position after, Origin origin) {
        if (origin != Origin.READER) {
            return commit;
        }
        boolean snapshotRunning = plan.isRunning();
        return new Commit(commit.transaction(), commit.end(), sink -> {
            commit.changes().drainTo((data, offset, length) -> {
                sink.accept(data, offset, length);
                if (snapshotRunning || data[offset] == Op.GAP.code() || data[offset] == Op.DDL.code()) {
                    observe(commit.transaction(), after, data, offset, length);
                }
            });
            if (snapshotRunning) {
                // The old views would keep the last record in memory, however large it is.
                view = new LogRecord();
                bytes = new ByteReader();
            }
            if (planChanged) {
                planChanged = false;
                plan.updateSummary();
                wakeWorker.run();
            }
        });
    }

    private void observe(TransactionInfo transaction, Position after, byte[] data, int offset, int length) {
        LogRecord record = view.wrap(0, data, offset, length, schemas);
        TableSchema schema = record.schema();
        plan.concurrentChanges().observe(transaction, after, record, bytes.reset(data, offset, length));
        if (record.op() == Op.GAP) {
            onGap(schema == null ? null : schema.table(), record.fields());
        } else if (schema != null && record.op() == Op.DDL) {
            onDdl(schema.table(), record.fields());
        } else if (schema != null && record.op() == Op.UPDATE && plan.isInProgress(schema.table())) {
            onUpdate(record, schema.definition().key());
        }
    }

    private void onUpdate(LogRecord update, List<Integer> key) {
        if (ChunkReconciler.isPartial(update.after())) {
            RowKey from = RowKey.of(update.before(), key);
            RowKey to = RowKey.of(update.after(), key);
            if (!from.equals(to)) {
                plan.keyMoved(from, to);
            }
        }
    }

    /** Rows that were read before a gap may be out of date. A null table stands for all tables. */
    private void onGap(@Nullable TableId table, Fields fields) {
        gaps.recordGap(table);
        Auto auto = policies.get().auto();
        if (table != null) {
            boolean isNew = fields.number(Field.NEW_TABLE).isPresent();
            if (auto == Auto.ALWAYS || (auto == Auto.NEW_TABLES && isNew) || plan.contains(table)) {
                queue(table);
            }
            return;
        }
        planChanged |= auto == Auto.ALWAYS || plan.progress().isPresent();
        if (auto == Auto.ALWAYS) {
            plan.restartWithAllTables();
        } else {
            plan.restart();
        }
    }

    private void onDdl(TableId table, Fields fields) {
        Optional<TableId> previousName = table.beforeRename(fields);

        // The name now refers to other rows, or the rows have changed in a way that the log does not show.
        boolean replaced = previousName.isPresent()
                || fields.number(Field.DROPPED).isPresent()
                || fields.text(Field.UNLOGGED).isPresent();
        boolean renamedIntoScope = previousName
                .filter(name ->
                        plan.contains(name) || (policies.get().auto() == Auto.ALWAYS && !selector.captures(name)))
                .isPresent();
        if ((replaced && plan.isInProgress(table))
                || (renamedIntoScope && selector.captures(table))
                || fields.number(Field.SNAPSHOT_FOLLOWS).isPresent()) {
            queue(table);
        }
    }

    private void queue(TableId table) {
        plan.queue(table);
        planChanged = true;
    }
}
