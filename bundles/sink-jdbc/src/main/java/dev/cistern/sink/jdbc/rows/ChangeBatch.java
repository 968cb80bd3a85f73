package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.rows.NetChanges.InsertMode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Buffers row changes and writes them to the target, in bulk where possible. If a bulk write fails, it is rolled back
 * to a savepoint and repeated row by row. This class never commits. Only the sink's thread uses it.
 */
public final class ChangeBatch {
    /** Whole transactions of this size are written in the background, while the next ones are buffered. */
    private static final long PART_BYTES = HeapShare.SINK_BATCH.bytes() / 2;

    /** A transaction starts while the buffer is below PART_BYTES, so this limit splits only a transaction that is itself large. */
    private static final long MAX_BYTES = 2L * HeapShare.SINK_BATCH.bytes();

    /** Up to this many changes are faster one by one than in bulk, which needs a savepoint and a constraint check. */
    private static final int MAX_SINGLE_ROW_CHANGES = 4;

    private final MemoryBudget.Account memory = MemoryBudget.SHARED.openAccount();
    private final TargetConnection connection;
    private final Dialect dialect;
    private final SingleRowWriter singleRows;
    private final BulkWriter bulk;
    private final List<RowChange> changes = new ArrayList<>();
    private long sizeBytes;

    /** The size of the changes that are being written in the background. */
    private long backgroundBytes;
    /**
     * The index of the current source transaction's first change; -1 once a part of that transaction has been written.
     */
    private int transactionStartIndex;
    /** Plain inserts are used until a bulk write fails, as it does when a replay inserts a row that already exists. */
    private InsertMode insertMode = InsertMode.INSERT;

    public ChangeBatch(TargetConnection connection, Dialect dialect, SinkContext context) {
        this.connection = connection;
        this.dialect = dialect;
        singleRows = new SingleRowWriter(connection, dialect, context);
        bulk = new BulkWriter(connection, dialect, singleRows);
    }

    /** Whether enough changes are buffered to be worth the round trips of one write. */
    public boolean hasWholePart() {
        return sizeBytes >= PART_BYTES;
    }

    public void beginTransaction() throws SQLException {
        if (hasWholePart()) {
            writeInBackground();
        }
        transactionStartIndex = changes.size();
    }

    public void add(RowChange change) throws SQLException {
        changes.add(change);
        sizeBytes += change.sizeBytes;
        memory.add(change.sizeBytes);
        if (sizeBytes + backgroundBytes >= MAX_BYTES
                || memory.isOverBudget()
                || LargeRowLimiter.isLarge(change.sizeBytes)) {
            flush();
        }
    }

    public void close() {
        memory.close();
    }

    public void flush() throws SQLException {
        write(changes);
        transactionStartIndex = -1;
    }

    /**
     * Writes the changes of all source transactions but the current one. Returns false, and writes nothing, if the
     * current transaction is already partly written or has changed the given table.
     */
    public boolean flushEarlierTransactions(TableId table) throws SQLException {
        if (transactionStartIndex < 0
                || changes.subList(transactionStartIndex, changes.size()).stream()
                        .anyMatch(change -> change.binding.source().equals(table))) {
            return false;
        }
        write(changes.subList(0, transactionStartIndex));
        transactionStartIndex = 0;
        return true;
    }

    private void writeInBackground() throws SQLException {
        awaitBackground();
        List<RowChange> part = List.copyOf(changes);
        connection.runInBackground(() -> send(part));
        backgroundBytes = sizeBytes;
        sizeBytes = 0;
        changes.clear();
    }

    private void awaitBackground() throws SQLException {
        connection.awaitBackground();
        memory.add(-backgroundBytes);
        backgroundBytes = 0;
    }

    private void write(List<RowChange> part) throws SQLException {
        awaitBackground();
        send(part);
        long writtenBytes = part.stream().mapToLong(change -> change.sizeBytes).sum();
        sizeBytes -= writtenBytes;
        memory.add(-writtenBytes);
        part.clear();
    }

    private void send(List<RowChange> part) throws SQLException {
        if (part.size() <= MAX_SINGLE_ROW_CHANGES || !writeInBulk(part)) {
            // Applying the changes one by one, in source order, either succeeds or identifies the row that fails.
            for (RowChange change : part) {
                singleRows.apply(change);
            }
        }
    }

    private boolean writeInBulk(List<RowChange> part) throws SQLException {
        connection.setSavepoint();
        boolean written = tryInBulk(part);
        if (!written && insertMode == InsertMode.INSERT) {
            insertMode = InsertMode.UPSERT;
            written = tryInBulk(part);
        }

        return written;
    }

    private boolean tryInBulk(List<RowChange> part) throws SQLException {
        try {
            bulk.write(part, insertMode);
            if (!detectNewConstraints(part)) {
                return true;
            }
        } catch (SQLException e) {
            if (!connection.errors().isCausedByStatement(e)) {
                throw e;
            }
        }
        connection.rollBackToSavepoint();
        return false;
    }

    /**
     * Returns whether a table that was just written in bulk has become order-sensitive. The writes hold the tables'
     * locks, so no constraint can be added between this check and the commit.
     */
    private boolean detectNewConstraints(List<RowChange> part) throws SQLException {
        boolean found = false;
        for (TableBinding binding :
                part.stream().map(change -> change.binding).distinct().toList()) {
            if (!binding.orderSensitive && dialect.isOrderSensitive(connection, binding.table.name())) {
                binding.orderSensitive = true;
                found = true;
            }
        }
        return found;
    }
}
