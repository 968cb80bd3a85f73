package dev.cistern.reader.oracle;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.LogMinerPool;
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.connection.mining.RedoStream;
import dev.cistern.reader.oracle.decode.OracleRecordWriter;
import dev.cistern.reader.oracle.position.OraclePosition;
import dev.cistern.reader.oracle.position.OracleStartResolver;
import dev.cistern.reader.oracle.schema.OracleCatalogue;
import dev.cistern.reader.oracle.schema.OracleSchemaHistory;
import dev.cistern.reader.oracle.snapshot.OracleTableReader;
import dev.cistern.reader.oracle.transaction.RedoInterpreter;
import dev.cistern.support.capture.PollTimer;
import dev.cistern.support.capture.Veil;
import dev.cistern.support.snapshot.CaptureProgress;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One connection attempt: checks the prerequisites, finds the start position, and mines redo until a failure or an
 * abort. Runs on the capture thread; any thread may call {@link #abort}.
 */
final class OracleReader implements SourceReader {
    private static final int MAX_START_ATTEMPTS = 3;

    private final Source source;
    private final Capture capture;
    private final OracleConnections connections;
    private final PollTimer pollTimer = new PollTimer();
    private final CaptureProgress progress = new CaptureProgress();
    private volatile OracleTableReader.@Nullable Mining mining;
    private final AtomicLong newestScn = new AtomicLong();
    private ZoneId serverZone = ZoneOffset.UTC;

    OracleReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        connections = new OracleConnections(source);
    }

    @Override
    public void run() {
        try (connections) {
            JdbcSession session = connections.open();
            OracleServerInfo serverInfo = OracleServerInfo.read(session);
            serverInfo.prerequisites().forEach(prerequisite -> prerequisite.enforce(capture));
            RedoLogCatalogue logs = new RedoLogCatalogue(connections.openForMining(serverInfo));
            OracleSchemaHistory history =
                    new OracleSchemaHistory(capture, new OracleCatalogue(session, serverInfo.name()));
            OraclePosition from = resolveStart(session, serverInfo, logs, history);
            from.requireNoResetSince(serverInfo);
            history.checkFilter();
            Settings settings = source.settings();
            RedoStream.MiningContext context = new RedoStream.MiningContext(
                    logs,
                    new LogMinerPool(connections, serverInfo),
                    pollTimer,
                    settings.get(OracleReaderProvider.CONNECTIONS).intValue(),
                    (int) Math.min(Integer.MAX_VALUE, settings.get(OracleReaderProvider.BUFFER)),
                    from::covers);
            RedoStream redo = new RedoStream(context, from.sequences(), from.fromScn());
            try {
                newestScn.set(from.scn());
                mining = new OracleTableReader.Mining(serverInfo, from.fromScn(), newestScn::get, progress);
                capture.started(from);
                OracleRecordWriter writer = new OracleRecordWriter(capture, history, session, serverInfo);
                Veil veil = new Veil(settings);
                mine(redo, new RedoInterpreter(capture, redo, history, writer, veil, from, this::toUtc), session);
            } finally {
                connections.close();
                redo.close();
            }
        }
    }

    @Override
    public TableReader openTables() {
        return new OracleTableReader(new OracleConnections(source), requireNonNull(mining));
    }

    @Override
    public void abort() {
        pollTimer.abort();
        connections.close();
    }

    /**
     * Returns the stored position. For a new or repositioned store, resolves the start and rebuilds the schema history.
     */
    private OraclePosition resolveStart(
            JdbcSession session, OracleServerInfo serverInfo, RedoLogCatalogue logs, OracleSchemaHistory history) {
        Optional<String> target = capture.repositionTarget();
        Optional<OraclePosition> stored = capture.storedPosition().map(OraclePosition::decode);
        if (stored.isPresent() && target.isEmpty()) {
            stored.get().requireSameDatabase(serverInfo);
            history.resume();
            return stored.get();
        }
        OracleStartResolver start = OracleStartResolver.parse(
                target.map(text -> text.isEmpty() ? "earliest" : text).orElse(source.start()));
        capture.state().clear();
        if (!start.knowsOpenTransactions()) {
            RedoInterpreter.noteStartInThePast(capture.state());
        }
        Optional<OraclePosition> previous =
                stored.filter(position -> position.identity().equals(serverInfo.identity()));
        for (int attempt = 1; ; attempt++) {
            long serverClockSeconds = OracleServerInfo.clockSeconds(session);
            OraclePosition from = start.resolve(session, logs, serverInfo);
            if (previous.isPresent() && from.startScn() < previous.get().scn()) {
                throw CisternException.conflict(
                        "SCN " + from.startScn() + " is before the store's position, so changes would be stored twice",
                        "Reposition to a later SCN, or to now");
            }
            history.initialize();
            // LAST_DDL_TIME has whole seconds, so DDL in the current second may lie before or after the start SCN. If
            // there was such DDL, choose a new start a second later.
            if (!start.isNow() || history.confirmUnchangedSince(serverClockSeconds) || attempt == MAX_START_ATTEMPTS) {
                return from;
            }
            pollTimer.pause(Duration.ofSeconds(1));
        }
    }

    private void mine(RedoStream redo, RedoInterpreter interpreter, JdbcSession session) {
        Duration interval = source.settings().get(OracleReaderProvider.POLL_INTERVAL);
        while (true) {
            serverZone = source.settings()
                    .find(OracleReaderProvider.CLOCK_ZONE)
                    .orElseGet(() -> OracleServerInfo.clockOffset(session));
            long startNanos = System.nanoTime();
            boolean idle = true;
            for (RedoRow row = redo.poll(); row != null; row = redo.poll()) {
                newestScn.accumulateAndGet(row.scn(), Math::max);
                interpreter.accept(row);
                idle = false;
            }
            interpreter.advance();
            progress.advanceTo(redo.passedScn());
            capture.caughtUp();
            // Each poll makes the server read the whole online log. So after a poll without rows, pause for at least as
            // long as the poll took.
            pollTimer.pause(
                    idle ? Duration.ofNanos(Math.max(interval.toNanos(), System.nanoTime() - startNanos)) : interval);
            redo.wake();
        }
    }

    private long toUtc(long clockSeconds) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(clockSeconds, 0, ZoneOffset.UTC);
        return time.atZone(serverZone).toEpochSecond();
    }
}
