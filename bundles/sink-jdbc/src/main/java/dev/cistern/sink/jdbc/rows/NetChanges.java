package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.Op;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What some changes of one table come to: each row's last state, which a few large statements bring about. */
final class NetChanges {
    private static final int MAX_ROWS = 256;
    private static final int MAX_PARAMETERS = 30_000;
    private static final int MAX_WEIGHT = 1 << 20;

    /** Values for a statement, and the last change behind them. */
    private record Pending(List<Object> values, int weight, RowChange change) {}

    private final TargetConnection connection;
    private final TableBinding binding;
    private final SingleRowWriter singleRows;
    private final boolean takesBulk;
    private final boolean trustsInserts;
    private final Map<List<Object>, Pending> deleted = new LinkedHashMap<>();
    private final Map<List<Object>, Pending> written = new LinkedHashMap<>();
    /** Updates that leave columns as they are. */
    private final Map<List<Object>, Pending> patched = new LinkedHashMap<>();
    /** Those of the written rows that the source has only just made. */
    private final Set<List<Object>> fresh = new HashSet<>();
    /** Of a table without a key. */
    private final List<Pending> appended = new ArrayList<>();

    /** The flag lets it take for granted that an inserted row is not there, which saves the target a search. */
    NetChanges(TargetConnection connection, TableBinding binding, SingleRowWriter singleRows, boolean trustsInserts) {
        this.trustsInserts = trustsInserts;
        this.connection = connection;
        this.binding = binding;
        this.singleRows = singleRows;
        takesBulk = binding.allowsBulk();
    }

    TableBinding binding() {
        return binding;
    }

    boolean isOf(TableBinding other) {
        return binding.equals(other);
    }

    /** False for a change that must be applied by itself, after these. */
    boolean merge(RowChange change) {
        boolean whole = !change.after.contains(TargetValues.UNKNOWN);
        // A key change stays an UPDATE, because a DELETE could cascade into a table that the sink cannot see.
        if (!takesBulk || change.changesKey() || (!whole && change.op != Op.UPDATE)) {
            return false;
        }
        Pending row = new Pending(change.after, change.sizeBytes, change);
        if (binding.key.isEmpty()) {
            return !change.op.hasBefore() && appended.add(row);
        }
        List<Object> key = change.key();
        if (change.op == Op.DELETE) {
            List<Object> previous = binding.keyOf(change.before);
            written.remove(previous);
            patched.remove(previous);
            deleted.put(previous, new Pending(previous, change.sizeBytes, change));
        }
        if (!whole) {
            Map<List<Object>, Pending> into = written.containsKey(key) ? written : patched;
            into.merge(key, row, NetChanges::overlay);
        } else if (change.op != Op.DELETE) {
            if (deleted.remove(key) == null && trustsInserts && change.op == Op.INSERT) {
                fresh.add(key);
            }
            patched.remove(key);
            written.put(key, row);
        }
        return true;
    }

    /** Deletes go first, since the target may hold two keys equal that differ here. */
    void give() throws SQLException {
        if (!deleted.isEmpty()) {
            delete();
        }
        if (!written.isEmpty() || !appended.isEmpty()) {
            insert();
        }
        for (Pending patch : patched.values()) {
            singleRows.upsert(patch.change, patch.values);
        }
        deleted.clear();
        written.clear();
        patched.clear();
        fresh.clear();
        appended.clear();
    }

    private void delete() throws SQLException {
        Dialect dialect = connection.dialect();
        List<String> key = binding.keyNames().stream().map(dialect::quote).toList();
        String head = "DELETE FROM " + dialect.quote(binding.table.name()) + " WHERE ";
        if (key.size() == 1) {
            inChunks(deleted.values(), head + key.get(0) + " IN (", "?", ",", ")");
        } else {
            inChunks(deleted.values(), head, "(" + String.join(" = ? AND ", key) + " = ?)", " OR ", "");
        }
    }

    private void insert() throws SQLException {
        Dialect dialect = connection.dialect();
        List<String> key = binding.keyNames();
        List<String> others =
                binding.names().stream().filter(name -> !key.contains(name)).toList();
        List<Pending> replacing = new ArrayList<>();
        written.forEach((rowKey, row) -> (fresh.contains(rowKey) ? appended : replacing).add(row));
        String head = dialect.insertInto(binding.table.name(), binding.names());
        String each = SingleRowWriter.placeholders(binding.columns.size());
        if (!appended.isEmpty()) {
            inChunks(appended, head, each, ",", "");
        }
        if (!replacing.isEmpty()) {
            inChunks(replacing, head, each, ",", dialect.onConflict(key, others));
            KeyCollisionCheck.requireNoCollision(
                    connection, binding, replacing.stream().map(Pending::values).toList());
        }
    }

    /** A chunk's size is a power of two, so that the target meets few statements and keeps their plans. */
    private void inChunks(Collection<Pending> all, String head, String each, String separator, String tail)
            throws SQLException {
        List<Pending> rows = List.copyOf(all);
        int most = Math.min(MAX_ROWS, MAX_PARAMETERS / rows.get(0).values.size());
        for (int from = 0, count; from < rows.size(); from += count) {
            long weight = rows.get(from).weight;
            for (count = 1; count < most && from + count < rows.size(); count++) {
                weight += rows.get(from + count).weight;
                if (weight > MAX_WEIGHT) {
                    break;
                }
            }
            count = Integer.highestOneBit(count);
            List<Object> values = new ArrayList<>();
            rows.subList(from, from + count).forEach(row -> values.addAll(row.values));
            connection.update(head + String.join(separator, Collections.nCopies(count, each)) + tail, values);
        }
    }

    private static Pending overlay(Pending earlier, Pending later) {
        List<Object> values = new ArrayList<>(later.values);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) == TargetValues.UNKNOWN) {
                values.set(i, earlier.values.get(i));
            }
        }
        return new Pending(values, earlier.weight + later.weight, later.change);
    }
}
