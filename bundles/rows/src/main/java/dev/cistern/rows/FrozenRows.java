package dev.cistern.rows;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.rows.db.RowDatabase;
import dev.cistern.rows.table.RowFormat;
import dev.cistern.rows.table.StoredTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The kept rows as of one offset, on a snapshot of the database. */
final class FrozenRows implements RowsView {
    private static final Duration SYNC_TIMEOUT = Duration.ofSeconds(30);

    private final RowDatabase.@Nullable Frozen entries;
    private final long nextOffset;
    private final boolean listed;
    private final List<KeptTable> tables;
    private final Map<TableId, RowFormat> formats;

    private FrozenRows(
            RowDatabase.@Nullable Frozen entries, long nextOffset, List<StoredTable> stored, boolean listed) {
        this.entries = entries;
        this.nextOffset = nextOffset;
        this.listed = listed;
        tables = stored.stream().map(StoredTable::status).toList();
        formats = stored.stream().collect(Collectors.toMap(StoredTable::id, StoredTable::format));
    }

    static FrozenRows empty(long nextOffset, boolean listed) {
        return new FrozenRows(null, nextOffset, List.of(), listed);
    }

    static FrozenRows of(WorkingCopy copy, List<StoredTable> tables, boolean listed) {
        return new FrozenRows(copy.db().freeze(), copy.nextOffset(), tables, listed);
    }

    /** Waits until the log has synced what the rows reflect. Nobody may see a change that a crash could still undo. */
    FrozenRows onceDurableIn(ChangeLog log, long leaderChanges) throws InterruptedException {
        boolean durable = false;
        try {
            for (long end = log.status().nextOffset();
                    end < nextOffset;
                    end = log.status().nextOffset()) {
                if (!log.cursorAt(end).await(SYNC_TIMEOUT)) {
                    throw CisternException.retry(
                            "The log has not stored the latest changes of the kept rows",
                            "See the store's status, and try again");
                }
            }
            if (log.leaderChanges() != leaderChanges) {
                throw CisternException.retry("Another member has taken over the store", "Try again");
            }
            durable = true;
            return this;
        } finally {
            if (!durable) {
                close();
            }
        }
    }

    @Override
    public long nextOffset() {
        return nextOffset;
    }

    @Override
    public boolean isListed() {
        return listed;
    }

    @Override
    public List<KeptTable> tables() {
        return tables;
    }

    @Override
    public Supplier<@Nullable LogRecord> records(List<TableId> wanted) {
        List<RowFormat> withColumns = wanted.stream()
                .map(table -> requireNonNull(formats.get(table)))
                .filter(format -> !format.definition().columns().isEmpty())
                .toList();
        return new SnapshotRecords(
                withColumns, format -> requireNonNull(entries).scan(format.prefix()), nextOffset);
    }

    @Override
    public Supplier<@Nullable LogRecord> records(TableId table, Row withKey) {
        return new SnapshotRecords(
                List.of(requireNonNull(formats.get(table))),
                format -> requireNonNull(entries).scan(format.keyOf(withKey)),
                nextOffset);
    }

    @Override
    public TableDefinition definitionOf(TableId table) {
        return requireNonNull(formats.get(table)).definition();
    }

    @Override
    public void close() {
        if (entries != null) {
            entries.close();
        }
    }
}
