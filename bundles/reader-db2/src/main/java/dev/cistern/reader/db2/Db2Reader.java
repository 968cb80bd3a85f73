package dev.cistern.reader.db2;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.Db2Connections;
import dev.cistern.reader.db2.connection.Db2Endpoint;
import dev.cistern.reader.db2.connection.Db2Errors;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.decode.Db2ValueLookups;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.position.Db2Position;
import dev.cistern.reader.db2.position.Db2StartResolver;
import dev.cistern.reader.db2.schema.Db2Catalogue;
import dev.cistern.reader.db2.schema.Db2SchemaHistory;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.reader.db2.schema.DdlLookahead;
import dev.cistern.reader.db2.snapshot.Db2TableReader;
import dev.cistern.reader.db2.snapshot.LogReads;
import dev.cistern.reader.db2.transaction.Db2Finisher;
import dev.cistern.reader.db2.transaction.Db2TransactionAssembler;
import dev.cistern.support.capture.PollTimer;
import dev.cistern.support.capture.Veil;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * One connection attempt: checks the prerequisites, finds the start position, and reads the log until a failure or an
 * abort. Runs on the capture thread; any thread may call {@link #abort}.
 */
final class Db2Reader implements SourceReader {

    private static final long TABLE_CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Source source;
    private final Capture capture;
    private final Db2Connections connections;
    private final ReadLogApi api;
    private final PollTimer pollTimer = new PollTimer();
    private final LogReads reads = new LogReads();
    private volatile String database = "";
    private volatile Db2Position position = new Db2Position("", Lri.NONE, Lri.NONE);
    /** The time of the latest commit record that had one. Some commits have no time of their own. */
    private long commitSeconds = Instant.now().getEpochSecond();

    Db2Reader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        Db2Endpoint endpoint = new Db2Endpoint(source);
        connections = new Db2Connections(endpoint);
        api = new ReadLogApi(endpoint);
    }

    @Override
    public void run() {
        try (connections;
                api) {
            JdbcSession session = connections.open();
            Db2ServerInfo serverInfo = Db2ServerInfo.read(session);
            serverInfo.prerequisites().forEach(prerequisite -> prerequisite.enforce(capture));
            api.connect();
            database = serverInfo.name();
            Db2Catalogue catalogue = new Db2Catalogue(session, serverInfo.name());
            Db2SchemaHistory history = new Db2SchemaHistory(capture, catalogue, new DdlLookahead(api, pollTimer));
            position = resolveStart(serverInfo, catalogue, history);
            history.checkFilter();
            capture.started(position);
            Veil veil = new Veil(source.settings());
            Db2TransactionAssembler assembler = new Db2TransactionAssembler(
                    capture.transactions(), veil, history::mayCapture, lri -> position.movedTo(lri, Lri.NONE));
            readLog(assembler, new Db2Finisher(capture, history, new Db2ValueLookups(session), veil), catalogue);
        }
    }

    @Override
    public TableReader openTables() {
        return new Db2TableReader(new Db2Connections(new Db2Endpoint(source)), database, () -> position, reads);
    }

    @Override
    public void abort() {
        pollTimer.abort();
        connections.close();
        api.close();
    }

    /**
     * Returns the stored position. For a new or repositioned store, resolves the start and rebuilds the schema history.
     */
    private Db2Position resolveStart(Db2ServerInfo serverInfo, Db2Catalogue catalogue, Db2SchemaHistory history) {
        Optional<String> target = capture.repositionTarget();
        Optional<Db2Position> stored = capture.storedPosition().map(Db2Position::decode);
        if (stored.isPresent() && target.isEmpty()) {
            stored.get().requireSameDatabase(serverInfo, api.status());
            history.resume();
            return stored.get();
        }
        checkTableStorage(catalogue).enforce(capture);
        Db2Position from = Db2StartResolver.parse(
                        target.map(text -> text.isEmpty() ? "earliest" : text).orElse(source.start()))
                .resolve(api, serverInfo, capture, pollTimer);
        ReadLogApi.Status logStatus = api.status();
        from.requireSameDatabase(serverInfo, logStatus);
        // Moving back would store changes twice, unless a restore has left the stored position past the end of the log.
        if (stored.filter(previous -> previous.identity().equals(serverInfo.identity())
                        && from.firstUnread().compareTo(previous.firstUnread()) < 0
                        && previous.firstUnread().compareTo(logStatus.end()) <= 0)
                .isPresent()) {
            throw CisternException.conflict(
                    from.firstUnread() + " is before the store's position, so changes would be stored twice",
                    "Reposition to now");
        }
        capture.state().clear();
        history.initialize(from.restart(), from.firstUnread());
        return from;
    }

    private void readLog(Db2TransactionAssembler assembler, Db2Finisher finisher, Db2Catalogue catalogue) {
        Duration interval = source.settings().get(Db2ReaderProvider.POLL_INTERVAL);
        long lastTableCheckNanos = System.nanoTime() - TABLE_CHECK_INTERVAL_NANOS;
        Lri next = position.restart();
        while (true) {
            // The log shows nothing of a new table that lacks DATA CAPTURE CHANGES, so the catalogue is polled.
            if (System.nanoTime() - lastTableCheckNanos >= TABLE_CHECK_INTERVAL_NANOS) {
                warnOfTableStorage(catalogue);
                lastTableCheckNanos = System.nanoTime();
            }
            long read = reads.begin();
            ReadLogApi.Batch batch = api.read(next);
            for (Db2LogRecord logRecord : batch.records()) {
                if (logRecord.header().hasTime()) {
                    // IBM documents an eight-byte time, but only the lower four bytes hold the seconds.
                    commitSeconds = logRecord.readBody(body -> body.littleEndian(4));
                }
                assembler.accept(logRecord).ifPresent(transaction -> commit(logRecord, transaction, finisher));
            }
            next = batch.next();
            capture.advance(moveTo(next, next));
            if (batch.atEnd()) {
                reads.reachedEnd(read);
                capture.caughtUp();
                pollTimer.pause(interval);
            }
        }
    }

    private void commit(Db2LogRecord logRecord, Transaction transaction, Db2Finisher finisher) {
        // This transaction is already stored, or committed before the store's start.
        if (logRecord.lri().compareTo(position.firstUnread()) < 0) {
            transaction.rollback();
            return;
        }
        ChangeSource changes = transaction.commit(finisher);
        Db2Position resume = moveTo(logRecord.lri(), logRecord.lri().justAfter());
        TransactionInfo info = new TransactionInfo(
                Db2TransactionAssembler.transactionIdOf(logRecord),
                commitSeconds * 1_000_000,
                Fields.NONE.with(Field.LOG_OFFSET, logRecord.lri().part2()));
        capture.commit(new Commit(info, resume.text(), changes), resume);
    }

    private Db2Position moveTo(Lri restartIfNoneIsOpen, Lri firstUnread) {
        Optional<Db2Position> oldest = capture.transactions().oldestStart().map(Db2Position.class::cast);
        Lri restart = oldest.map(Db2Position::restart).orElse(restartIfNoneIsOpen);
        position = position.movedTo(restart, firstUnread);
        return position;
    }

    private void warnOfTableStorage(Db2Catalogue catalogue) {
        try {
            Prerequisite storage = checkTableStorage(catalogue);
            String warning = storage.detail() + " " + String.join(" ", storage.statements());
            capture.warn(storage.name(), storage.outcome() == Prerequisite.Outcome.OK ? null : warning);
        } catch (CisternException e) {
            // Uncommitted DDL has locked the catalogue. The warning can wait for the next check, but capture must not.
            if (!Db2Errors.isLockTimeout(e)) {
                throw e;
            }
        }
    }

    private Prerequisite checkTableStorage(Db2Catalogue catalogue) {
        return Db2TableChecks.checkStorage(catalogue.tables().stream()
                .filter(listing -> capture.matchesFilter(listing.table().id()))
                .toList());
    }
}
