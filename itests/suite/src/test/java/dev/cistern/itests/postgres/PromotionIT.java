package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Promotes real standbys under load. The store's URL names all servers, it keeps its rows, and a sink copies them. */
@Tag("slow")
class PromotionIT {
    private static final String SHOP = "promoted";
    private static final String COPY = "promoted_copy";

    private final Postgres target = PostgresServer.shared(18).client();
    private final Installation cistern = Installation.shared().withSink("jdbc");
    private final StoreClient store = cistern.api().store(SHOP);
    private final SinkClient sink = cistern.api().sink(SHOP);
    private final List<PostgresServer> servers = new ArrayList<>();
    private PostgresServer primary;
    private PostgresServer standby;
    private Proxy writers;
    private WriteLoad load;

    @BeforeEach
    void startUnderLoad() throws IOException {
        primary = new PostgresServer("first", 18, PostgresServer.TEST_OPTIONS);
        servers.add(primary);
        primary.client().recreate(SHOP);
        WriteLoad.createTables(primary.client(), SHOP);
        Map<String, String> settings = primary.client().storeSettings(SHOP);
        settings.put("start", "snapshot");
        store.create(settings).awaitSnapshot("DONE");
        addStandby("second");
        target.recreate(COPY);
        Map<String, String> copy = CopyTarget.settings(target, COPY, target.port());
        copy.put("store", SHOP);
        sink.send("PUT", "", copy).ok();
        writers = new Proxy(primary.client().port());
        load = new WriteLoad(new Postgres(writers.port(), Postgres.USER), SHOP, 1, Duration.ofMillis(10), 2000);
        load.awaitCommits(50);
    }

    @AfterEach
    void stop() throws IOException {
        load.close();
        writers.close();
        sink.close();
        store.close();
        servers.forEach(PostgresServer::close);
        target.recreate(COPY);
    }

    @Test
    void withThePrintedSettingsACleanSwitchAndACrashInARowLoseNothing() {
        followAdvice();
        primary.stop();
        promote();
        addStandby("third");
        followAdvice();
        primary.stopImmediately();
        promote();
        assertAllEqualTheSource();
        assertThat(store.records("gap")).isEmpty();
        store.assertReplayEqualsSelect(primary.client(), SHOP);
    }

    @Test
    void aSenderThatWaitsForItsStandbyShowsAsLagAndAWarning() {
        followAdvice();
        standby.stop();
        store.awaitStatus(
                "the wait",
                status -> status.get("warnings").toString().contains("holds changes back")
                        && status.get("lagMillis").asLong() > 1000);
        standby.start();
        store.awaitStatus(
                "the end of the wait", status -> status.get("warnings").isEmpty());
        assertAllEqualTheSource();
    }

    @Test
    void aLaggingStandbyLeavesAGapAndTheLostCommitsAreUndoneInTheCopy() {
        followAdvice();
        primary.client()
                .asSuperuser()
                .execute("ALTER SYSTEM RESET synchronized_standby_slots", "SELECT pg_reload_conf()");
        standby.stop();
        primary.client()
                .execute(
                        "CREATE TABLE promoted.doomed (id int PRIMARY KEY)",
                        "INSERT INTO promoted.doomed VALUES (1)",
                        "ALTER TABLE promoted.ledger ADD doomed int DEFAULT 7",
                        "INSERT INTO promoted.ledger (id) VALUES (-1)");
        Await.until(
                "the doomed table",
                () -> !target.query("SELECT 1 FROM " + COPY + ".doomed").isEmpty());
        Await.until(
                "the doomed row",
                () -> !target.query("SELECT 1 FROM " + COPY + ".ledger WHERE id = -1")
                        .isEmpty());
        primary.stopImmediately();
        standby.start();
        promote();
        assertAllEqualTheSource();
        assertThat(store.records("gap")).last().asString().contains("commits that the server has lost");
    }

    @Test
    void aLostSlotLeavesAGapAndAFormerPrimaryThatStillRunsIsLeftForGood() {
        promote();
        assertAllEqualTheSource();
        assertThat(store.records("gap")).singleElement().asString().contains("A standby was promoted");
        primary.stop();
        store.awaitStatus("the refusal", status -> status.path("error").asText().contains("former primary"));
        primary.start();
        assertAllEqualTheSource();
        assertThat(store.records("gap")).hasSize(1);
    }

    private void addStandby(String name) {
        standby = new PostgresServer(name, primary);
        servers.add(standby);
        store.send(
                        "PATCH",
                        "",
                        Map.of(
                                "url",
                                servers.stream()
                                        .map(server ->
                                                "127.0.0.1:" + server.client().port())
                                        .collect(Collectors.joining(
                                                ",", "postgresql://", "/app?target_session_attrs=primary"))))
                .ok();
    }

    /** Runs what the check prints, each statement on the server that it is about, until the check is content. */
    private void followAdvice() {
        String address = "127.0.0.1:" + standby.client().port();
        Await.value(
                "a standby that is ready",
                () -> {
                    JsonNode check = store.send("POST", "/check", Map.of()).ok().json();
                    for (JsonNode found : check.get("prerequisites")) {
                        if (found.get("name").asText().matches("Failover|Standby")) {
                            Postgres server = (found.get("detail").asText().startsWith(address) ? standby : primary)
                                    .client()
                                    .asSuperuser();
                            found.get("statements").forEach(sql -> server.execute(sql.asText()));
                        }
                    }
                    // The slot's catalogue horizon moves only at these records, which the server writes every 15
                    // seconds.
                    primary.client().asSuperuser().execute("SELECT pg_log_standby_snapshot()");
                    Await.pause(Duration.ofMillis(500));
                    return check.toString();
                },
                check -> check.contains("would continue exactly on " + address));
    }

    private void promote() {
        standby.client().asSuperuser().execute("SELECT pg_promote()");
        primary = standby;
        writers.retarget(primary.client().port());
        Await.unchecked(() -> {
            writers.cutAll();
            return writers;
        });
        load.awaitCommits(50);
    }

    private void assertAllEqualTheSource() {
        load.close();
        // A marker that is committed before the new slot exists arrives only with the snapshot.
        store.awaitMarker(primary.client(), SHOP);
        TableContents.awaitEqual(primary.client(), SHOP, target, COPY, sink);
        store.awaitKeptRows().assertKeptRowsEqualSelect(primary.client(), SHOP, List.of("ledger"));
    }
}
