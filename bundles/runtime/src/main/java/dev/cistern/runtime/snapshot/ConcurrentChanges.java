package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogRecord;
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

/** One table's changes that are in the log, and that a read may not have seen. It is used in the log's turn. */
final class ConcurrentChanges {
    /** Keeps nothing. */
    static final ConcurrentChanges NONE = new ConcurrentChanges(null);

    private static final int OVERHEAD_BYTES = 96;

    private record Change(TransactionInfo transaction, Position after, TableSchema schema, ByteReader record) {}

    private final Deque<Change> changes = new ArrayDeque<>();
    private volatile @Nullable TableId table;
    private long bytes;

    ConcurrentChanges(@Nullable TableId table) {
        this.table = table;
    }

    boolean isOf(TableId other) {
        return other.equals(table);
    }

    /** If it is, whatever was read meanwhile is worthless. */
    boolean isInvalid() {
        return table == null;
    }

    /** For what cannot be applied to rows, and for more than fits. */
    void invalidate() {
        table = null;
        changes.clear();
    }

    boolean isEmpty() {
        return changes.isEmpty();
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
     * Drops the changes up to the first that a view does not show. Later ones stay, shown or not: applied in order, they leave
     * each row with its last values.
     */
    @SuppressWarnings("ReferenceEquality") // It spares asking for each change of a transaction.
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

    /** Empty if the changes are not of rows with this definition. */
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
