package dev.cistern.reader.oceanbase;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Times;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.reader.oceanbase.connection.MessageStream;
import dev.cistern.reader.oceanbase.connection.OceanBaseEndpoint;
import dev.cistern.reader.oceanbase.connection.OceanBaseSessions;
import dev.cistern.reader.oceanbase.decode.ParallelDecoder;
import dev.cistern.reader.oceanbase.decode.RowDecoderCache;
import dev.cistern.reader.oceanbase.position.OceanBasePosition;
import dev.cistern.reader.oceanbase.snapshot.OceanBaseTableReader;
import dev.cistern.reader.oceanbase.transaction.OceanBaseTransactionAssembler;
import dev.cistern.support.snapshot.CaptureProgress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * One connection attempt of a store: subscribes to the log from the store's position, and reads packets until
 * something fails. The capture thread calls {@link #run}, and any thread may call {@link #abort}.
 */
final class OceanBaseReader implements SourceReader {
    private static final Duration FIRST_MESSAGE_TIMEOUT = Duration.ofMinutes(15);

    private final Source source;
    private final Capture capture;
    private final OceanBaseEndpoint endpoint;
    private final MessageStream connection;
    private final CaptureProgress progress = new CaptureProgress();

    OceanBaseReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        endpoint = new OceanBaseEndpoint(source);
        connection = MessageStream.of(endpoint);
    }

    /** Parses a value of the {@code start} setting into microseconds since 1970, or 0 for now. */
    static long parseStartMicros(String text) {
        if (text.matches("(?i)|now")) {
            return 0;
        }
        // ChronoUnit counts in nanoseconds, which overflow in the year 2262.
        return Times.parse(text)
                .filter(time -> time.getEpochSecond() >= 0 && time.getEpochSecond() < Long.MAX_VALUE / 1_000_000_000)
                .map(time -> ChronoUnit.MICROS.between(Instant.EPOCH, time))
                .orElseThrow(
                        () -> CisternException.invalid(
                                "The OceanBase reader cannot start at '" + text + "'",
                                "Give now, or a time with its zone such as 2026-03-01T10:00:00Z; the earliest possible time is the largest BEGIN_SCN in GV$OB_LOG_STAT"));
    }

    @Override
    public void run() {
        int threads = source.settings()
                .find(OceanBaseReaderProvider.THREADS)
                .orElse((long) Math.min(4, Runtime.getRuntime().availableProcessors()))
                .intValue();
        try (connection;
                ParallelDecoder decoder =
                        new ParallelDecoder(new RowDecoderCache(capture::includes, capture::schemaOf), threads)) {
            OceanBasePosition from = resolveStart();
            connection.open(from.micros(), FIRST_MESSAGE_TIMEOUT);
            OceanBaseTransactionAssembler assembler =
                    new OceanBaseTransactionAssembler(capture, from, endpoint.isOracleMode(), progress);
            while (true) {
                decoder.decode(connection.next(), assembler::accept);
            }
        }
    }

    @Override
    public TableReader openTables() {
        return new OceanBaseTableReader(new OceanBaseSessions(endpoint), endpoint.isOracleMode(), progress);
    }

    @Override
    public void abort() {
        connection.close();
    }

    private OceanBasePosition resolveStart() {
        Optional<OceanBasePosition> stored = capture.storedPosition().map(OceanBasePosition::decode);
        if (stored.isPresent() && capture.repositionTarget().isEmpty()) {
            if (!stored.get().tenant().equals(endpoint.tenant())) {
                throw CisternException.fatal(
                        "The url names the tenant " + endpoint.tenant() + ", but the store's position belongs to "
                                + stored.get().tenant(),
                        "Point url at the store's own tenant, or continue on this one after a gap with cdc:reposition");
            }
            return stored.get();
        }
        OceanBasePosition from = new OceanBasePosition(
                endpoint.tenant(), parseStartMicros(capture.repositionTarget().orElse(source.start())));
        if (from.micros() > System.currentTimeMillis() * 1000) {
            throw CisternException.fatal(from.text() + " is in the future", "Check the time's zone, or choose now");
        }
        if (from.micros() != 0
                && stored.filter(previous -> from.micros() < previous.micros()).isPresent()) {
            throw CisternException.conflict(
                    from.text() + " is before the store's position, so changes would be stored twice",
                    "Reposition to a later time, or to now");
        }
        return from;
    }
}
