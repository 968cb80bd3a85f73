package dev.cistern.sink.jdbc;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.rows.ChangeBatch;
import dev.cistern.sink.jdbc.rows.RowChange;
import dev.cistern.sink.jdbc.rows.TableBinding;
import dev.cistern.sink.jdbc.tables.StaleRowCleaner;
import dev.cistern.sink.jdbc.tables.TableNameMapper;
import dev.cistern.sink.jdbc.tables.TableOwnership;
import dev.cistern.sink.jdbc.tables.TargetTables;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies whole source transactions in one transaction of the target, which also moves the sink's position. */
final class JdbcWriter implements SinkWriter {
    private static final long LONGEST_BATCH_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The second is for the keys of a table that is being swept. */
    private record Bound(TableBinding rows, @Nullable TableBinding keys) {}

    private final String sink;
    private final SinkContext delivery;
    private final TargetConnection link;
    private final PositionTable positions;
    private final TableNameMapper placement;
    private final TargetTables tables;
    private final ChangeBatch batch;
    private final boolean nullsZeroDates;
    /** By the id of their schema. A table has one at most, since its shape in the target follows the latest. */
    private final Map<Integer, Bound> copies = new HashMap<>();

    private @Nullable StaleRowCleaner sweep;

    /** Until the first commit, which is elsewhere if the sink has been moved. */
    private OptionalLong storedOffset = OptionalLong.empty();

    private String run = "";
    private boolean empty = true;
    private long startedAtNanos;
    /** Where the source transaction began, or the position if that is later. */
    private long transactionStart;

    JdbcWriter(SinkTarget target, SinkContext delivery) {
        this.delivery = delivery;
        sink = target.sink();
        Dialect dialect = Dialect.of(target);
        link = new TargetConnection(dialect);
        positions = new PositionTable(link, target.sink(), delivery.logId());
        String namespace = target.settings().find(JdbcKeys.SCHEMA).orElse(dialect.defaultNamespace());
        placement = new TableNameMapper(dialect, namespace, delivery);
        tables = new TargetTables(
                link,
                placement,
                new TableOwnership(link, sink, delivery, target.settings().get(JdbcKeys.EXISTING_ROWS)),
                delivery);
        batch = new ChangeBatch(link, delivery);
        nullsZeroDates = !target.settings().get(JdbcKeys.STOP_AT_ZERO_DATES);
    }

    @Override
    public Optional<SinkPosition> connect() {
        try {
            link.open();
            placement.identifyTarget(link);
            Optional<SinkPosition> stored = positions.claim();
            sweep = new StaleRowCleaner(link, sink, delivery.logId());
            storedOffset = OptionalLong.of(stored.map(SinkPosition::nextOffset).orElse(-1L));
            return stored;
        } catch (SQLException e) {
            throw link.failures().of(e);
        } catch (TargetMismatchException e) {
            throw e.failure();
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
            transactionStart = record.offset();
            batch.beginTransaction();
        }
        // The log of a source that is itself a copy may hold that copy's positions.
        if (schema == null
                || schema.table().table().equals(PositionTable.TABLE)
                || schema.table().table().startsWith(StaleRowCleaner.PREFIX)) {
            return;
        }
        if (empty) {
            empty = false;
            startedAtNanos = System.nanoTime();
        }
        try {
            apply(record, schema);
        } catch (SQLException e) {
            throw link.failures().of(e);
        } catch (TargetMismatchException e) {
            throw e.refusal(record.offset(), schema.table().toString());
        }
    }

    @Override
    public boolean isEmpty() {
        return empty;
    }

    @Override
    public boolean isFull() {
        return !empty && (batch.isFull() || System.nanoTime() - startedAtNanos > LONGEST_BATCH_NANOS);
    }

    @Override
    public void commit(SinkPosition position) {
        run = position.run();
        try {
            batch.flush();
            // The rows of skipped records would pass for vanished ones.
            if (storedOffset.orElse(position.nextOffset()) != position.nextOffset()) {
                sweep().abandon();
            }
            storedOffset = OptionalLong.empty();
            commitAt(position.nextOffset());
        } catch (SQLException e) {
            throw link.failures().of(e);
        } catch (TargetMismatchException e) {
            throw e.failure();
        }
        empty = true;
    }

    @Override
    public void abort() {
        link.abort();
    }

    @Override
    public void close() {
        batch.close();
        link.close();
    }

    private void apply(LogRecord record, TableSchema schema) throws SQLException {
        switch (record.op()) {
            case INSERT, UPDATE, DELETE, READ -> {
                Bound copy = copyOf(record, schema);
                RowChange change = copy.rows.decode(record);
                if (copy.rows.outgrowsKey(change)
                        && tables.widenKey(
                                copy.rows.table(),
                                copy.rows.keyLengths(change),
                                sweep().keysOf(schema.table()),
                                () -> prepareAlteration(record, schema.table()))) {
                    sweep().refresh();
                    copies.remove(schema.id());
                    copy = copyOf(record, schema);
                    change = copy.rows.decode(record);
                }
                copy.rows.requireRoomFor(change);
                batch.add(change);
                if (copy.keys != null && record.op().hasAfter()) {
                    batch.add(change.keyInto(copy.keys));
                }
            }
            case SNAPSHOT_BEGIN -> beginSnapshot(record, schema);
            case SNAPSHOT_END -> endSnapshot(record, schema.table());
            case TRUNCATE -> {
                batch.flush();
                tables.empty(schema.table());
            }
            case DDL -> {
                // With the position on both sides of it, a crash repeats this one record at most.
                settle(record.offset());
                boolean renames = record.fields().text(Field.RENAMED_FROM).isPresent();
                copies.values().removeIf(copy -> renames || copy.rows.source().equals(schema.table()));
                tables.follow(record, schema.definition());
                settle(record.offset() + 1);
            }
            default -> {}
        }
    }

    /** A table without a key is copied in one transaction, which replaces its rows. */
    private void beginSnapshot(LogRecord record, TableSchema schema) throws SQLException {
        if (schema.definition().key().isEmpty()) {
            batch.flush();
            tables.empty(schema.table());
            copyOf(record, schema);
            return;
        }
        TableBinding copy = copyOf(record, schema).rows;
        settle(record.offset());
        sweep().begin(schema.table(), copy.table(), copy.keyNames());
        copies.remove(schema.id());
        settle(record.offset() + 1);
    }

    private void endSnapshot(LogRecord record, TableId table) throws SQLException {
        boolean done = Outcome.DONE.isIn(record.fields());
        if (sweep().isUnderWay()) {
            settle(record.offset());
            Optional<TargetTable> swept =
                    done && sweep().keysOf(table).isPresent() ? tables.find(table) : Optional.empty();
            if (swept.isPresent()) {
                tables.delete(swept.get(), sweep().unseenIn(swept.get()));
            }
            sweep().abandon();
            copies.clear();
            settle(record.offset() + 1);
        }
        if (done) {
            batch.flush();
            Stream.of("incomplete ", "unlogged ", "renamed ").forEach(topic -> delivery.warn(topic + table, null));
        } else if (Outcome.FAILED.isIn(record.fields()) || Outcome.CANCELLED.isIn(record.fields())) {
            delivery.warn(
                    "incomplete " + table,
                    "The snapshot of " + table + " ended early at offset " + record.offset()
                            + ", so the copy may lack rows.");
        }
    }

    private Bound copyOf(LogRecord record, TableSchema schema) throws SQLException {
        Bound copy = copies.get(schema.id());
        if (copy == null) {
            boolean tooMany = copies.size() >= MemoryBudget.SHARED.cachedTables();
            copies.values().removeIf(former -> tooMany || former.rows.source().equals(schema.table()));
            TargetTable table = tables.fit(schema.definition(), () -> prepareAlteration(record, schema.table()));
            TableBinding rows = new TableBinding(link.dialect(), schema.definition(), table, nullsZeroDates);
            // With another key, the snapshot begins again.
            if (sweep().keysOf(schema.table()).isPresent() && !sweep().fits(table, rows.keyNames())) {
                settle(record.offset());
                sweep().abandon();
            }
            copy = new Bound(
                    rows,
                    sweep().keysOf(schema.table())
                            .map(keys -> rows.keysIn(keys, link.dialect()))
                            .orElse(null));
            copies.put(schema.id(), copy);
        }
        return copy;
    }

    /** Where DDL commits, it is moved to before the source transaction if it can be, so that this stays whole. */
    private void prepareAlteration(LogRecord record, TableId table) throws SQLException {
        if (link.dialect().commitsAtDdl() && batch.flushEarlierTransactions(table)) {
            commitAt(transactionStart);
        } else {
            settle(record.offset());
        }
    }

    /** Writes all that is buffered, and commits it if DDL would. */
    private void settle(long nextOffset) throws SQLException {
        batch.flush();
        if (link.dialect().commitsAtDdl()) {
            commitAt(nextOffset);
        }
    }

    private StaleRowCleaner sweep() {
        return requireNonNull(sweep);
    }

    private void commitAt(long nextOffset) throws SQLException {
        positions.commit(new SinkPosition(nextOffset, run));
        transactionStart = nextOffset;
    }
}
