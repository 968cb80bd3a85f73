package dev.cistern.rows.apply;

import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.Row;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.rows.table.Accuracy;
import dev.cistern.rows.table.Completeness;
import dev.cistern.rows.table.StoredRow;
import dev.cistern.rows.table.StoredTable;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Applies a read of the source's table to the kept rows. Every row that the read or a change confirms gets the read's
 * number. The rows that still have an older number at the end have vanished, and become derived deletes.
 */
final class TableReads {
    private final RecordOutput output;

    /** The tables that were empty when their read began, so that no row can have vanished. */
    private final Set<StoredTable> startedEmpty = Collections.newSetFromMap(new WeakHashMap<>());

    TableReads(RecordOutput output) {
        this.output = output;
    }

    void begin(StoredTable table, Reads kind) {
        // Without a key, a read cannot replace a row that a consumer holds, and would add a second copy of it.
        if (kind == Reads.LOGGED && !table.hasKey()) {
            output.deleteBeforeSnapshot(table);
            table.clear();
        }
        startedEmpty.remove(table);
        if (table.isEmpty()) {
            startedEmpty.add(table);
        }
        table.setDefaults(ColumnDefaults.of(table.definition()));
        table.completeness().beginRead(kind);
    }

    /** A silent read of a table that consumers already hold emits what differs, since they get no {@code read}. */
    void read(StoredTable table, Row row, Reads kind) {
        int read = table.completeness().read();
        boolean emits = kind == Reads.SILENT && table.completeness().accuracy() != Accuracy.UNREAD;
        byte[] key = table.keyOf(row);
        StoredRow kept = emits || table.hasIndexes() || !table.hasKey() ? table.get(key) : null;
        if (table.hasKey()) {
            if (emits && (kept == null || !kept.row().isWhole() || RowChanges.differs(kept.row(), row))) {
                output.derive(table, kept == null ? null : kept.row(), row, Fields.NONE);
            }
            table.put(key, kept, new StoredRow(row, read, 1, 0));
        } else {
            StoredRow counted = kept == null ? new StoredRow(row, read, 0, 0) : kept.asOf(read);
            if (emits && counted.unconfirmed() == 0) {
                output.derive(table, null, row, Fields.NONE);
            }
            table.put(
                    key, kept, new StoredRow(row, read, counted.copies() + 1, Math.max(0, counted.unconfirmed() - 1)));
        }
    }

    void end(StoredTable table, Fields fields, Reads kind) {
        Completeness completeness = table.completeness();
        if (Outcome.DROPPED.isIn(fields)) {
            completeness.degrade(Accuracy.STALE);
        }
        if (!completeness.isReading(kind)) {
            return;
        }
        boolean mayHaveVanishedRows = !startedEmpty.remove(table);
        if (!Outcome.DONE.isIn(fields)) {
            completeness.abandonRead();
            return;
        }
        if (mayHaveVanishedRows) {
            table.forEach((key, stored) -> deleteUnconfirmed(table, key, stored.asOf(completeness.read())));
        }
        table.forgetOldVersions();
        completeness.finishRead();
    }

    private void deleteUnconfirmed(StoredTable table, byte[] key, StoredRow stored) {
        if (stored.unconfirmed() > 0) {
            for (long copy = 0; copy < stored.unconfirmed(); copy++) {
                output.derive(table, stored.row(), null, Fields.NONE);
            }
            table.put(key, stored, new StoredRow(stored.row(), stored.read(), stored.copies(), 0));
        }
    }
}
