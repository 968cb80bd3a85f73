package dev.cistern.sink.jdbc;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.Delivery;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.sink.Target;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.Link;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.dialect.Unfit;
import dev.cistern.sink.jdbc.rows.Batch;
import dev.cistern.sink.jdbc.rows.Copy;
import dev.cistern.sink.jdbc.tables.Placement;
import dev.cistern.sink.jdbc.tables.Tables;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Applies whole source transactions in one transaction of the target, which also moves the sink's position. */
final class JdbcWriter implements SinkWriter {
    private static final long LONGEST_BATCH_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Link link;
    private final Positions positions;
    private final Tables tables;
    private final Batch batch;
    private final boolean nullsZeroDates;
    /** By the id of their schema. A table has one at most, since its shape in the target follows the latest. */
    private final Map<Integer, Copy> copies = new HashMap<>();

    private String run = "";
    private boolean empty = true;
    private long startedAtNanos;
    /** Where the source transaction began, or the position if that is later. */
    private long transactionStart;

    JdbcWriter(Target target, Delivery delivery) {
        Dialect dialect = Dialect.of(target);
        link = new Link(dialect);
        positions = new Positions(link, target.sink(), delivery.logId());
        String namespace = target.settings().find(JdbcKeys.SCHEMA).orElse(dialect.defaultNamespace());
        tables = new Tables(link, new Placement(dialect, namespace, delivery), delivery);
        batch = new Batch(link, delivery);
        nullsZeroDates = !target.settings().get(JdbcKeys.STOP_AT_ZERO_DATES);
    }

    @Override
    public Optional<SinkPosition> connect() {
        try {
            link.open();
            return positions.claim();
        } catch (SQLException e) {
            throw link.failures().of(e);
        } catch (Unfit e) {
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
        // A source that is itself a copy has positions of its own.
        if (schema == null || schema.table().table().equals(Positions.TABLE)) {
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
        } catch (Unfit e) {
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
            commitAt(position.nextOffset());
        } catch (SQLException e) {
            throw link.failures().of(e);
        }
        empty = true;
    }

    @Override
    public void abort() {
        link.abort();
    }

    @Override
    public void close() {
        link.close();
    }

    private void apply(LogRecord record, TableSchema schema) throws SQLException {
        switch (record.op()) {
            case INSERT, UPDATE, DELETE, READ ->
                batch.add(copyOf(record, schema).decode(record));
            case TRUNCATE -> {
                batch.flush();
                tables.empty(schema.table());
            }
            case DDL -> {
                // With the position on both sides of it, a crash repeats this one record at most.
                settle(record.offset());
                copies.clear();
                tables.follow(record, schema.definition());
                settle(record.offset() + 1);
            }
            default -> {}
        }
    }

    private Copy copyOf(LogRecord record, TableSchema schema) throws SQLException {
        Copy copy = copies.get(schema.id());
        if (copy == null) {
            copies.values().removeIf(former -> former.source().equals(schema.table()));
            TargetTable table = tables.fit(schema.definition(), () -> prepareAlteration(record, schema.table()));
            copy = new Copy(link.dialect(), schema.definition(), table, nullsZeroDates);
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

    private void commitAt(long nextOffset) throws SQLException {
        positions.commit(new SinkPosition(nextOffset, run));
        transactionStart = nextOffset;
    }
}
