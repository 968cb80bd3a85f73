package dev.cistern.reader.oceanbase;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.settings.Setting;
import dev.cistern.reader.oceanbase.connection.MessageStream;
import dev.cistern.reader.oceanbase.connection.OceanBaseEndpoint;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.MessagePart;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.service.component.annotations.Component;

/** Registers the OceanBase reader with the runtime, and declares and validates its settings. */
@Component
public final class OceanBaseReaderProvider implements ReaderProvider {
    static final Setting<Long> THREADS = Setting.number(
            "decode.threads", 1, 64, "How many threads decode rows; by default one per processor, and at most 4");

    private static final Duration SURVEY_TIMEOUT = Duration.ofSeconds(20);

    @Override
    public String name() {
        return "oceanbase";
    }

    @Override
    public String description() {
        return "OceanBase, from its log proxy or through libobcdc; not run against a live server";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("oceanbase");
    }

    @Override
    public String exampleUrl() {
        return "oceanbase://localhost:2983/tenant";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                OceanBaseEndpoint.ROOT_SERVERS,
                OceanBaseEndpoint.CLUSTER_URL,
                OceanBaseEndpoint.LIBRARY,
                OceanBaseEndpoint.LIBRARY_OPTIONS,
                OceanBaseEndpoint.SYS_USER,
                OceanBaseEndpoint.SYS_PASSWORD,
                OceanBaseEndpoint.SQL_ADDRESS,
                OceanBaseEndpoint.DRIVER_FOLDER,
                OceanBaseEndpoint.ORACLE_MODE,
                THREADS,
                OceanBaseEndpoint.PACKET_LIMIT,
                OceanBaseEndpoint.IDLE_TIMEOUT);
    }

    @Override
    public void validate(Source source) {
        // The constructor validates the connection settings.
        new OceanBaseEndpoint(source);
        OceanBaseReader.parseStartMicros(source.start());
    }

    /**
     * The survey subscribes and waits for a first message. Capture needs no queries, so it lists no tables.
     */
    @Override
    public Survey survey(Source source, Predicate<TableId> included, String logId) {
        List<Prerequisite> results = new ArrayList<>();
        OceanBaseEndpoint endpoint = new OceanBaseEndpoint(source);
        Optional<String> build = endpoint.buildCommand();
        if (build.isPresent()) {
            return new Survey(
                    List.of(Prerequisite.ok("Library", "The program that runs libobcdc has not been built")
                            .orFail(false, "On Cistern's machine, run:", build.get())),
                    List.of());
        }
        try (MessageStream connection = MessageStream.of(endpoint)) {
            results.add(
                    Prerequisite.ok("Connection", connection.open(0, SURVEY_TIMEOUT) + " accepts " + source.user()));
            LogMessage first = connection.next().poll();
            String advice = "This version does not mark the LOBs that it leaves out,"
                    + " so a LOB that is set to NULL may show as unchanged.";
            results.add(Prerequisite.ok("Stream", "It sends the tenant's log")
                    .orAdvise(first == null || first.has(MessagePart.OLD_ORIGINS), advice));
        } catch (CisternException e) {
            boolean timedOut = !results.isEmpty() && CisternException.rootOf(e) instanceof SocketTimeoutException;
            if (timedOut) {
                results.add(Prerequisite.ok("Stream", "No message arrived within " + SURVEY_TIMEOUT.toSeconds() + " s")
                        .orAdvise(false, "With many tables the first message takes minutes; a store waits for it."));
            } else {
                results.add(Prerequisite.failed(results.isEmpty() ? "Connection" : "Stream", e));
            }
        }
        return new Survey(results, List.of());
    }

    @Override
    public void validateReposition(String target) {
        if (target.isEmpty()) {
            throw CisternException.invalid(
                    "OceanBase does not report where its log begins, so a target is needed",
                    "Reposition to now, or to the time of the largest BEGIN_SCN in GV$OB_LOG_STAT");
        }
        OceanBaseReader.parseStartMicros(target);
    }

    @Override
    public boolean hasSnapshots(Source source) {
        return new OceanBaseEndpoint(source).sqlAddress().isPresent();
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new OceanBaseReader(source, capture);
    }
}
