package dev.cistern.reader.oracle;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Settings;
import dev.cistern.reader.oracle.mining.Logs;
import dev.cistern.reader.oracle.mining.Miners;
import dev.cistern.reader.oracle.mining.Redo;
import dev.cistern.reader.oracle.mining.RedoRow;
import dev.cistern.reader.oracle.schema.Catalogue;
import dev.cistern.reader.oracle.schema.History;
import dev.cistern.reader.oracle.server.Facts;
import dev.cistern.reader.oracle.server.Server;
import dev.cistern.reader.oracle.value.Records;
import dev.cistern.support.capture.Pacer;
import dev.cistern.support.capture.Veil;
import dev.cistern.support.jdbc.Session;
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
    private final Server server;
    private final Pacer pacer = new Pacer();
    private ZoneId clock = ZoneOffset.UTC;

    OracleReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        server = new Server(source);
    }

    @Override
    public void run() {
        try (server) {
            Session session = server.open();
            Facts facts = Facts.read(session);
            facts.prerequisites().forEach(one -> one.enforce(capture));
            Logs logs = new Logs(server.openAtRedo(facts));
            History history = new History(capture, new Catalogue(session, facts.name()));
            OraclePosition from = begin(session, facts, logs, history);
            history.checkFilter();
            Settings settings = source.settings();
            Redo.Means means = new Redo.Means(
                    logs,
                    new Miners(server, facts),
                    pacer,
                    settings.get(OracleReaderProvider.CONNECTIONS).intValue(),
                    (int) Math.min(Integer.MAX_VALUE, settings.get(OracleReaderProvider.BUFFER)));
            Redo redo = new Redo(means, from.sequences(), from.fromScn());
            try {
                capture.started(from);
                Records records = new Records(capture, history, session, facts);
                follow(
                        redo,
                        new RowInterpreter(capture, redo, history, records, new Veil(settings), from, this::toUtc),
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

    private OraclePosition begin(Session session, Facts facts, Logs logs, History history) {
        Optional<String> target = capture.repositionTarget();
        Optional<OraclePosition> stored = capture.storedPosition().map(OraclePosition::decode);
        if (stored.isPresent() && target.isEmpty()) {
            stored.get().requireSource(facts);
            history.resume();
            return stored.get();
        }
        Start start = Start.parse(
                target.map(text -> text.isEmpty() ? "earliest" : text).orElse(source.start()));
        capture.state().clear();
        if (!start.knowsOpenTransactions()) {
            Beginnings.watch(capture.state());
        }
        for (int tries = 1; ; tries++) {
            long second = Facts.clockSeconds(session);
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

    private void follow(Redo redo, RowInterpreter interpreter, Session session) {
        Duration interval = source.settings().get(OracleReaderProvider.POLL_INTERVAL);
        while (true) {
            clock = source.settings().find(OracleReaderProvider.CLOCK_ZONE).orElseGet(() -> Facts.clockOffset(session));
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
