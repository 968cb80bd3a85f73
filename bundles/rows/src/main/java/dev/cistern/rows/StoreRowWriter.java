package dev.cistern.rows;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.rows.Collation;
import dev.cistern.api.rows.KeepRules;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.rows.Unlogged;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.rows.apply.RecordApplier;
import dev.cistern.rows.apply.RecordOutput;
import dev.cistern.rows.apply.Registry;
import dev.cistern.rows.table.Accuracy;
import dev.cistern.rows.table.StoredRow;
import dev.cistern.rows.table.StoredTable;
import dev.cistern.rows.table.TableCatalogue;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Feeds one connection attempt's transactions to the kept rows, and records in the log's state which tables are kept. */
final class StoreRowWriter implements RowWriter, Registry {
    private final StoreRows rows;
    private final RowsState state;
    private final KeepRules rules;
    private final LogWriter log;
    private final long leaderChanges;
    private final RecordOutput output;
    private final IntFunction<TableSchema> schemas;

    /** The tables that the current transaction has changed without a record. */
    private final Set<TableId> changedUnlogged = new HashSet<>();

    /** The tables that the current transaction may have completed, or made incomplete. */
    private final Set<TableId> reassessed = new HashSet<>();

    private @Nullable RecordApplier applier;
    private LogRecord view = new LogRecord();
    private int lastSchemaId;
    private boolean lastIsCaptured;

    StoreRowWriter(StoreRows rows, RowsState state, KeepRules rules, LogWriter log, long leaderChanges) {
        this.leaderChanges = leaderChanges;
        this.rows = rows;
        this.state = state;
        this.rules = rules;
        this.log = log;
        output = new RecordOutput(log::defineSchema);
        schemas = log::schema;
    }

    @Override
    public boolean isActive() {
        return rules.keepsAny() || rows.current().isPresent();
    }

    @Override
    public void apply(ChangeSource changes, Reads reads, ChangeSink sink) {
        change(applying -> {
            output.sendTo((data, offset, length) -> {
                if (isCaptured(RecordWriter.schemaIdOf(data, offset, length))) {
                    sink.accept(data, offset, length);
                }
            });
            changes.drainTo((data, offset, length) -> {
                if (apply(applying, view.wrap(0, data, offset, length, schemas), reads)) {
                    sink.accept(data, offset, length);
                }
            });
            // The old view would keep the last record in memory, however large it is.
            view = new LogRecord();
        });
    }

    @Override
    public void applyRules() {
        if (rows.current().isEmpty()) {
            return;
        }
        change(applying -> {
            for (StoredTable table : catalogue().all()) {
                TableId id = table.id();
                boolean moved = state.isCaptured(id) != rules.captures(id);
                boolean awaitsRepair = rules.canRepair()
                        && rules.captures(id)
                        && table.status().state() == KeptTable.State.REPAIRING;
                if (!(rules.keeps(id) || awaitsRepair) || moved || rules.hidesAnyOf(table.definition())) {
                    table.erase();
                    applying.drop(id);
                    applying.register(id);
                    // Other members still have the erased rows.
                    changedUnlogged.add(id);
                }
            }
        });
        rows.runWithLock(() -> {
            if (!rules.keepsAny()) {
                rows.deleteIfUnused();
                applier = null;
            }
        });
    }

    @Override
    public boolean isListed() {
        return rows.withLock(() -> state.listedSettings().isPresent());
    }

    @Override
    public void markListed() {
        rows.runWithLock(() -> state.setListedSettings(rules.settings(), log));
    }

    @Override
    public void register(Collection<TableId> tables) {
        List<TableId> missing = tables.stream()
                .filter(table -> rules.keeps(table) && state.find(table).isEmpty())
                .toList();
        if (!missing.isEmpty()) {
            change(applying -> missing.forEach(applying::register));
        }
    }

    @Override
    public void discard(TableId table) {
        if (state.find(table).isPresent()) {
            change(applying -> {
                catalogue().create(table);
                changedUnlogged.add(table);
            });
        }
    }

    @Override
    public void forget(TableId table) {
        if (state.find(table).isPresent()) {
            change(applying -> applying.drop(table));
        }
    }

    @Override
    public List<KeptTable> incompleteTables() {
        return rows.current().stream()
                .flatMap(copy -> copy.catalogue().all().stream())
                .filter(table -> !table.completeness().isExact())
                .map(StoredTable::status)
                .toList();
    }

    @Override
    public void markIncomplete(TableId id, Unlogged changes) {
        StoredTable table = applier == null ? null : applier.register(id);
        if (table != null) {
            table.completeness().degrade(changes == Unlogged.DELETES ? Accuracy.NO_ROW_MISSING : Accuracy.STALE);
            changedUnlogged.add(id);
        }
    }

    @Override
    public Optional<KeptTable> status(TableId table) {
        return stored(table).map(StoredTable::status);
    }

    @Override
    public boolean hasGap(TableId table) {
        return stored(table).filter(found -> found.completeness().hasGap()).isPresent();
    }

    @Override
    public List<TableId> lostRepairs() {
        return rows.withLock(() -> state.entries().stream()
                .filter(entry -> entry.captured() && entry.awaitsRepair())
                .map(RowsState.Entry::table)
                .filter(table -> status(table)
                        .filter(kept -> kept.state() == KeptTable.State.UNREAD)
                        .isPresent())
                .toList());
    }

    @Override
    public Optional<TableSchema> searchableSchema(TableId table) {
        return stored(table)
                .filter(found -> found.completeness().hasEveryRow())
                .map(found -> log.defineSchema(found.definition()));
    }

    @Override
    public Optional<Row> find(TableId table, Row image) {
        return stored(table).map(found -> found.get(found.keyOf(image))).map(StoredRow::row);
    }

    @Override
    public void forEachMatch(
            TableId table, List<Integer> columns, Row values, @Nullable Collation collation, Consumer<Row> action) {
        requireNonNull(catalogue().forUpdate(table)).forEachMatch(columns, values, collation, action);
    }

    @Override
    public boolean prepareCheckpoint() {
        WorkingCopy copy = rows.current().orElse(null);
        if (copy == null) {
            return false;
        }
        copy.db().damage().ifPresent(damage -> {
            throw damage;
        });
        if (!rows.withLock(() -> copy.hasChangedSinceCheckpoint() && rows.takeCheckpointTurn())) {
            return false;
        }
        copy.db().flush();
        return true;
    }

    @Override
    public void checkpoint() {
        rows.runWithLock(() -> rows.current()
                .filter(copy -> !copy.isMidTransaction() && copy.hasChangedSinceCheckpoint())
                .ifPresent(WorkingCopy::checkpoint));
    }

    @Override
    public void close() {
        rows.writerClosed();
    }

    @Override
    public boolean keeps(TableId table) {
        return rules.keeps(table);
    }

    @Override
    public boolean canRepair() {
        return rules.canRepair();
    }

    @Override
    public void added(TableId table) {
        state.put(
                new RowsState.Entry(table, rules.captures(table), rows.require().nextOffset(), 0, false), log);
        if (!rules.captures(table)) {
            changedUnlogged.add(table);
        }
    }

    @Override
    public void renamed(TableId from, TableId to) {
        RowsState.Entry entry = state.find(from).orElseThrow();
        state.remove(from, log);
        state.put(
                new RowsState.Entry(
                        to, entry.captured(), entry.keptSince(), entry.unloggedVersion(), entry.awaitsRepair()),
                log);
    }

    @Override
    public void removed(TableId table) {
        state.remove(table, log);
    }

    @Override
    public void mayHaveMissedTables() {
        state.setListedSettings(null, log);
    }

    /** Applies a record, and returns whether it goes on to the log. */
    private boolean apply(RecordApplier applying, LogRecord record, Reads reads) {
        Op op = record.op();
        if (op == Op.DDL || op == Op.SNAPSHOT_END || op == Op.TRUNCATE) {
            Optional.ofNullable(record.schema()).ifPresent(schema -> reassessed.add(schema.table()));
        }
        if (reads == Reads.SILENT) {
            if (op == Op.SNAPSHOT_END) {
                // No record shows what was read, so only a checkpoint keeps it, and brings it to other members.
                rows.hastenCheckpoint();
            }
            if (op != Op.GAP) {
                applying.apply(record, reads);
            }
            return false;
        }
        boolean unchanged = applying.apply(record, reads);
        TableSchema schema = record.schema();
        if (schema != null && (op.hasBefore() || op.hasAfter()) && !isCaptured(schema.id())) {
            changedUnlogged.add(schema.table());
            return false;
        }
        return unchanged;
    }

    private boolean isCaptured(int schemaId) {
        if (schemaId != lastSchemaId) {
            lastSchemaId = schemaId;
            lastIsCaptured = rules.captures(log.schema(schemaId).table());
        }
        return lastIsCaptured;
    }

    /**
     * Runs one atomic change of the rows. If it fails, they stay marked as partly changed, and the next writer restores
     * the checkpoint.
     */
    private void change(Consumer<RecordApplier> change) {
        rows.runWithLock(() -> {
            WorkingCopy copy = rows.require();
            if (copy.isMidTransaction()) {
                throw CisternException.retry("An earlier change of the kept rows has failed", "Cistern restores them");
            }
            if (applier == null) {
                applier = new RecordApplier(copy.catalogue(), this, output);
            }
            long start = log.nextOffset();
            copy.endTransaction(start, state);
            copy.beginTransaction(leaderChanges);
            applier.beginTransaction();
            change.accept(applier);
            changedUnlogged.forEach(table -> state.recordUnloggedChange(table, log));
            reassessed.addAll(changedUnlogged);
            reassessed.forEach(this::recordWhetherRepairing);
            reassessed.clear();
            changedUnlogged.clear();
            // The log adds a commit record to a transaction that has any records.
            copy.endTransaction(log.nextOffset() == start ? start : log.nextOffset() + 1, state);
        });
    }

    private void recordWhetherRepairing(TableId table) {
        status(table)
                .map(KeptTable::state)
                .filter(now -> now != KeptTable.State.UNREAD)
                .ifPresent(now -> state.setAwaitsRepair(table, now == KeptTable.State.REPAIRING, log));
    }

    private Optional<StoredTable> stored(TableId table) {
        return rows.current().map(copy -> copy.catalogue().find(table));
    }

    private TableCatalogue catalogue() {
        return rows.require().catalogue();
    }
}
