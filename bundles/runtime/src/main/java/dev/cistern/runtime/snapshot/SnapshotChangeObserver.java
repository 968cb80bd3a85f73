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
import dev.cistern.api.snapshot.ListedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Looks at each record that the reader appends, for what a snapshot must know. It runs in the reader's turn. */
final class SnapshotChangeObserver {
    private final SnapshotPlan plan;
    private final GapRepairs gaps;
    private final SnapshotTableSelector selector;
    private final boolean auto;
    private final Runnable wake;
    private ByteReader bytes = new ByteReader();
    private final IntFunction<TableSchema> schemas;
    private LogRecord view = new LogRecord();
    private boolean planChanged;

    SnapshotChangeObserver(
            LogAppender log,
            SnapshotPlan plan,
            GapRepairs gaps,
            SnapshotTableSelector selector,
            boolean auto,
            Runnable wake) {
        schemas = log::schema;
        this.plan = plan;
        this.gaps = gaps;
        this.selector = selector;
        this.auto = auto;
        this.wake = wake;
    }

    /** The same transaction, which is looked at as the writer drains it. */
    Commit watching(Commit commit, Position after) {
        boolean copying = plan.isRunning();
        return new Commit(commit.transaction(), commit.end(), sink -> {
            commit.changes().drainTo((data, offset, length) -> {
                sink.accept(data, offset, length);
                if (copying || data[offset] == Op.GAP.code() || data[offset] == Op.DDL.code()) {
                    look(commit.transaction(), after, data, offset, length);
                }
            });
            if (copying) {
                // Else they would keep the last record, however large.
                view = new LogRecord();
                bytes = new ByteReader();
            }
            if (planChanged) {
                planChanged = false;
                plan.summarise();
                wake.run();
            }
        });
    }

    private void look(TransactionInfo transaction, Position after, byte[] data, int offset, int length) {
        LogRecord record = view.wrap(0, data, offset, length, schemas);
        TableSchema schema = record.schema();
        ConcurrentChanges journal = plan.journal();
        if (schema == null || journal.isOf(schema.table())) {
            if (schema != null && (record.op().hasBefore() || record.op().hasAfter())) {
                journal.add(transaction, after, schema, bytes.reset(data, offset, length));
            } else {
                journal.invalidate();
            }
        }
        if (record.op() == Op.GAP) {
            passGap(schema == null ? null : schema.table());
        } else if (schema != null && record.op() == Op.DDL) {
            passDdl(schema.table(), record.fields());
        } else if (schema != null && record.op() == Op.UPDATE && plan.isCopying(schema.table())) {
            passUpdate(record, schema.definition().key());
        }
    }

    private void passUpdate(LogRecord update, List<Integer> key) {
        if (ChunkReconciler.isPartial(update.after())) {
            RowKey from = RowKey.of(update.before(), key);
            RowKey to = RowKey.of(update.after(), key);
            if (!from.equals(to)) {
                plan.moved(from, to);
            }
        }
    }

    /** What was copied before a gap may be out of date. Null stands for all tables. */
    private void passGap(@Nullable TableId table) {
        gaps.note(table);
        if (table != null) {
            queueIf(auto || isPlanned(table), table);
            return;
        }
        planChanged |= auto || plan.copying().isPresent();
        plan.restart();
        if (auto) {
            plan.orderAllBut(SnapshotPlan.NO_TABLES);
            gaps.cover(null);
        }
    }

    private void passDdl(TableId table, Fields fields) {
        Optional<TableId> former = fields.text(Field.RENAMED_FROM)
                .map(name -> TableId.of(fields.text(Field.MOVED_FROM).orElse(table.namespace()), name));
        if (former.filter(plan.journal()::isOf).isPresent()) {
            plan.journal().invalidate();
        }
        // The rows under the name are others now, or have changed in ways that the log does not show.
        boolean replaced = former.isPresent()
                || fields.number(Field.DROPPED).isPresent()
                || fields.text(Field.UNLOGGED).isPresent();
        boolean broughtIn = former.filter(name -> isPlanned(name) || (auto && !selector.captures(name)))
                .isPresent();
        queueIf((replaced && plan.isCopying(table)) || (broughtIn && selector.captures(table)), table);
    }

    private boolean isPlanned(TableId table) {
        return plan.isCopying(table) || plan.isQueued(table);
    }

    private void queueIf(boolean wanted, TableId table) {
        if (wanted) {
            plan.queue(plan.next().filter(next -> next.id().equals(table)).orElse(new ListedTable(table, "", 0)));
            planChanged = true;
        }
    }
}
