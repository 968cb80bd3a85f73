package dev.cistern.sink.jdbc;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.sink.jdbc.compare.JdbcComparer;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.rows.ChangeBatch;
import dev.cistern.sink.jdbc.rows.FillTexts;
import dev.cistern.sink.jdbc.rows.RangeCondition;
import dev.cistern.sink.jdbc.rows.RowChange;
import dev.cistern.sink.jdbc.rows.TableBinding;
import dev.cistern.sink.jdbc.tables.ExistingRows;
import dev.cistern.sink.jdbc.tables.PositionTable;
import dev.cistern.sink.jdbc.tables.SeenKeys;
import dev.cistern.sink.jdbc.tables.TableNameMapper;
import dev.cistern.sink.jdbc.tables.TableOwnership;
import dev.cistern.sink.jdbc.tables.TargetTables;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies whole source transactions to the target. Each batch is one target transaction that also updates the sink's
 * position, so every change arrives exactly once. The sink's thread calls all methods; any thread may call
 * {@link #abort}.
 */
final class JdbcWriter implements SinkWriter {
    /** Under a backlog, a batch ends with the first whole part after this time, or else after twice this time. */
    private static final long BATCH_NANOS = TimeUnit.SECONDS.toNanos(1);

    /**
     * The bindings of one source schema.
     *
     * @param keys the binding to the key table of {@link SeenKeys}; null unless this table's keys are being
     *     recorded
     */
    private record Bindings(TableBinding rows, @Nullable TableBinding keys) {}

    private final String sink;
    private final SinkContext context;
    private final Dialect dialect;
    private final TargetConnection connection;
    private final PositionTable positions;
    private final TableNameMapper nameMapper;
    private final TargetTables tables;
    private final ChangeBatch batch;
    private final boolean nullsZeroDates;
    /** By schema id. A table has at most one entry, because the target table follows only the latest schema. */
    private final Map<Integer, Bindings> bindings = new HashMap<>();

    private @Nullable SeenKeys snapshotKeys;
    private @Nullable JdbcComparer comparer;

    /**
     * The offset that {@link #connect} read, kept until the first commit. That commit has a different offset if a user
     * has moved the sink.
     */
    private OptionalLong storedOffset = OptionalLong.empty();

    private String run = "";
    private boolean empty = true;
    private long startedAtNanos;
    /** The offset of the current source transaction's BEGIN, or the committed position if that is later. */
    private long transactionStartOffset;

    JdbcWriter(SinkTarget target, Dialect dialect, SinkContext context) {
        this.dialect = dialect;
        this.context = context;
        sink = target.sinkName();
        connection = new TargetConnection(dialect);
        positions = new PositionTable(connection, dialect, sink, context.logId());
        String namespace = target.settings().find(JdbcKeys.SCHEMA).orElse(dialect.defaultNamespace());
        nameMapper = new TableNameMapper(dialect, namespace, context);
        ExistingRows existingRows = target.settings().get(JdbcKeys.EXISTING_ROWS);
        TableOwnership ownership = new TableOwnership(connection, dialect, sink, context, existingRows);
        tables = new TargetTables(connection, dialect, nameMapper, ownership, context);
        batch = new ChangeBatch(connection, dialect, context);
        nullsZeroDates = !target.settings().get(JdbcKeys.STOP_AT_ZERO_DATES);
    }

    @Override
    public Optional<SinkPosition> connect() {
        try {
            connection.open();
            nameMapper.identifyTarget(connection);
            Optional<SinkPosition> stored = positions.claim();
            String owner = sink + "\n" + context.logId();
            snapshotKeys = new SeenKeys(connection, dialect, owner);
            comparer = new JdbcComparer(
                    connection,
                    dialect,
                    tables,
                    batch,
                    new SeenKeys(connection, dialect, owner + "\ncomparison"),
                    nullsZeroDates,
                    bindings::clear);
            storedOffset = OptionalLong.of(stored.map(SinkPosition::nextOffset).orElse(-1L));
            return stored;
        } catch (SQLException e) {
            throw connection.errors().translate(e);
        } catch (TargetMismatchException e) {
            throw e.toFatal();
        }
    }

    @Override
    public boolean keepsTransactionsWhole() {
        return true;
    }

    @Override
    public void write(LogRecord record) {
        TableSchema schema = record.schema();
        if (record.op() == Op.BEGIN) {
            transactionStartOffset = record.offset();
            try {
                batch.beginTransaction();
            } catch (SQLException e) {
                throw connection.errors().translate(e);
            }
        }
        // If the source is itself a copy, its log may contain another sink's bookkeeping tables. Skip those tables.
        if (schema == null
                || schema.table().table().equals(PositionTable.TABLE)
                || schema.table().table().startsWith(SeenKeys.PREFIX)) {
            return;
        }
        // The snapshot or the truncation that follows these deletes removes the rows in one statement.
        if (record.isDeleteBeforeSnapshot()
                || (record.isDerived() && record.fields().number(Field.EXPANDED).isPresent())) {
            return;
        }
        if (empty) {
            empty = false;
            startedAtNanos = System.nanoTime();
        }
        try {
            apply(record, schema);
        } catch (SQLException e) {
            throw connection.errors().translate(e);
        } catch (TargetMismatchException e) {
            throw e.toRefusal(record.offset(), schema.table().toString());
        }
    }

    @Override
    public boolean isEmpty() {
        return empty;
    }

    @Override
    public boolean isFull() {
        return !empty && System.nanoTime() - startedAtNanos > (batch.hasWholePart() ? 1 : 2) * BATCH_NANOS;
    }

    @Override
    public void commit(SinkPosition position) {
        run = position.run();
        try {
            batch.flush();
            // The sink was moved. Rows in the skipped records were never recorded as seen, and would be deleted as
            // stale.
            if (storedOffset.orElse(position.nextOffset()) != position.nextOffset()) {
                bindings.clear();
                snapshotKeys().dropKeyTable();
                comparedKeys().dropKeyTable();
            }
            storedOffset = OptionalLong.empty();
            commitAt(position.nextOffset());
        } catch (SQLException e) {
            throw connection.errors().translate(e);
        } catch (TargetMismatchException e) {
            throw e.toFatal();
        }
        empty = true;
    }

    @Override
    public Optional<CopyComparer> comparer() {
        return Optional.ofNullable(comparer);
    }

    @Override
    public void abort() {
        connection.abort();
    }

    @Override
    public void close() {
        batch.close();
        connection.close();
    }

    private void apply(LogRecord record, TableSchema schema) throws SQLException {
        switch (record.op()) {
            case INSERT, UPDATE, DELETE, READ -> {
                Bindings binding = bindingsOf(record, schema);
                RowChange change = binding.rows.decode(record);
                if (binding.rows.isKeyTooLong(change)
                        && tables.widenKey(
                                binding.rows.table(),
                                binding.rows.keyLengths(change),
                                snapshotKeys().keyTableOf(schema.table()),
                                () -> prepareForAlter(record, schema.table()))) {
                    snapshotKeys().refresh();
                    bindings.remove(schema.id());
                    binding = bindingsOf(record, schema);
                    change = binding.rows.decode(record);
                }
                binding.rows.requireValuesFit(change);
                batch.add(change);
                if (binding.keys != null && record.op().hasAfter()) {
                    batch.add(change.keyOnly(binding.keys));
                }
            }
            case SNAPSHOT_BEGIN -> beginSnapshot(record, schema);
            case SNAPSHOT_END -> endSnapshot(record, schema.table());
            case TRUNCATE -> {
                batch.flush();
                tables.deleteAllRows(schema.table());
            }
            case DDL -> {
                // Where DDL commits, the position is stored before and after it, so a crash repeats only this record.
                flushForDdl(record.offset());

                Optional<TableId> previousName = schema.table().beforeRename(record.fields());
                stopComparing(schema.table());
                stopComparing(previousName.orElse(schema.table()));
                bindings.values()
                        .removeIf(binding -> previousName.isPresent()
                                || binding.rows.source().equals(schema.table()));
                Row fills =
                        Row.of(ColumnFills.of(record.fields(), schema.columns().size()));
                tables.applyDdl(
                        record,
                        schema.definition(),
                        FillTexts.of(dialect, schema.definition(), fills),
                        RangeCondition.of(dialect, schema.definition(), RemovedRange.allOf(record.fields())));
                flushForDdl(record.offset() + 1);
            }
            default -> {}
        }
    }

    /**
     * Starts recording the keys that the snapshot reads. A table without a key is instead emptied, because its snapshot
     * is one transaction that replaces all rows.
     */
    private void beginSnapshot(LogRecord record, TableSchema schema) throws SQLException {
        if (schema.definition().key().isEmpty()) {
            batch.flush();
            tables.deleteAllRows(schema.table());
            bindingsOf(record, schema);
            return;
        }
        TableBinding binding = bindingsOf(record, schema).rows;
        flushForDdl(record.offset());
        stopComparing(schema.table());
        snapshotKeys().dropKeyTable();
        if (!TargetTables.isEmpty(connection, dialect, binding.table())) {
            snapshotKeys().begin(schema.table(), binding.table(), binding.keyNames());
        }
        bindings.remove(schema.id());
        flushForDdl(record.offset() + 1);
    }

    private void endSnapshot(LogRecord record, TableId table) throws SQLException {
        boolean done = Outcome.DONE.isIn(record.fields());
        if (snapshotKeys().isActive()) {
            flushForDdl(record.offset());
            Optional<TargetTable> snapshotted =
                    done && snapshotKeys().keyTableOf(table).isPresent() ? tables.find(table) : Optional.empty();
            if (snapshotted.isPresent()) {
                tables.delete(snapshotted.get(), snapshotKeys().unseenRowCondition(snapshotted.get()));
            }
            snapshotKeys().dropKeyTable();
            bindings.clear();
            flushForDdl(record.offset() + 1);
        }
        if (done) {
            batch.flush();
            context.warn("incomplete " + table, null);
        } else if (Outcome.FAILED.isIn(record.fields()) || Outcome.CANCELLED.isIn(record.fields())) {
            context.warn(
                    "incomplete " + table,
                    "The snapshot of " + table + " ended early at offset " + record.offset()
                            + ", so the copy may lack rows.");
        }
    }

    private Bindings bindingsOf(LogRecord record, TableSchema schema) throws SQLException {
        Bindings binding = bindings.get(schema.id());
        if (binding == null) {
            boolean cacheFull = bindings.size() >= MemoryBudget.SHARED.maxCachedTables();
            bindings.values()
                    .removeIf(previous -> cacheFull || previous.rows.source().equals(schema.table()));
            TargetTable table =
                    tables.createOrAlter(schema.definition(), () -> prepareForAlter(record, schema.table()));
            TableBinding rows = new TableBinding(dialect, schema.definition(), table, nullsZeroDates);
            // The key has changed, so the recorded keys are useless. The store restarts the snapshot in this case.
            if (snapshotKeys().keyTableOf(schema.table()).isPresent()
                    && !snapshotKeys().matchesKey(table, rows.keyNames())) {
                flushForDdl(record.offset());
                snapshotKeys().dropKeyTable();
            }
            TargetTable keyTable = snapshotKeys()
                    .keyTableOf(schema.table())
                    .or(() -> comparedKeys().keyTableOf(schema.table()))
                    .orElse(null);
            binding = new Bindings(rows, keyTable == null ? null : rows.bindKeyTable(keyTable, dialect));
            bindings.put(schema.id(), binding);
        }
        return binding;
    }

    /**
     * Writes buffered changes before a table is altered. Where DDL commits, this tries to commit only the earlier
     * source transactions, so that the ALTER does not split the current one.
     */
    private void prepareForAlter(LogRecord record, TableId table) throws SQLException {
        if (dialect.product().commitsAtDdl() && batch.flushEarlierTransactions(table)) {
            commitAt(transactionStartOffset);
        } else {
            flushForDdl(record.offset());
        }
        stopComparing(table);
    }

    /** Makes a running comparison of a table start again, because its key table no longer shows which rows belong. */
    private void stopComparing(TableId table) throws SQLException {
        if (comparedKeys().keyTableOf(table).isPresent()) {
            comparedKeys().dropKeyTable();
        }
    }

    /** Writes all buffered changes. Where DDL commits implicitly, it also commits them with the given position. */
    private void flushForDdl(long nextOffset) throws SQLException {
        batch.flush();
        if (dialect.product().commitsAtDdl()) {
            commitAt(nextOffset);
        }
    }

    private SeenKeys snapshotKeys() {
        return requireNonNull(snapshotKeys);
    }

    private SeenKeys comparedKeys() {
        return requireNonNull(comparer).seenKeys();
    }

    private void commitAt(long nextOffset) throws SQLException {
        positions.commit(new SinkPosition(nextOffset, run));
        transactionStartOffset = nextOffset;
    }
}
