package dev.cistern.runtime.sink;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.RecordRefusedException;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.runtime.compare.SinkTasks;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.config.SinkFiles.SinkMetadata;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.search.RecordSelector;
import dev.cistern.runtime.snapshot.GapRepairs;
import dev.cistern.runtime.store.Stores;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a sink's target. It delivers the log's records, starting at the position that the target holds. It
 * runs on the supervisor's thread, and any thread may abort it.
 */
final class DeliveryAttempt implements Supervisor.Attempt {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(250);
    private static final Duration POLL_TIMEOUT_DURING_COMPARISON = Duration.ofMillis(2);
    private static final String RESYNC_REMEDY = "Bring the target or its consumers up to date";

    /** Stops the sink at a {@code gap} or {@code statement} record. Its remedy already says how to skip the record. */
    private static final class MissingChangesException extends CisternException {
        MissingChangesException(String reason, String remedy) {
            super(Kind.FATAL, reason, remedy);
        }
    }

    private final DeliveryDependencies dependencies;
    private final SinkConfig config;
    private final SinkFiles files;
    private final SinkProgress progress;
    private final ChangeLog log;
    private final Stores stores;
    private final SinkTasks tasks;
    private final DeliveryContext context;
    private volatile boolean aborted;
    private volatile @Nullable SinkWriter current;
    private @Nullable InitialLoad load;
    private @Nullable RecordProjector projector;

    DeliveryAttempt(
            DeliveryDependencies dependencies, SinkFiles files, SinkProgress progress, Stores stores, SinkTasks tasks) {
        this.stores = stores;
        this.tasks = tasks;
        this.dependencies = dependencies;
        this.files = files;
        this.progress = progress;
        config = dependencies.config();
        log = dependencies.log();
        context = new DeliveryContext(dependencies, progress, stores);
    }

    @Override
    public void run(Runnable onRunning) {
        LargeRowLimiter.useBackgroundQuota();
        RecordRefusedException refusal = null;
        while (!aborted) {
            // Connecting fences off the other writers, which a deposed member must not do to its successor.
            dependencies.leadership().confirm();
            try (SinkWriter writer = createWriter()) {
                current = writer;
                if (!aborted) {
                    LogCursor cursor = resume(writer);
                    onRunning.run();
                    if (!deliver(
                            cursor, writer, refusal == null ? Long.MAX_VALUE : endBefore(refusal, cursor, writer))) {
                        continue;
                    }
                }
                break;
            } catch (RecordRefusedException e) {
                if (refusal != null && e.offset() >= refusal.offset()) {
                    break;
                }
                // Reconnect and deliver the batch up to the refused record, so that skipping it skips no other.
                refusal = e;
            } catch (OffsetOutOfRangeException e) {
                // The next connection finds that retention has overtaken the sink, and starts over.
                if (!e.isRemoved() || load == null || !load.canStartOver()) {
                    throw outOfRange(e);
                }
            } catch (CisternException e) {
                throw Secrets.explainLogin(e, config.target().password());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            } finally {
                Optional.ofNullable(load).ifPresent(InitialLoad::close);
                progress.save();
            }
        }
        if (refusal != null) {
            throw refusal.getCause() instanceof MissingChangesException missing
                    ? missing
                    : refusal.orElse("skip it with " + seekCommand(String.valueOf(refusal.offset() + 1)));
        }
    }

    @Override
    public void abort() {
        aborted = true;
        Optional.ofNullable(current).ifPresent(SinkWriter::abort);
    }

    private SinkWriter createWriter() {
        if (!config.excludedColumns().isEmpty()) {
            List<FilterPattern> patterns = requireNonNull(dependencies.filter())
                    .columnPatterns(FilterRules.EXCLUDE_COLUMNS.key(), config.excludedColumns());
            projector = new RecordProjector(new ExcludedColumns(patterns, files, log, progress));
        }
        SinkWriter writer = dependencies.provider().create(config.target(), context);
        return projector == null ? writer : new ProjectingWriter(writer, projector);
    }

    /** Connects, decides where delivery starts, and stores that offset in the target. */
    private LogCursor resume(SinkWriter writer) throws InterruptedException {
        SinkMetadata metadata = files.readMetadata();
        Optional<SinkPosition> stored = writer.connect()
                .or(() -> dependencies.provider().storesPosition()
                                || metadata.logId().isEmpty()
                        ? Optional.empty()
                        : Optional.of(progress.positionAt(progress.offset())));
        if (stored.isEmpty()
                && metadata.movedTo().isEmpty()
                && !metadata.logId().isEmpty()) {
            throw CisternException.fatal(
                    "This sink had reached offset " + progress.offset() + ", but its target holds no offset for it",
                    "Correct the settings; if the target is a new one, say where to begin with "
                            + seekCommand("earliest"));
        }
        // Two instances of the same sink would otherwise fence each other out forever.
        if (stored.filter(progress::isTakenOver).isPresent()) {
            throw CisternException.fatal(
                    "Another instance of this sink has taken over",
                    "To continue here, stop the other instance and then start this sink");
        }
        long start =
                metadata.movedTo().orElse(stored.map(SinkPosition::nextOffset).orElse(progress.offset()));
        if (metadata.logId().isEmpty() && start != progress.offset()) {
            progress.warn(
                    "from",
                    "The sink went on at offset " + start
                            + ", where an earlier sink of the same name ended. Move it to begin elsewhere.");
        }
        boolean isNew = stored.isEmpty() && metadata.logId().isEmpty();
        load = new InitialLoad(dependencies, files, progress, stores.get(config.store()), context::matcherOf, isNew);
        long first = log.status().firstOffset();
        if (start < first && load.canStartOver()) {
            start = startOver(load, first);
        } else if (isNew && first > 0 && load.isPending()) {
            start = load.skipToKeptRows().orElse(start);
        } else if (writer.keepsTransactionsWhole() && stored.isPresent()) {
            deliverHeldBack(writer, stored.get().nextOffset(), start);
        }
        LogCursor cursor = new ReservingCursor(log, start);
        // Both the target and the metadata store the start before delivery begins, so a crash here repeats nothing.
        commit(writer, start);
        SinkMetadata updated = new SinkMetadata(log.id(), metadata.stopped(), OptionalLong.empty());
        if (!updated.equals(metadata)) {
            files.writeMetadata(updated);
        }
        return cursor;
    }

    /** A stream goes on at the oldest record, since the kept rows would not tell its consumers of the retained deletes. */
    private long startOver(InitialLoad rows, long firstOffset) throws InterruptedException {
        rows.startOver();
        if (dependencies.provider().keepsCopy()) {
            return rows.skipToKeptRows().orElse(firstOffset);
        }
        progress.warn(
                "overtaken",
                "Retention removed records before offset " + firstOffset
                        + " that the sink had not delivered, so it sends all rows again. Consumers were not told of the rows that those records deleted.");
        return firstOffset;
    }

    /**
     * Handles a move past a refused record in the middle of a transaction. The sink had stopped before that whole
     * transaction, so the records before the refused one are written now, and only that one is skipped.
     */
    private void deliverHeldBack(SinkWriter writer, long from, long movedTo) {
        if (from < movedTo && from >= log.status().firstOffset() && endOfWholeTransactions(from, movedTo) == from) {
            commit(writer, from);
            Predicate<LogRecord> wanted = recordFilter();
            LogCursor cursor = log.cursorAt(from);
            while (cursor.nextOffset() < movedTo - 1) {
                writeIfWanted(requireNonNull(cursor.next()), wanted, writer);
            }
        }
    }

    /** The offset at which delivery must stop because of a refused record. */
    private long endBefore(RecordRefusedException refusal, LogCursor cursor, SinkWriter writer) {
        return writer.keepsTransactionsWhole()
                ? endOfWholeTransactions(cursor.nextOffset(), refusal.offset())
                : refusal.offset();
    }

    /** The offset after the last {@code commit} record in a range, or the range's start if it has none. */
    private long endOfWholeTransactions(long from, long to) {
        long end = from;
        LogCursor cursor = log.cursorAt(from);
        while (cursor.nextOffset() < to) {
            LogRecord record = cursor.next();
            if (record == null) {
                break;
            }
            end = record.op() == Op.COMMIT ? cursor.nextOffset() : end;
        }
        return end;
    }

    /** Returns false if a task of a comparison has failed, so that delivery must go on with a new writer. */
    private boolean deliver(LogCursor cursor, SinkWriter writer, long end) throws InterruptedException {
        Predicate<LogRecord> wanted = recordFilter();
        boolean maySplitTransactions = !writer.keepsTransactionsWhole();
        InitialLoad rows = requireNonNull(load);
        while (!aborted) {
            if (rows.isDueAt(cursor.nextOffset())) {
                Runnable commit = () -> commit(writer, cursor.nextOffset());
                commit.run();
                rows.deliver(writer, commit, () -> aborted);
                continue;
            }
            LogRecord record = cursor.next();
            long offset = record == null ? cursor.nextOffset() : record.offset();
            if (tasks.isDueAt(offset) && !tasks.runAt(offset, writer, () -> commitIfNeeded(writer, offset))) {
                return false;
            }
            if (record == null) {
                commitAndAwait(cursor, writer);
            } else if (record.offset() >= end) {
                commit(writer, record.offset());
                break;
            } else {
                writeIfWanted(record, wanted, writer);
                if ((maySplitTransactions || record.op() == Op.COMMIT) && writer.isFull()) {
                    commit(writer, cursor.nextOffset());
                }
            }
        }
        return true;
    }

    private Predicate<LogRecord> recordFilter() {
        FilterEngine engine = dependencies.filter();
        if (engine == null || config.rules().includesEverything()) {
            return record -> true;
        }
        TableFilter tables = engine.compile(config.rules());
        return record -> RecordSelector.wants(tables, record);
    }

    /** At the end of the log, commits the open batch and then waits for more records. */
    private void commitAndAwait(LogCursor cursor, SinkWriter writer) throws InterruptedException {
        if (!writer.isEmpty() || progress.isEmptyCommitDue(cursor.nextOffset())) {
            commit(writer, cursor.nextOffset());
        }
        InitialLoad rows = requireNonNull(load);
        rows.poll();
        boolean comparing = tasks.areExpected();
        if (!comparing) {
            writer.comparer().ifPresent(CopyComparer::end);
        }
        if (!rows.isDueAt(cursor.nextOffset())
                && !cursor.await(comparing ? POLL_TIMEOUT_DURING_COMPARISON : POLL_TIMEOUT)) {
            progress.saveIfDue();
        }
    }

    private void writeIfWanted(LogRecord record, Predicate<LogRecord> wanted, SinkWriter writer) {
        if (projector != null) {
            projector.observe(record);
        }
        if (!wanted.test(record)) {
            return;
        }
        if (record.op() == Op.GAP && passGap(record)) {
            return;
        }
        if (record.op() == Op.STATEMENT && context.canRepair()) {
            // A statement can change other tables than its own, through a trigger or a foreign key.
            requireNonNull(load).startOver();
            return;
        }
        if (record.op() == Op.GAP || record.op() == Op.STATEMENT) {
            throw RecordRefusedException.of(record.offset(), missingChangesAt(record));
        }
        context.write(record, writer, requireNonNull(load));
    }

    /** A copy has its tables read again. Any other sink passes a gap only if a snapshot is already on its way. */
    private boolean passGap(LogRecord gap) {
        TableSchema schema = gap.schema();
        TableId table = schema == null ? null : schema.table();
        InitialLoad rows = requireNonNull(load);
        if (GapRepairs.isCoveredBySnapshot(log, table, gap.offset())) {
            if (table != null && context.canRepair()) {
                rows.await(table);
            }
        } else if (!context.canRepair()) {
            progress.stopAtGap(table, gap.offset());
            return false;
        } else if (table == null) {
            rows.startOver();
        } else {
            rows.repair(table);
        }
        return true;
    }

    private MissingChangesException missingChangesAt(LogRecord record) {
        String remedy = RESYNC_REMEDY + ", then go on with " + seekCommand(String.valueOf(record.offset() + 1));
        if (record.op() == Op.STATEMENT) {
            return new MissingChangesException(
                    "The source logged a change" + locationOf(record) + " as SQL, without its rows", remedy);
        }
        return new MissingChangesException(
                "The log has a gap" + locationOf(record) + ": "
                        + record.fields().text(Field.REASON).orElse(""),
                remedy + "; or, where the source has snapshots, run cdc:snapshot " + config.store());
    }

    private static String locationOf(LogRecord record) {
        TableSchema schema = record.schema();
        return (schema == null ? "" : " of " + schema.table()) + " at offset " + record.offset();
    }

    private void commitIfNeeded(SinkWriter writer, long nextOffset) {
        if (!writer.isEmpty() || nextOffset != progress.offset()) {
            commit(writer, nextOffset);
        }
    }

    private void commit(SinkWriter writer, long nextOffset) {
        if (!dependencies.leadership().isHeld()) {
            dependencies.leadership().confirm();
        }
        writer.commit(progress.positionAt(nextOffset));
        progress.advanceTo(nextOffset);
        if (!dependencies.provider().storesPosition()) {
            progress.save();
        }
    }

    private CisternException outOfRange(OffsetOutOfRangeException cause) {
        return cause.isRemoved()
                ? CisternException.fatal(
                        "Retention has removed records that the sink had not delivered",
                        RESYNC_REMEDY + ", then go on with " + seekCommand("earliest"))
                : CisternException.fatal(
                        "The target holds more than the log, which ends at offset " + cause.nextOffset(),
                        "If the log comes from a backup, let capture catch up or run cdc:repair --restored "
                                + config.store() + ", then start the sink");
    }

    private String seekCommand(String position) {
        return files.seekCommand(config.store(), position);
    }
}
