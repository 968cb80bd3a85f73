package dev.cistern.reader.oracle;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.settings.Setting;
import dev.cistern.reader.oracle.connection.OracleEndpoint;
import dev.cistern.reader.oracle.position.OracleStartResolver;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.service.component.annotations.Component;

/** Offers the Oracle reader to the runtime. */
@Component
public final class OracleReaderProvider implements ReaderProvider {
    static final Setting<Long> CONNECTIONS = Setting.number(
                    "mining.connections", 1, 32, "How many archived logs of each redo thread are mined at once")
            .withDefault("2");
    static final Setting<Long> BUFFER = Setting.size(
            "mining.buffer",
            "32MB",
            64 << 10,
            "The memory per redo thread for rows that are mined ahead, which are held compressed");
    static final Setting<Duration> POLL_INTERVAL =
            Setting.duration("poll.interval", "1s", "The pause between two polls of the online redo log");
    static final Setting<ZoneId> CLOCK_ZONE = new Setting<>(
            "server.timezone", null, "The server clock's time zone; by default its current UTC offset", text -> {
                try {
                    return ZoneId.of(text);
                } catch (DateTimeException e) {
                    throw new IllegalArgumentException("a zone such as Europe/Paris or +01:00", e);
                }
            });

    @Override
    public String name() {
        return "oracle";
    }

    @Override
    public String description() {
        return "Oracle, through LogMiner; not run against a live server";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("oracle");
    }

    @Override
    public String exampleUrl() {
        return "oracle://localhost:1521/service";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(CONNECTIONS, BUFFER, POLL_INTERVAL, CLOCK_ZONE, OracleEndpoint.DRIVER_FOLDER);
    }

    @Override
    public void validate(Source source) {
        // The constructor validates the connection settings.
        new OracleEndpoint(source);
        OracleStartResolver.parse(source.start());
    }

    @Override
    public Survey survey(Source source, Predicate<TableId> included, String logId) {
        return OracleSurvey.of(source, included);
    }

    @Override
    public void validateReposition(String target) {
        OracleStartResolver.parse(target);
    }

    @Override
    public boolean hasSnapshots(Source source) {
        return true;
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new OracleReader(source, capture);
    }
}
