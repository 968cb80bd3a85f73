package dev.cistern.reader.oracle;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Settings;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.LogMinerPool;
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.connection.mining.RedoStream;
import dev.cistern.reader.oracle.decode.OracleRecordWriter;
import dev.cistern.reader.oracle.position.KnownTransactionStarts;
import dev.cistern.reader.oracle.position.OraclePosition;
import dev.cistern.reader.oracle.position.OracleStartResolver;
import dev.cistern.reader.oracle.schema.OracleCatalogue;
import dev.cistern.reader.oracle.schema.OracleSchemaHistory;
import dev.cistern.reader.oracle.transaction.RedoInterpreter;
import dev.cistern.support.capture.PollTimer;
import dev.cistern.support.capture.Veil;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;

/** One attempt: checks the database, finds its place, and mines until something fails. */
final class OracleReader implements SourceReader {
    private static final int START_TRIES = 3;

    private final Source source;
    private final Capture capture;
    private final OracleConnections server;
    private final PollTimer pacer = new PollTimer();
    private ZoneId clock = ZoneOffset.UTC;

    OracleReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        server = new OracleConnections(source);
    }

    @Override
    public void run() {
        try (server) {
            JdbcSession session = server.open();
            OracleServerInfo facts = OracleServerInfo.read(session);
            facts.prerequisites().forEach(one -> one.enforce(capture));
            RedoLogCatalogue logs = new RedoLogCatalogue(server.openAtRedo(facts));
            OracleSchemaHistory history = new OracleSchemaHistory(capture, new OracleCatalogue(session, facts.name()));
            OraclePosition from = begin(session, facts, logs, history);
            history.checkFilter();
            Settings settings = source.settings();
            RedoStream.MiningContext means = new RedoStream.MiningContext(
                    logs,
                    new LogMinerPool(server, facts),
                    pacer,
                    settings.get(OracleReaderProvider.CONNECTIONS).intValue(),
                    (int) Math.min(Integer.MAX_VALUE, settings.get(OracleReaderProvider.BUFFER)));
            RedoStream redo = new RedoStream(means, from.sequences(), from.fromScn());
            try {
                capture.started(from);
                OracleRecordWriter records = new OracleRecordWriter(capture, history, session, facts);
                follow(
                        redo,
                        new RedoInterpreter(capture, redo, history, records, new Veil(settings), from, this::toUtc),
                        session);
            } finally {
                server.close();
                redo.close();
            }
        }
    }

    @Override
    public void abort() {
        pacer.abort();
        server.close();
    }

    private OraclePosition begin(
            JdbcSession session, OracleServerInfo facts, RedoLogCatalogue logs, OracleSchemaHistory history) {
        Optional<String> target = capture.repositionTarget();
        Optional<OraclePosition> stored = capture.storedPosition().map(OraclePosition::decode);
        if (stored.isPresent() && target.isEmpty()) {
            stored.get().requireSource(facts);
            history.resume();
            return stored.get();
        }
        OracleStartResolver start = OracleStartResolver.parse(
                target.map(text -> text.isEmpty() ? "earliest" : text).orElse(source.start()));
        capture.state().clear();
        if (!start.knowsOpenTransactions()) {
            KnownTransactionStarts.watch(capture.state());
        }
        for (int tries = 1; ; tries++) {
            long second = OracleServerInfo.clockSeconds(session);
            OraclePosition from = start.locate(session, logs, facts);
            if (stored.filter(former -> former.identity().equals(facts.identity()) && from.floor() < former.scn())
                    .isPresent()) {
                throw CisternException.conflict(
                        "SCN " + from.floor() + " is before the store's position, so changes would be stored twice",
                        "Reposition to a later SCN, or to now");
            }
            history.begin();
            // The catalogue dates DDL to the second, so it cannot tell whether DDL in this one came before the start.
            if (!start.isNow() || history.settle(second) || tries == START_TRIES) {
                return from;
            }
            pacer.pause(Duration.ofSeconds(1));
        }
    }

    private void follow(RedoStream redo, RedoInterpreter interpreter, JdbcSession session) {
        Duration interval = source.settings().get(OracleReaderProvider.POLL_INTERVAL);
        while (true) {
            clock = source.settings()
                    .find(OracleReaderProvider.CLOCK_ZONE)
                    .orElseGet(() -> OracleServerInfo.clockOffset(session));
            long began = System.nanoTime();
            boolean idle = true;
            for (RedoRow row = redo.poll(); row != null; row = redo.poll()) {
                interpreter.accept(row);
                idle = false;
            }
            interpreter.advance();
            capture.caughtUp();
            // Each look makes the server read the whole online log, so fruitless ones take at most half of the time.
            pacer.pause(idle ? Duration.ofNanos(Math.max(interval.toNanos(), System.nanoTime() - began)) : interval);
            redo.wake();
        }
    }

    private long toUtc(long clockSeconds) {
        return LocalDateTime.ofEpochSecond(clockSeconds, 0, ZoneOffset.UTC)
                .atZone(clock)
                .toEpochSecond();
    }
}
