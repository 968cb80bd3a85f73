package dev.cistern.rows;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.rows.apply.RecordApplier;
import dev.cistern.rows.apply.RecordOutput;
import dev.cistern.rows.db.Checkpoints;
import dev.cistern.rows.db.RowDatabase;
import dev.cistern.rows.table.Accuracy;
import dev.cistern.rows.table.StoredTable;
import dev.cistern.rows.table.TableCatalogue;
import dev.cistern.rows.table.TableCatalogue.Progress;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** The open database of a store's kept rows, and the place in the log that it reflects. Use it under the rows' lock. */
final class WorkingCopy {
    /** Without a checkpoint, at most this many records are replayed. Beyond that, the tables are read from the source. */
    private static final long MAX_REBUILD_RECORDS = 5_000_000;

    private final Checkpoints checkpoints;
    private final ChangeLog log;
    private final RowDatabase db;
    private final TableCatalogue catalogue;
    private Optional<Progress> checkpoint;
    private Progress progress;

    /** Whether a transaction has been applied only in part. */
    private boolean midTransaction;

    /** The log's {@link ChangeLog#leaderChanges} when a writer began to run ahead of it; empty if the rows only follow the log. */
    private OptionalLong writtenUnder = OptionalLong.empty();

    private volatile Set<TableId> completeAtCheckpoint;
    private volatile long versionAtCheckpoint;

    private WorkingCopy(Checkpoints checkpoints, ChangeLog log) {
        this.checkpoints = checkpoints;
        this.log = log;
        db = checkpoints.open();
        catalogue = new TableCatalogue(db);
        try {
            checkpoint = catalogue.load();
        } catch (RuntimeException e) {
            db.close();
            throw e;
        }
        progress = checkpoint.orElse(new Progress(log.id(), log.status().nextOffset(), 0));
        completeAtCheckpoint = completeTables();
        versionAtCheckpoint = progress.unloggedVersion();
    }

    /** Opens the last checkpoint. If that is missing, or is of no use to this log, the rows start empty. */
    static WorkingCopy restore(Checkpoints checkpoints, ChangeLog log, RowsState state) {
        WorkingCopy copy = new WorkingCopy(checkpoints, log);
        if (copy.checkpoint.isPresent() && !copy.canCatchUp(state)) {
            copy.close();
            checkpoints.deleteAll();
            copy = new WorkingCopy(checkpoints, log);
        }
        if (copy.checkpoint.isEmpty()) {
            long end = state.logEnd();
            long start = Math.max(
                    log.status().firstOffset(),
                    state.entries().stream()
                            .mapToLong(RowsState.Entry::keptSince)
                            .reduce(end, Math::min));
            copy.progress = new Progress(log.id(), end - start > MAX_REBUILD_RECORDS ? end : start, 0);
        }
        log.retainFrom(copy.progress.nextOffset());
        return copy;
    }

    RowDatabase db() {
        return db;
    }

    TableCatalogue catalogue() {
        return catalogue;
    }

    long nextOffset() {
        return progress.nextOffset();
    }

    boolean isMidTransaction() {
        return midTransaction;
    }

    /** False if the rows hold changes that the log has lost, or lack changes that the log no longer has. */
    boolean canCatchUp(RowsState state) {
        return !midTransaction
                && !mayHoldUncommitted()
                && progress.logId().equals(log.id())
                && log.holds(progress.nextOffset())
                && progress.unloggedVersion() <= state.unloggedVersion();
    }

    /** Whether the rows ran ahead of a log that another leader may since have continued with other records. */
    boolean mayHoldUncommitted() {
        return writtenUnder.isPresent() && writtenUnder.getAsLong() != log.leaderChanges();
    }

    /** Replays the log up to the state's end, and then makes the tables agree with the state. */
    void catchUp(RowsState state, BooleanSupplier cancelled) {
        midTransaction = true;
        RecordApplier applier = new RecordApplier(
                catalogue, table -> state.isCaptured(table), new RecordOutput(table -> new TableSchema(1, table)));
        LogCursor cursor = log.cursorAt(progress.nextOffset());
        while (cursor.nextOffset() < state.logEnd()) {
            if (Thread.currentThread().isInterrupted() || cancelled.getAsBoolean()) {
                throw CisternException.retry(
                        "The kept rows were interrupted while catching up with the log", "Try again");
            }
            applier.apply(requireNonNull(cursor.next()), Reads.LOGGED);
        }
        catalogue.all().stream()
                .map(StoredTable::id)
                .filter(table -> state.find(table).isEmpty())
                .forEach(catalogue::drop);
        for (RowsState.Entry entry : state.entries()) {
            if (catalogue.find(entry.table()) == null) {
                catalogue.create(entry.table());
            } else if (entry.unloggedVersion() > progress.unloggedVersion()) {
                degrade(entry.table());
            }
        }
        endTransaction(cursor.nextOffset(), state);
    }

    void degrade(TableId table) {
        requireNonNull(catalogue.forUpdate(table)).completeness().degrade(Accuracy.STALE);
    }

    void beginTransaction(long leaderChanges) {
        writtenUnder = OptionalLong.of(leaderChanges);
        midTransaction = true;
    }

    void endTransaction(long nextOffset, RowsState state) {
        progress = new Progress(log.id(), nextOffset, state.unloggedVersion());
        midTransaction = false;
    }

    boolean hasChangedSinceCheckpoint() {
        return catalogue.hasUnstoredChanges() || !checkpoint.equals(Optional.of(progress));
    }

    /** The log must be durable up to {@link #nextOffset}. */
    void checkpoint() {
        catalogue.store(progress);
        checkpoint = Optional.empty();
        checkpoints.write(db);
        checkpoint = Optional.of(progress);
        completeAtCheckpoint = completeTables();
        versionAtCheckpoint = progress.unloggedVersion();
        log.retainFrom(progress.nextOffset());
    }

    /** Whether a replay from the checkpoint would leave a table complete. Any thread may ask. */
    boolean isCompleteInCheckpoint(RowsState.Entry entry) {
        return entry.unloggedVersion() <= versionAtCheckpoint && completeAtCheckpoint.contains(entry.table());
    }

    void close() {
        db.close();
    }

    private Set<TableId> completeTables() {
        return catalogue.all().stream()
                .filter(table -> table.completeness().isExact())
                .map(StoredTable::id)
                .collect(Collectors.toSet());
    }
}
