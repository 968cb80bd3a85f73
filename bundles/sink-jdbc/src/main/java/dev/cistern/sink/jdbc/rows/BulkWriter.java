package dev.cistern.sink.jdbc.rows;

import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.rows.NetChanges.Write;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Merges changes table by table, and writes their net effect with statements of many rows. */
record BulkWriter(TargetConnection connection, Dialect dialect, SingleRowWriter singleRows) {
    /** The sizes of pipelined statements. With so few, the target caches few plans, and each size takes one round trip. */
    private static final List<Integer> PIPELINED_ROWS = List.of(64, 1);

    /** With more keys, MySQL's optimizer can run out of memory for ranges, and scan the table. */
    private static final int MAX_DELETED_KEYS = 1024;

    private static final int MAX_STATEMENT_PARAMETERS = 65_000;
    private static final int MAX_ROUND_TRIP_BYTES = 4 << 20;

    void write(List<RowChange> changes, NetChanges.InsertMode insertMode) throws SQLException {
        Map<TableName, NetChanges> tables = new LinkedHashMap<>();
        NetChanges net = null;
        for (RowChange change : changes) {
            TableBinding binding = change.binding;
            if (net == null || !net.binding.equals(binding)) {
                net = tables.get(binding.table.name());
                if (net == null || !net.binding.equals(binding)) {
                    if (net != null) {
                        flush(net);
                    }
                    net = new NetChanges(binding, insertMode);
                    tables.put(binding.table.name(), net);
                }
            }
            if (!net.merge(change)) {
                flush(net);
                // The sink does not look up MySQL's foreign keys from other databases. A table in another namespace
                // may therefore be this table's parent without being known as order-sensitive, so write it first.
                String namespace = binding.table.name().namespace();
                for (NetChanges other : binding.orderSensitive ? tables.values() : List.<NetChanges>of()) {
                    if (!other.binding.table.name().namespace().equals(namespace)) {
                        flush(other);
                    }
                }
                singleRows.apply(change);
            }
        }
        for (NetChanges remaining : tables.values()) {
            flush(remaining);
        }
    }

    private void flush(NetChanges net) throws SQLException {
        NetChanges.Result result = net.drain();
        if (!result.deletes().isEmpty()) {
            delete(net.binding, result.deletes());
        }
        if (!result.inserts().isEmpty() && !load(net.binding, result.inserts())) {
            insert(net.binding, result.inserts(), "");
        }
        if (!result.upserts().isEmpty()) {
            List<String> key = net.binding.keyNames();
            List<String> others = new ArrayList<>(net.binding.names());
            others.removeAll(key);
            insert(net.binding, result.upserts(), dialect.onConflict(key, others));
            List<List<Object>> images =
                    result.upserts().stream().map(Write::values).toList();
            KeyCollisionCheck.requireNoCollision(connection, dialect, net.binding, images);
        }
        for (Write update : result.partialUpdates()) {
            singleRows.upsert(update.change(), update.values());
        }
    }

    /** A large row goes as a parameter, because its text would be copied several times. */
    private boolean load(TableBinding binding, List<Write> rows) throws SQLException {
        return rows.stream().noneMatch(row -> LargeRowLimiter.isLarge(row.sizeBytes()))
                && dialect.load(
                        connection,
                        binding.table.name(),
                        binding.columns,
                        rows.stream().map(Write::values).toList());
    }

    private void delete(TableBinding binding, List<Write> keys) throws SQLException {
        String head = "DELETE FROM " + dialect.quote(binding.table.name()) + " WHERE ";
        KeyCondition condition = KeyCondition.of(dialect, binding);
        executeInChunks(keys, MAX_DELETED_KEYS, count -> head + condition.forKeys(count));
    }

    private void insert(TableBinding binding, List<Write> rows, String onConflict) throws SQLException {
        String head = dialect.insertInto(binding.table.name(), binding.names());
        String perRow = SingleRowWriter.placeholders(binding.columns.size());
        executeInChunks(
                rows, rows.size(), count -> head + String.join(",", Collections.nCopies(count, perRow)) + onConflict);
    }

    /** Without pipelining each statement costs a round trip, so it is as large as it can be. */
    private void executeInChunks(List<Write> rows, int maxRows, IntFunction<String> statementFor) throws SQLException {
        boolean pipelines = dialect.product().pipelinesStatements();
        int statementRows = Math.min(
                maxRows, MAX_STATEMENT_PARAMETERS / rows.get(0).values().size());
        for (int from = 0; from < rows.size(); ) {
            int available = countForRoundTrip(rows, from);
            int most = Math.min(available, statementRows);
            int count = pipelines
                    ? PIPELINED_ROWS.stream()
                            .filter(size -> size <= most)
                            .findFirst()
                            .orElseThrow()
                    : most;
            List<List<Object>> statements = new ArrayList<>();
            for (int left = pipelines ? available / count : 1; left > 0; left--, from += count) {
                List<Object> values = new ArrayList<>();
                rows.subList(from, from + count).forEach(row -> values.addAll(row.values()));
                statements.add(values);
            }
            if (statements.size() == 1) {
                connection.update(statementFor.apply(count), statements.get(0));
            } else {
                connection.updateEach(statementFor.apply(count), statements);
            }
        }
    }

    private static int countForRoundTrip(List<Write> rows, int from) {
        int end = from + 1;
        for (long bytes = rows.get(from).sizeBytes(); end < rows.size(); end++) {
            bytes += rows.get(end).sizeBytes();
            if (bytes > MAX_ROUND_TRIP_BYTES) {
                break;
            }
        }
        return end - from;
    }
}
