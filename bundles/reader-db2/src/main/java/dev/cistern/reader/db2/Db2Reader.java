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
import dev.cistern.api.transaction.Transaction;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.Db2Endpoint;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.Db2ValueLookups;
import dev.cistern.reader.db2.position.Db2Position;
import dev.cistern.reader.db2.position.Db2StartResolver;
import dev.cistern.reader.db2.position.Lri;
import dev.cistern.reader.db2.schema.Db2Catalogue;
import dev.cistern.reader.db2.schema.Db2SchemaHistory;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.reader.db2.schema.DdlLookahead;
import dev.cistern.reader.db2.transaction.Db2Finisher;
import dev.cistern.reader.db2.transaction.Db2TransactionAssembler;
import dev.cistern.support.capture.PollTimer;
import dev.cistern.support.capture.Veil;
import dev.cistern.support.jdbc.JdbcConnections;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** One attempt: checks the database, finds its place, and reads buffers until something fails. */
final class Db2Reader implements SourceReader {
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final long REVIEW_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Source source;
    private final Capture capture;
    private final JdbcConnections database;
    private final ReadLogApi api;
    private final PollTimer pacer = new PollTimer();
    private Db2Position position = new Db2Position("", Lri.NONE, Lri.NONE);
    private long commitSeconds = Instant.now().getEpochSecond();

    Db2Reader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        Db2Endpoint endpoint = Db2Endpoint.of(source);
        database = new JdbcConnections(endpoint);
        api = new ReadLogApi(endpoint);
    }

    @Override
    public void run() {
        try (database;
                api) {
            JdbcSession session = database.open(PATIENCE);
            Db2ServerInfo facts = Db2ServerInfo.read(session);
            facts.prerequisites().forEach(one -> one.enforce(capture));
            api.connect();
            Db2Catalogue catalogue = new Db2Catalogue(session, facts.name());
            Db2SchemaHistory history = new Db2SchemaHistory(capture, catalogue, new DdlLookahead(api, pacer));
            position = begin(facts, catalogue, history);
            history.checkFilter();
            capture.started(position);
            Veil veil = new Veil(source.settings());
            follow(
                    new Db2TransactionAssembler(
                            capture.transactions(), veil, history::mayCapture, lri -> position.at(lri, Lri.NONE)),
                    new Db2Finisher(capture, history, new Db2ValueLookups(session), veil),
                    catalogue);
        }
    }

    @Override
    public void abort() {
        pacer.abort();
        database.close();
        api.close();
    }

    private Db2Position begin(Db2ServerInfo facts, Db2Catalogue catalogue, Db2SchemaHistory history) {
        Optional<String> target = capture.repositionTarget();
        Optional<Db2Position> stored = capture.storedPosition().map(Db2Position::decode);
        if (stored.isPresent() && target.isEmpty()) {
            stored.get().requireSource(facts, api.status());
            history.resume();
            return stored.get();
        }
        storage(catalogue).enforce(capture);
        Db2Position from = Db2StartResolver.parse(
                        target.map(text -> text.isEmpty() ? "earliest" : text).orElse(source.start()))
                .locate(api, facts, capture, pacer);
        ReadLogApi.Status log = api.status();
        from.requireSource(facts, log);
        // After a restore, the store's position may lie past the end of the log.
        if (stored.filter(former -> former.identity().equals(facts.identity())
                        && from.unread().compareTo(former.unread()) < 0
                        && former.unread().compareTo(log.end()) <= 0)
                .isPresent()) {
            throw CisternException.conflict(
                    from.unread() + " is before the store's position, so changes would be stored twice",
                    "Reposition to now");
        }
        capture.state().clear();
        history.begin(from.restart(), from.unread());
        return from;
    }

    private void follow(Db2TransactionAssembler assembler, Db2Finisher records, Db2Catalogue catalogue) {
        Duration interval = source.settings().get(Db2ReaderProvider.POLL_INTERVAL);
        long reviewed = System.nanoTime() - REVIEW_NANOS;
        Lri next = position.restart();
        while (true) {
            // Nothing in the log tells of a new table whose changes are not logged.
            if (System.nanoTime() - reviewed >= REVIEW_NANOS) {
                Prerequisite storage = storage(catalogue);
                capture.warn(
                        storage.name(),
                        storage.outcome() == Prerequisite.Outcome.OK
                                ? null
                                : storage.detail() + " " + String.join(" ", storage.statements()));
                reviewed = System.nanoTime();
            }
            ReadLogApi.Batch batch = api.read(next);
            for (Db2LogRecord entry : batch.entries()) {
                if (entry.header().hasTime()) {
                    // The manual gives the time eight bytes, but the upper four hold something else.
                    commitSeconds = entry.read(body -> body.littleEndian(4));
                }
                assembler.accept(entry).ifPresent(transaction -> commit(entry, transaction, records));
            }
            next = batch.next();
            capture.advance(moveTo(next, next));
            if (batch.atEnd()) {
                capture.caughtUp();
                pacer.pause(interval);
            }
        }
    }

    private void commit(Db2LogRecord entry, Transaction transaction, Db2Finisher records) {
        if (entry.lri().compareTo(position.unread()) < 0) {
            transaction.rollback();
            return;
        }
        ChangeSource changes = transaction.commit(records);
        Db2Position resume = moveTo(entry.lri(), entry.lri().justAfter());
        TransactionInfo info = new TransactionInfo(
                Db2TransactionAssembler.idOf(entry),
                commitSeconds * 1_000_000,
                Fields.NONE.with(Field.LOG_OFFSET, entry.lri().part2()));
        capture.commit(new Commit(info, resume.text(), changes), resume);
    }

    private Db2Position moveTo(Lri restartIfNoneIsOpen, Lri unread) {
        Lri restart = capture.transactions()
                .oldestStart()
                .map(start -> ((Db2Position) start).restart())
                .orElse(restartIfNoneIsOpen);
        position = position.at(restart, unread);
        return position;
    }

    private Prerequisite storage(Db2Catalogue catalogue) {
        return Db2TableChecks.ofStorage(catalogue.tables().stream()
                .filter(listing -> capture.matches(listing.table().id()))
                .toList());
    }
}
