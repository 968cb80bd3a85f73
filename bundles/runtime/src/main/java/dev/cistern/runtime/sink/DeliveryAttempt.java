package dev.cistern.runtime.sink;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.RecordRefusedException;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.config.SinkFiles.SinkMetadata;
import dev.cistern.runtime.consumer.RecordSelector;
import dev.cistern.runtime.lifecycle.MissingBundleErrors;
import dev.cistern.runtime.lifecycle.Supervisor;
import dev.cistern.runtime.snapshot.GapRepairs;
import dev.cistern.runtime.state.SourceKindState;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Feeds a writer from the log, from the position that its target holds. */
final class DeliveryAttempt implements Supervisor.Attempt, SinkContext {
    private static final Duration PATIENCE = Duration.ofMillis(250);
    /** A stretch of the log that gives the target nothing is worth no more commits than this. */
    private static final long EMPTY_COMMIT_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final String AFTER_LOSS = "Bring the target or its consumers up to date";

    private final DeliveryDependencies wiring;
    private final SinkFiles files;
    private final SinkProgress progress;
    private final ChangeLog log;
    private final Stores stores;
    private volatile boolean aborted;
    private volatile @Nullable SinkWriter current;
    private long committedAtNanos;

    DeliveryAttempt(DeliveryDependencies wiring, SinkFiles files, SinkProgress progress, Stores stores) {
        this.stores = stores;
        this.wiring = wiring;
        this.files = files;
        this.progress = progress;
        log = wiring.log();
    }

    @Override
    public void run(Runnable running) {
        LargeRowLimiter.useBackgroundQuota();
        RecordRefusedException refusal = null;
        while (!aborted) {
            try (SinkWriter writer = wiring.provider().create(wiring.config().target(), this)) {
                current = writer;
                if (!aborted) {
                    LogCursor cursor = resume(writer);
                    running.run();
                    deliver(cursor, writer, refusal == null ? Long.MAX_VALUE : endBefore(refusal, cursor, writer));
                }
                break;
            } catch (RecordRefusedException e) {
                if (refusal != null && e.offset() >= refusal.offset()) {
                    break;
                }
                // The records before it in its batch go again, so that skipping it skips no other.
                refusal = e;
            } catch (OffsetOutOfRangeException e) {
                throw outOfRange(e);
            } catch (CisternException e) {
                throw Secrets.explainLogin(e, wiring.config().target().password());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            } finally {
                progress.save();
            }
        }
        if (refusal != null) {
            String seek = seekTo(String.valueOf(refusal.offset() + 1));
            throw refusal.remedy().equals(AFTER_LOSS)
                    ? CisternException.fatal(
                            refusal.reason(), AFTER_LOSS + ", then go on with " + seek + repairBy(refusal))
                    : refusal.orElse("skip it with " + seek);
        }
    }

    @Override
    public void abort() {
        aborted = true;
        Optional.ofNullable(current).ifPresent(SinkWriter::abort);
    }

    @Override
    public Optional<InetSocketAddress> sourceAddress(int defaultPort) {
        return store().flatMap(Store::source)
                .filter(server -> !server.host().isEmpty())
                .map(server -> new InetSocketAddress(server.host(), server.port() < 0 ? defaultPort : server.port()));
    }

    @Override
    public Optional<String> sourceIdentity() {
        return SourceKindState.serverOf(log);
    }

    @Override
    public boolean captures(TableId table) {
        FilterEngine engine = stores.services().first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter);
        return store().filter(store -> store.captures(table, engine)).isPresent();
    }

    @Override
    public String logId() {
        return log.id();
    }

    @Override
    public MessageRenderer newMessages() {
        return wiring.format()
                .newMessages(SourceKindState.of(wiring.config().target().prefix(), log));
    }

    @Override
    public void warn(String topic, @Nullable String text) {
        progress.warn(topic, text);
    }

    private Optional<Store> store() {
        return stores.find(wiring.config().store());
    }

    private LogCursor resume(SinkWriter writer) {
        SinkMetadata memo = files.readMemo();
        Optional<SinkPosition> stored = writer.connect();
        if (stored.isEmpty() && memo.movedTo().isEmpty() && !memo.logId().isEmpty()) {
            throw CisternException.fatal(
                    "The target holds no position of this sink, which had reached offset " + progress.offset(),
                    "Correct the settings; if the target is a new one, say where to begin with " + seekTo("earliest"));
        }
        // Two copies would otherwise shut each other out without end.
        if (stored.filter(progress::isTakenOverIn).isPresent()) {
            throw CisternException.fatal(
                    "Another copy of this sink has taken over", "To go on here, stop that one and start this one");
        }
        long start = memo.movedTo().orElse(stored.map(SinkPosition::nextOffset).orElse(progress.offset()));
        if (memo.logId().isEmpty() && start != progress.offset()) {
            warn(
                    "from",
                    "The sink went on at offset " + start
                            + ", where an earlier one of its name ended. Move it to begin elsewhere.");
        }
        LogCursor cursor = new ReservingCursor(log, start);
        if (writer.keepsTransactionsWhole() && stored.isPresent()) {
            deliverHeldBack(writer, stored.get().nextOffset(), start);
        }
        // Nothing is delivered before both know where it begins, so a crash in between repeats nothing.
        commit(writer, start);
        SinkMetadata settled = new SinkMetadata(log.id(), memo.stopped(), OptionalLong.empty());
        if (!settled.equals(memo)) {
            files.writeMemo(settled);
        }
        return cursor;
    }

    /** A move to within the transaction at which the sink stands skips one record, and not those that it held back. */
    private void deliverHeldBack(SinkWriter writer, long from, long movedTo) {
        if (from < movedTo && from >= log.status().firstOffset() && endOfWholeTransactions(from, movedTo) == from) {
            commit(writer, from);
            Predicate<LogRecord> wanted = selection();
            LogCursor cursor = log.read(from);
            while (cursor.nextOffset() < movedTo - 1) {
                offer(requireNonNull(cursor.next()), wanted, writer);
            }
        }
    }

    private long endBefore(RecordRefusedException refusal, LogCursor cursor, SinkWriter writer) {
        return writer.keepsTransactionsWhole()
                ? endOfWholeTransactions(cursor.nextOffset(), refusal.offset())
                : refusal.offset();
    }

    /** The offset after the last {@code commit} in a range, or else the range's start. */
    private long endOfWholeTransactions(long from, long to) {
        long end = from;
        LogCursor cursor = log.read(from);
        while (cursor.nextOffset() < to) {
            LogRecord record = cursor.next();
            if (record == null) {
                break;
            }
            end = record.op() == Op.COMMIT ? cursor.nextOffset() : end;
        }
        return end;
    }

    private void deliver(LogCursor cursor, SinkWriter writer, long end) throws InterruptedException {
        Predicate<LogRecord> wanted = selection();
        boolean endsAnywhere = !writer.keepsTransactionsWhole();
        while (!aborted) {
            LogRecord record = cursor.next();
            if (record == null) {
                rest(cursor, writer);
            } else if (record.offset() >= end) {
                commit(writer, record.offset());
                return;
            } else {
                offer(record, wanted, writer);
                if ((endsAnywhere || record.op() == Op.COMMIT) && writer.isFull()) {
                    commit(writer, cursor.nextOffset());
                }
            }
        }
    }

    private Predicate<LogRecord> selection() {
        FilterEngine engine = wiring.filter();
        if (engine == null) {
            return record -> true;
        }
        TableFilter tables = engine.compile(wiring.config().rules());
        return record -> RecordSelector.wants(tables, record);
    }

    /** No batch stays open while the sink waits. */
    private void rest(LogCursor cursor, SinkWriter writer) throws InterruptedException {
        boolean due = System.nanoTime() - committedAtNanos >= EMPTY_COMMIT_PAUSE_NANOS;
        if (!writer.isEmpty() || (due && cursor.nextOffset() > progress.offset())) {
            commit(writer, cursor.nextOffset());
        }
        if (!cursor.await(PATIENCE)) {
            progress.saveIfDue();
        }
    }

    private void offer(LogRecord record, Predicate<LogRecord> wanted, SinkWriter writer) {
        if (!wanted.test(record)) {
            return;
        }
        if (record.op() == Op.GAP || record.op() == Op.STATEMENT) {
            TableSchema schema = record.schema();
            String place = (schema == null ? "" : " of " + schema.table()) + " at offset " + record.offset();
            if (record.op() == Op.GAP && GapRepairs.isRepaired(log, record)) {
                warn("gap", "The sink passed a gap" + place + ", since a snapshot was ordered after it.");
                return;
            }
            throw new RecordRefusedException(
                    record.offset(),
                    record.op() == Op.GAP
                            ? "The log has a gap" + place + ": "
                                    + record.fields().text(Field.REASON).orElse("")
                            : "The source logged a change" + place + " as SQL, without its rows",
                    AFTER_LOSS);
        }
        writer.write(record);
    }

    private void commit(SinkWriter writer, long nextOffset) {
        writer.commit(progress.at(nextOffset));
        committedAtNanos = System.nanoTime();
        progress.reach(nextOffset);
    }

    private CisternException outOfRange(OffsetOutOfRangeException cause) {
        return cause.isRemoved()
                ? CisternException.fatal(
                        "Retention has removed records that the sink had not delivered",
                        AFTER_LOSS + ", then go on with " + seekTo("earliest"))
                : CisternException.fatal(
                        "The target holds more than the log, which ends at offset " + cause.nextOffset(),
                        "If the log comes from a backup, let capture catch up or run cdc:repair --restored "
                                + wiring.config().store() + ", then start the sink");
    }

    private String repairBy(RecordRefusedException refusal) {
        return requireNonNull(log.read(refusal.offset()).next()).op() == Op.GAP
                ? "; or, where the source has snapshots, run cdc:snapshot "
                        + wiring.config().store() + " and start the sink"
                : "";
    }

    private String seekTo(String place) {
        return Sink.seekCommand(wiring.config().store(), files, place);
    }
}
