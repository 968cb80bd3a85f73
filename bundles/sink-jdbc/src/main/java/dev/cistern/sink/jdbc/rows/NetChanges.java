package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.Op;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Merges consecutive changes of one table into their net effect, which has at most one write for each key. This class
 * runs no SQL; {@link BulkWriter} writes the result. Only one thread may use it.
 */
final class NetChanges {
    /** How a row that the source inserted is written. */
    enum InsertMode {
        /** A plain INSERT, which saves the target a lookup but fails if the row exists. */
        INSERT,
        UPSERT
    }

    /** The values to write, which for a delete are only the key, and the last change that contributed to them. */
    record Write(List<Object> values, int sizeBytes, RowChange change) {}

    /** The net effect. Deletes must be written first, since the target's collation may equate two distinct keys. */
    record Result(List<Write> deletes, List<Write> inserts, List<Write> upserts, List<Write> partialUpdates) {}

    final TableBinding binding;
    private final boolean allowsBulk;
    private final InsertMode insertMode;

    private final Map<List<Object>, Write> deletes = new LinkedHashMap<>();
    private final Map<List<Object>, Write> wholeRows = new LinkedHashMap<>();
    /** Updates with UNKNOWN columns, which must keep the values that they have in the target. */
    private final Map<List<Object>, Write> partialUpdates = new LinkedHashMap<>();
    /** The keys of the whole rows that are assumed to be missing from the target. */
    private final Set<List<Object>> newKeys = new HashSet<>();

    private final List<Write> keylessInserts = new ArrayList<>();

    NetChanges(TableBinding binding, InsertMode insertMode) {
        this.binding = binding;
        this.insertMode = insertMode;
        allowsBulk = binding.allowsBulk();
    }

    /** Returns false if the change cannot be merged. The caller must then write the net effect, and then the change. */
    boolean merge(RowChange change) {
        boolean partial = change.after.contains(TargetValues.UNKNOWN);
        // A key change stays an UPDATE, because a DELETE could cascade into a table that the sink cannot see.
        if (!allowsBulk || change.changesKey() || (partial && change.op != Op.UPDATE)) {
            return false;
        }
        Write row = new Write(change.after, change.sizeBytes, change);
        if (binding.key.isEmpty()) {
            return !change.op.hasBefore() && keylessInserts.add(row);
        }
        List<Object> key = change.key();
        if (change.op == Op.DELETE) {
            wholeRows.remove(key);
            partialUpdates.remove(key);
            deletes.put(key, new Write(key, change.sizeBytes, change));
        } else if (partial) {
            (wholeRows.containsKey(key) ? wholeRows : partialUpdates).merge(key, row, NetChanges::overlay);
        } else {
            if (deletes.remove(key) == null && insertMode == InsertMode.INSERT && change.op == Op.INSERT) {
                newKeys.add(key);
            }
            partialUpdates.remove(key);
            wholeRows.put(key, row);
        }
        return true;
    }

    /** Returns the net effect of the changes so far, and forgets them. */
    Result drain() {
        Result result = new Result(
                List.copyOf(deletes.values()),
                new ArrayList<>(keylessInserts),
                new ArrayList<>(),
                List.copyOf(partialUpdates.values()));
        wholeRows.forEach((key, row) -> (newKeys.contains(key) ? result.inserts : result.upserts).add(row));
        List.of(deletes, wholeRows, partialUpdates).forEach(Map::clear);
        newKeys.clear();
        keylessInserts.clear();
        return result;
    }

    private static Write overlay(Write earlier, Write later) {
        List<Object> values = new ArrayList<>(later.values);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) == TargetValues.UNKNOWN) {
                values.set(i, earlier.values.get(i));
            }
        }
        return new Write(values, earlier.sizeBytes + later.sizeBytes, later.change);
    }
}
