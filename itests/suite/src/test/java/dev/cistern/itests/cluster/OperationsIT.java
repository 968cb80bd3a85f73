package dev.cistern.itests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.client.Subscription;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Browser;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.TestCluster;
import dev.cistern.itests.harness.TestCluster.Node;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What administrators and consumers do with a running cluster. The tests share one, and leave all of its members up. */
@Tag("slow")
class OperationsIT {
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = new TestCluster("operations", Map.of("JAVA_MAX_MEM", "256M"))
                .start()
                .withSink("jdbc")
                .withSink("kafka");
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @AfterEach
    void recover() {
        cluster.awaitAllUp().avoid(List.of());
    }

    @Test
    void everyMemberTakesEveryRequestAndSeesItsResultAtOnce() {
        try (StoreClient store = create("anywhere")) {
            insert("anywhere", 1);
            store.awaitMarker(MYSQL, "anywhere");
            List<Node> members = cluster.members();
            for (int i = 0; i < members.size(); i++) {
                Api here = members.get(i).api();
                Api there = members.get((i + 1) % members.size()).api();
                here.store("anywhere").stop();
                assertThat(there.store("anywhere").status().get("state").asText())
                        .isEqualTo("STOPPED");
                String version =
                        there.store("anywhere").status().get("settingsVersion").asText();
                here.send("PATCH", store.path(), Map.of("retention.time", (i + 1) + "d"), "If-Match", version)
                        .ok();
                assertThat(there.send("PATCH", store.path(), Map.of("retention.time", "9d"), "If-Match", version)
                                .status())
                        .isEqualTo(412);
                there.store("anywhere").start();
                here.store("anywhere").snapshot("").awaitSnapshot("DONE");
                here.store("anywhere")
                        .send("PUT", "/consumers/app", Map.of("offset", i + 1))
                        .ok();
                assertThat(there.store("anywhere")
                                .get("/consumers/app")
                                .json()
                                .get("offset")
                                .asInt())
                        .isEqualTo(i + 1);
                assertThat(here.store("anywhere").get("/records?from=999999").status())
                        .isEqualTo(416);
                assertThat(here.store("nowhere").get("").status()).isEqualTo(404);
                assertThat(here.store("nowhere").get("/records").status()).isEqualTo(404);
                assertThat(here.store("anywhere")
                                .send("PATCH", "", Map.of("no.such", "key"))
                                .status())
                        .isEqualTo(400);

                here.sink("copy").send("PUT", "", copyOf("anywhere")).ok();
                there.sink("copy").awaitDelivery(store);
                assertThat(there.sink("copy").compare(Map.of()).get("rows").asInt())
                        .isEqualTo(2);
                assertThat(there.sink("copy")
                                .send("POST", "/seek?to=999999", null)
                                .status())
                        .isEqualTo(416);
                there.sink("copy").send("DELETE", "", null).ok();
                assertThat(here.send("GET", "/api/v1/sinks", null).json()).isEmpty();
            }
        }
        cluster.members().parallelStream().forEach(node -> {
            assertThat(node.api().store("anywhere").get("").status()).isEqualTo(404);
            Await.until(
                    "the purge on " + node,
                    () -> !Files.exists(node.data().resolve("anywhere"))
                            && node.data().resolve(".cluster/raft").toFile().list().length == 1);
        });
    }

    @Test
    void aMemberThatIsCutOffSaysSoAndNeverDeniesAnOffset() throws Exception {
        try (StoreClient store = create("cutoff")) {
            Node lone = cluster.leaderOf("cutoff");
            insert("cutoff", 1);
            store.awaitMarker(MYSQL, "cutoff");
            List<JsonNode> stored = store.records();
            String addresses = Stream.concat(Stream.of(lone), cluster.membersExcept(lone).stream())
                    .map(node -> "http://127.0.0.1:" + node.api().port())
                    .collect(Collectors.joining(", "));
            try (Subscription subscription = Subscription.to(
                            "http://127.0.0.1:" + Workspace.freePort() + "," + addresses, "cutoff")
                    .login("admin", lone.api().password())
                    .consumer("app")
                    .fromLatest()
                    .open()) {
                cluster.isolate(lone, true);
                cluster.avoid(List.of(lone));
                insert("cutoff", 2);

                assertThat(subscription
                                .pollTransaction(Duration.ofMinutes(1))
                                .orElseThrow()
                                .changes())
                        .hasSize(1);
                subscription.commit();
                StoreClient behind = lone.api().store("cutoff");
                assertThat(behind.awaitState("WAITING")).contains("There is no majority");
                assertThat(behind.records()).isEqualTo(stored);
                assertThat(behind.get("/records?from=" + subscription.position())
                                .status())
                        .isEqualTo(503);
                assertThat(behind.get("/consumers/app").status()).isEqualTo(503);
                assertThat(behind.send("PUT", "/consumers/other", Map.of("offset", 0))
                                .status())
                        .isEqualTo(503);
                assertThat(behind.send("POST", "/stop", null).detail()).contains("There is no majority");
            } finally {
                cluster.isolate(lone, false);
            }
        }
    }

    @Test
    void kafkaGetsEachChangeOnceThroughAKillAFreezeAndAPartition() {
        KafkaBroker kafka = KafkaBroker.shared();
        try (StoreClient store = create("streamed");
                SinkClient sink = cluster.api()
                        .sink("stream")
                        .put("streamed", kafka.url(), "topic.prefix", "members", "tombstones.on.delete", "false")) {
            try (WriteLoad load = new WriteLoad(MYSQL, "streamed", 1, Duration.ofMillis(20), 2000)) {
                load.awaitCommits(20);
                sink.awaitDelivery(store);
                takeOver(store, sink, node -> node.cistern().kill(), node -> cluster.restart(List.of(node)));
                takeOver(store, sink, node -> node.signal("STOP"), node -> node.signal("CONT"));
                takeOver(store, sink, node -> cluster.isolate(node, true), node -> cluster.isolate(node, false));
            }
            store.assertReplayEqualsSelect(MYSQL, "streamed");
            sink.awaitDelivery(store);

            List<String> expected = store.get("/records?format=debezium-json&include=*.ledger").ok().lines().stream()
                    .filter(line -> line.hasNonNull("value"))
                    .map(line -> line.get("offset").asText())
                    .toList();
            assertThat(kafka.read("members.streamed.ledger"))
                    .extracting(message -> new String(
                            message.headers().lastHeader("cistern.offset").value(), UTF_8))
                    .hasSizeGreaterThan(100)
                    .isEqualTo(expected);
        }
    }

    @Test
    void rowsThatWereReadWithoutBeingLoggedReachEveryMember() {
        MYSQL.recreate("silent");
        WriteLoad.createTables(MYSQL, "silent");
        insert("silent", 1);
        Map<String, String> settings = MYSQL.storeSettings("silent");
        settings.put("keep", "all");
        try (StoreClient store = cluster.api().store("silent").create(settings).awaitKeptRows()) {
            insert("silent", 2);
            MYSQL.execute("ALTER TABLE silent.ledger MODIFY amount INT");
            store.awaitMarker(MYSQL, "silent");
            store.awaitKeptRows().stop();

            for (Node node : cluster.members()) {
                List<JsonNode> rows = Await.value(
                                "the rows on " + node,
                                () -> node.api().store("silent").get("/rows?include=*.ledger"),
                                response -> response.status() != 503)
                        .ok()
                        .lines();
                assertThat(rows)
                        .filteredOn(row -> row.has("after"))
                        .extracting(row -> row.at("/after/amount").toString())
                        .containsExactly("10", "10");
            }
            assertThat(store.records("read", "gap")).isEmpty();
        }
    }

    @Test
    void storesSpreadButNotToAMemberWithoutTheirReader() {
        Node without = cluster.members().get(0);
        without.api()
                .send("POST", "/api/v1/features/cistern-reader-mysql/stop", null)
                .ok();
        List<StoreClient> stores =
                Stream.of("s1", "s2", "s3").map(OperationsIT::create).toList();
        try {
            assertThat(stores)
                    .extracting(store -> store.status().get("node").asText())
                    .doesNotContain(without.name());
            assertThat(cluster.members().get(1).cistern().shell("cdc:cluster"))
                    .contains("s1 on " + without + ": This member cannot lead the store", "LEADER", "FOLLOWER");
            assertThat(without.api().send("GET", "/metrics", null).body())
                    .contains(
                            "cistern_replica_error{member=\"a\",store=\"s1\"} 1.0",
                            "cistern_member_state{member=\"b\",state=\"UP\"} 1.0")
                    .contains(without.cistern().alertedMetrics("(member|replica)_\\w+"));

            without.api()
                    .send("POST", "/api/v1/features/cistern-reader-mysql/install", null)
                    .ok();
            Await.value(
                    "one store on each member",
                    () -> cluster.api()
                            .send("GET", Api.STORES, null)
                            .ok()
                            .json()
                            .findValuesAsText("node"),
                    leaders -> Set.copyOf(leaders).equals(Set.of("a", "b", "c")));
        } finally {
            stores.forEach(StoreClient::close);
        }
    }

    @Test
    void aLeaderThatCannotReachTheSourceHandsOver() {
        try (StoreClient store = create("unreachable")) {
            Node leader = cluster.leaderOf("unreachable");
            for (Node node : cluster.members()) {
                Await.unchecked(() -> Files.writeString(
                        Files.createDirectories(node.cistern().home().resolve("etc/secrets"))
                                .resolve("port"),
                        String.valueOf(node == leader ? Workspace.freePort() : MYSQL.port())));
            }
            String url = MYSQL.storeSettings("unreachable").get("url").replace(":" + MYSQL.port(), ":$[secret:port]");
            store.send("PATCH", "", Map.of("url", url)).ok();
            store.awaitState("RETRYING");

            store.awaitRunning();
            assertThat(cluster.leaderOf("unreachable")).isNotEqualTo(leader);
        }
    }

    @Test
    void aLargeRowAndATransactionLargerThanTheHeapReachEveryMember() {
        try (StoreClient store = create("large")) {
            String noise = "CONCAT(" + String.join(", ", Collections.nCopies(10, "RANDOM_BYTES(1024)")) + ")";
            MYSQL.execute(
                    "CREATE TABLE large.blobs (id INT PRIMARY KEY, noise LONGBLOB)",
                    "SET cte_max_recursion_depth = 30000, group_concat_max_len = 20000000",
                    "INSERT INTO large.blobs WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000) SELECT i, "
                            + noise + " FROM n",
                    "INSERT INTO large.blobs SELECT 0, GROUP_CONCAT(noise) FROM large.blobs WHERE id <= 1500");
            store.awaitMarker(MYSQL, "large");
            long end = store.nextOffset();
            for (Node node : cluster.members()) {
                StoreClient own = node.api().store("large");
                Await.until(
                        "the last record on " + node,
                        () -> own.get("/records?from=" + end).status() == 200);
                assertThat(own.send("POST", "/verify", null)
                                .ok()
                                .json()
                                .get("bytes")
                                .asLong())
                        .isGreaterThan(300_000_000);
                assertThat(node.cistern().read("data/log/karaf.log")).doesNotContain("OutOfMemory");
            }
        }
    }

    @Test
    void anEditByHandOnAnyMemberReachesAllAndADeletedFileComesBack() throws IOException {
        try (StoreClient store = create("edited")) {
            String file = "etc/cistern.store-edited.cfg";
            Node follower = cluster.membersExcept(cluster.leaderOf("edited")).get(0);
            follower.cistern().append(file, "# Two days will do.\nretention.time = 2d");
            store.awaitStatus(
                    "the edit",
                    status -> status.at("/settings/retention.time").asText().equals("2d"));
            Files.delete(follower.cistern().home().resolve(file));
            cluster.members()
                    .forEach(node -> Await.until(
                            "the file on " + node,
                            () -> node.cistern().read(file).contains("Two days will do")));
            store.awaitRunning();
        }
    }

    @Test
    void aDamagedCopyAndADamagedRaftLogAreFetchedAnew() throws IOException {
        try (StoreClient store = create("damaged")) {
            insert("damaged", 1);
            store.awaitMarker(MYSQL, "damaged");
            for (String damaged : List.of("damaged/.*\\.mv", "\\.cluster/raft/.*/log_.*", "\\.cluster/settings")) {
                Node node = cluster.awaitAllUp().leaderOf("damaged");
                node.cistern().stop();
                try (Stream<Path> files = Files.walk(node.data())) {
                    List<Path> found = files.filter(file ->
                                    node.data().relativize(file).toString().matches(damaged))
                            .toList();
                    assertThat(found).isNotEmpty();
                    for (Path file : found) {
                        Files.writeString(file, "not what was written ".repeat(500));
                    }
                }
                cluster.restart(List.of(node));
                cluster.awaitAllUp();
                node.api().store("damaged").assertReplayEqualsSelect(MYSQL, "damaged");
            }
        }
    }

    @Test
    void aPostgresStoreIsHandedOverInGoodOrderAndItsSlotIsDropped() {
        Postgres postgres = PostgresServer.shared(18).client();
        postgres.recreate("handed");
        String slot;
        try (WriteLoad load = new WriteLoad(postgres, "handed", 1, Duration.ofMillis(20), 2000);
                StoreClient store = cluster.api().store("handed").create(postgres.storeSettings("handed"))) {
            slot = "%" + store.status().get("logId").asText().substring(0, 8) + "%";
            assertThat(postgres.query("SELECT 1 FROM pg_replication_slots WHERE slot_name LIKE '" + slot + "'"))
                    .hasSize(1);
            Node leader = cluster.awaitAllUp().leaderOf("handed");
            cluster.avoid(List.of(leader));
            assertThat(leader.cistern().shell("bundle:stop dev.cistern.cluster\ncdc:list"))
                    .contains("The cluster bundle is not running");
            store.awaitRunning();
            leader.cistern().shell("bundle:start dev.cistern.cluster");
            Node next = cluster.awaitAllUp().leaderOf("handed");
            cluster.avoid(List.of(next));
            next.cistern().stop();
            load.awaitCommits(20);
            assertThat(next.cistern().read("data/log/karaf.log")).contains("Store handed: handing over");
            store.awaitRunning();
            cluster.restart(List.of(next));
        }
        assertThat(postgres.query("SELECT 1 FROM pg_replication_slots WHERE slot_name LIKE '" + slot + "'"))
                .isEmpty();
    }

    @Test
    void theConsoleShowsMembersLeadersAndLag() {
        Node lost = cluster.members().get(2);
        Api own = cluster.members().get(0).api();
        try (StoreClient store = create("shown");
                Browser browser = new Browser()) {
            browser.open("http://admin:" + own.password() + "@127.0.0.1:" + own.port() + "/system/console/cistern");
            browser.awaitText("All is well", "on " + store.status().get("node").asText());
            cluster.avoid(List.of(lost));
            lost.cistern().kill();
            insert("shown", 1);
            browser.press("1 member is down");
            browser.awaitText("a (this one)", "Leader", "Up to date", "3 records behind", "The member c at");
            browser.screenshot("cluster");
            browser.pressIn("//tr[td/span[text()='b']]", "Remove…");
            browser.press("Remove");
            browser.awaitText("no majority of the members would be up");
        } finally {
            cluster.restart(List.of(lost));
        }
    }

    @Test
    void aMachineWithAnotherSecretGetsNothing() {
        Node stranger = cluster.node("d");
        stranger.cistern().setVariable("CISTERN_CLUSTER_SECRET", "not the secret of the others");
        try (Installation running = stranger.cistern().start()) {
            Await.until(
                    "the refusal",
                    () -> cluster.status(stranger).toString().contains("the same CISTERN_CLUSTER_SECRET"));
            assertThat(running.api(null, null).send("GET", "/ready", null).status())
                    .isEqualTo(503);
            assertThat(cluster.status(cluster.members().get(0)).get("members")).hasSize(3);
        }
        stranger.cistern().setVariable("CISTERN_CLUSTER_SECRET", null);
        assertThat(Workspace.attempt(stranger.cistern().command("karaf", "daemon"), "")
                        .output())
                .contains("CISTERN_CLUSTER_SECRET is not set");
    }

    private static void takeOver(StoreClient store, SinkClient sink, Consumer<Node> fault, Consumer<Node> repair) {
        Node leader = cluster.awaitAllUp().leaderOf("streamed");
        cluster.avoid(List.of(leader));
        fault.accept(leader);
        store.awaitStatus(
                "a takeover",
                status -> status.get("state").asText().equals("RUNNING")
                        && !status.get("node").asText().equals(leader.name()));
        sink.awaitDelivery(store);
        repair.accept(leader);
    }

    private static StoreClient create(String name) {
        MYSQL.recreate(name);
        WriteLoad.createTables(MYSQL, name);
        StoreClient store = cluster.api().store(name).create(MYSQL.storeSettings(name));
        cluster.awaitAllUp();
        return store;
    }

    private static Map<String, String> copyOf(String store) {
        MYSQL.recreate(store + "_copy");
        Map<String, String> settings = CopyTarget.settings(MYSQL, store + "_copy", MYSQL.port());
        settings.put("store", store);
        return settings;
    }

    private static void insert(String namespace, int id) {
        MYSQL.execute("INSERT INTO " + namespace + ".ledger VALUES (" + id + ", 0, 9.90, 'row')");
    }
}
