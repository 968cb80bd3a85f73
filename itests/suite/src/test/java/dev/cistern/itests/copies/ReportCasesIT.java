package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the scripts of {@code cases/reports}. Lines such as {@code -- source: mysql} at a script's head say how to set it up, and
 * comments such as {@code -- capture starts} are steps between its statements.
 */
class ReportCasesIT {
    private static final String SOURCE = "reported";
    private static final String COPY = "reported_copy";
    private static final Pattern STEP = Pattern.compile("(?m)^-- (capture starts|sync|snapshot|in target: .*)\\n?");

    private record Case(String name, String script) {
        Optional<String> header(String key) {
            return Pattern.compile("(?m)^-- " + key + ": (.*)")
                    .matcher(script)
                    .results()
                    .map(found -> found.group(1))
                    .findFirst();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final StoreClient store =
            Installation.shared().withSink("jdbc").api().store(SOURCE);
    private final SinkClient sink = store.api().sink(SOURCE);
    private PostgresServer ownServer;
    private Database source;
    private Database target;
    private Consumer<Path> client;

    /** MariaDB is installed only for a full run. */
    static Stream<Arguments> cases() throws IOException {
        boolean hasMariaDb = MySqlServer.versions().contains("mariadb-10.11");
        try (Stream<Path> files = Files.list(Workspace.resource("cases/reports"))) {
            return files
                    .sorted()
                    .map(file -> new Case(file.getFileName().toString(), Await.unchecked(() -> Files.readString(file))))
                    .toList()
                    .stream()
                    .flatMap(one -> Stream.of(one.header("target").orElseThrow().split(", "))
                            .filter(target -> hasMariaDb
                                    || !(target + one.header("source").orElseThrow()).contains("mariadb"))
                            .map(target -> Arguments.of(one, target)));
        }
    }

    @AfterEach
    void cleanUp() {
        sink.close();
        store.close();
        Stream.ofNullable(source).forEach(server -> server.recreate(SOURCE));
        Stream.ofNullable(target).forEach(server -> server.recreate(COPY));
        Optional.ofNullable(ownServer).ifPresent(PostgresServer::close);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theCopyEqualsTheSource(Case one, String targetKind) throws IOException {
        openSource(one);
        target = switch (targetKind) {
            case "none" -> null;
            case "postgres" -> PostgresServer.shared(18).client();
            default -> mySql(targetKind).client();
        };
        try {
            play(one);
            if (target == null) {
                store.assertCopiedReplayEqualsSelect(source, SOURCE);
                return;
            }
            sync();
        } catch (AssertionError stopped) {
            String errors = store.status().path("error").asText("")
                    + store.status().at("/snapshot/error").asText("")
                    + sink.send("GET", "", null).json().path("error").asText("");
            assertThat(errors)
                    .as(stopped.getMessage())
                    .containsPattern(one.header("may stop").orElseThrow(() -> stopped));
            return;
        } finally {
            one.header("afterwards").ifPresent(source::execute);
        }
        TableContents.assertEqual(source, SOURCE, target, COPY);
        one.header("shows canal-json")
                .ifPresent(text -> assertThat(
                                store.get("/records?format=canal-json").body())
                        .contains(text));
    }

    private void openSource(Case one) {
        String kind = one.header("source").orElseThrow();
        if (kind.equals("postgres")) {
            one.header("database").ifPresent(options -> {
                ownServer = new PostgresServer("reported-postgres", 18, PostgresServer.TEST_OPTIONS);
                ownServer.recreateDatabase(options);
            });
            PostgresServer server = ownServer != null ? ownServer : PostgresServer.shared(18);
            source = server.client();
            client = script -> server.runScript(SOURCE, script);
        } else {
            source = mySql(kind).client();
            client = script -> mySql(kind).runScript(SOURCE, script);
        }
        source.recreate(SOURCE);
        Replica.createMarkerTable(source, SOURCE);
    }

    private void play(Case one) throws IOException {
        Path part = Workspace.scratch("reported").resolve("part.sql");
        Matcher step = STEP.matcher(one.script);
        int from = 0;
        for (; step.find(); from = step.end()) {
            client.accept(Files.writeString(part, one.script.substring(from, step.start())));
            switch (step.group(1)) {
                case "capture starts" -> start(one);
                case "sync" -> sync();
                case "snapshot" -> store.snapshot("").awaitSnapshot("DONE");
                default -> {
                    sync();
                    target.execute(
                            (target instanceof Postgres ? "SET search_path = " : "USE ") + COPY,
                            step.group(1).substring("in target: ".length()));
                }
            }
        }
        client.accept(Files.writeString(part, one.script.substring(from)));
    }

    private void start(Case one) {
        Map<String, String> settings = source.storeSettings(SOURCE);
        settings.put("start", "snapshot");
        one.header("store").map(pair -> pair.split("=")).ifPresent(pair -> settings.put(pair[0], pair[1]));
        store.create(settings).awaitSnapshot("DONE");
        if (target != null) {
            target.recreate(COPY);
            Map<String, String> copying = CopyTarget.settings(target, COPY, target.port());
            copying.put("store", SOURCE);
            sink.send("PUT", "", copying).ok();
        }
    }

    private void sync() {
        store.caughtUp(source, SOURCE, "gap");
        sink.awaitDelivery(store);
    }

    private static MySqlServer mySql(String kind) {
        return MySqlServer.plain(kind.equals("mariadb") ? "mariadb-10.11" : MySqlServer.USUAL);
    }
}
