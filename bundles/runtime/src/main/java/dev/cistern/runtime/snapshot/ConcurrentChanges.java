package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.snapshot.View;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one table that are already in the log, but that a snapshot's read may not have seen. It is changed
 * under the log writer's lock. Any thread may call {@link #isInvalid}.
 */
final class ConcurrentChanges {
    /** Tracks no table, and is always invalid. */
    static final ConcurrentChanges NONE = new ConcurrentChanges(null);

    private static final int OVERHEAD_BYTES = 96;

    private record Change(TransactionInfo transaction, Position after, TableSchema schema, ByteReader record) {}

    private final Deque<Change> changes = new ArrayDeque<>();
    private volatile @Nullable TableId table;
    private long bytes;
    private boolean changedUnlogged;

    ConcurrentChanges(@Nullable TableId table) {
        this.table = table;
    }

    boolean isOf(TableId other) {
        return other.equals(table);
    }

    /**
     * True after DDL, a gap, an overflow or a restart of the table's snapshot. Rows read meanwhile must be read again.
     */
    boolean isInvalid() {
        return table == null;
    }

    /** Stops tracking. Called for a record that cannot be applied to rows, and when the changes exceed their memory. */
    void invalidate() {
        table = null;
        changes.clear();
    }

    /** Records a change whose rows are not known. */
    void markChanged() {
        changedUnlogged = true;
    }

    boolean isEmpty() {
        return changes.isEmpty() && !changedUnlogged;
    }

    /** Takes note of any record that the reader appends. {@code encoded} has the record's bytes. */
    void observe(TransactionInfo transaction, Position after, LogRecord record, ByteReader encoded) {
        TableSchema schema = record.schema();
        if (schema != null && (record.op().hasBefore() || record.op().hasAfter())) {
            if (isOf(schema.table())) {
                add(transaction, after, schema, encoded);
            }
        } else if (schema == null
                ? record.op() != Op.MESSAGE
                : isOf(schema.table())
                        || schema.table()
                                .beforeRename(record.fields())
                                .filter(this::isOf)
                                .isPresent()) {
            invalidate();
        }
    }

    void add(TransactionInfo transaction, Position after, TableSchema schema, ByteReader record) {
        bytes += record.remaining() + OVERHEAD_BYTES;
        if (bytes > SnapshotMemory.concurrentChangesBytes()) {
            invalidate();
        } else {
            changes.add(new Change(transaction, after, schema, new ByteReader(record.bytes(record.remaining()))));
        }
    }

    /**
     * Discards the changes up to the first one that the view does not show. All later changes stay, visible or not,
     * because applying them in order leaves each row with its latest values.
     */
    @SuppressWarnings("ReferenceEquality") // The view is asked once per transaction, not once per change.
    void discardVisibleIn(View view) {
        TransactionInfo visible = null;
        for (Change first = changes.peek(); first != null; first = changes.peek()) {
            if (first.transaction != visible && !view.shows(first.transaction, first.after)) {
                return;
            }
            visible = first.transaction;
            bytes -= changes.remove().record.remaining() + OVERHEAD_BYTES;
        }
    }

    /** Empty if any change was logged under other columns than those of this definition. */
    Optional<ChunkReconciler> reconcilerFor(TableDefinition definition) {
        ChunkReconciler reconciler = new ChunkReconciler(definition);
        LogRecord view = new LogRecord();
        for (Change change : changes) {
            if (!reconciler.add(
                    view.wrap(0, change.record.array(), 0, change.record.remaining(), id -> change.schema))) {
                return Optional.empty();
            }
        }
        return Optional.of(reconciler);
    }
}
