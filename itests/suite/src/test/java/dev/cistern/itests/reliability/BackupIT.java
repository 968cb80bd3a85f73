package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Backs a loaded installation up, kills it during a later backup, and restores it elsewhere as the manual says. */
@Tag("slow")
class BackupIT {
    private static final String SHOP = "saved";

    private final Map<String, Database> sources = new TreeMap<>(Map.of(
            "m",
            MySqlServer.withGtids().client(),
            "p",
            PostgresServer.shared(18).client()));
    private final Database target = PostgresServer.shared(18).client();
    private final Path backup = Workspace.scratch("backup");

    @Test
    void afterOneCommandCaptureSinksAndConsumersGoOnAndCopiesEqualTheirSources() throws Exception {
        sources.values().forEach(source -> {
            source.recreate(SHOP);
            WriteLoad.createTables(source, SHOP);
            source.execute(
                    "CREATE TABLE saved.old_name (id INT PRIMARY KEY, v INT)",
                    "INSERT INTO saved.old_name VALUES (1, 1)");
        });
        Map<String, Long> ownOffsets = new HashMap<>();
        try (Installation lost = new Installation("cistern-lost", Map.of())
                        .start()
                        .withSink("jdbc")
                        .withSink("kafka");
                WriteLoad mysqlLoad = loadOn("m");
                WriteLoad postgresLoad = loadOn("p")) {
            sources.keySet().forEach(name -> createStoreAndSinks(lost, name));
            mysqlLoad.awaitCommits(200);
            assertThat(lost.shell("cdc:backup " + backup)).contains("holds 2 stores");
            Map<Path, Object> first = segmentsOfBackup();
            postgresLoad.awaitCommits(200);
            JsonNode second = backUp(lost).ok().json();
            assertThat(segmentsOfBackup()).containsAllEntriesOf(first).hasSizeGreaterThan(first.size());
            assertThat(second.get("copiedBytes").asLong())
                    .isLessThan(second.get("bytes").asLong());

            sources.forEach((name, source) -> {
                source.execute(
                        "INSERT INTO saved.old_name VALUES (2, 2)",
                        "ALTER TABLE saved.old_name RENAME TO " + (source instanceof MySql ? "saved." : "")
                                + "new_name",
                        "ALTER TABLE saved.new_name DROP COLUMN v",
                        "INSERT INTO saved.new_name VALUES (3)");
                StoreClient store = lost.api().store(name);
                store.awaitMarker(source, SHOP);
                lost.api().sink("copy_" + name).awaitDelivery(store);
                lost.api().sink("events_" + name).awaitDelivery(store);
                ownOffsets.put(name, store.nextOffset());
            });
            // The slot is acknowledged every few seconds, and must have passed the backup.
            String position = lost.api().store("p").status().get("position").asText();
            Await.until(
                    "the slot",
                    () -> target.query(
                                    "SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn < '" + position + "'")
                            .isEmpty());
            assertThat(Workspace.attempt(lost.command("restore", backup.toString()), "")
                            .output())
                    .contains("Stop it first");
            killDuringBackup(lost);
            sources.values().forEach(source -> source.execute("DELETE FROM saved.new_name WHERE id = 1"));
            postgresLoad.awaitCommits(100);
        }
        try (Installation fresh = new Installation("cistern-successor", Map.of())) {
            assertThat(backUp(fresh.start()).detail()).contains("none of whose logs is in this installation");
            fresh.stop();
            assertThat(Workspace.run(fresh.command("restore", backup.toString()), ""))
                    .contains("The backup is restored");
            fresh.start();
            sources.keySet().forEach(name -> assertContinues(fresh, name, ownOffsets.get(name)));
        }
    }

    private WriteLoad loadOn(String name) {
        return new WriteLoad(sources.get(name), SHOP, 1, Duration.ofMillis(10), 2000);
    }

    private void createStoreAndSinks(Installation cistern, String name) {
        Map<String, String> settings = sources.get(name).storeSettings(SHOP);
        settings.putAll(Map.of("start", "snapshot", "snapshot.auto", "false"));
        StoreClient store = cistern.api().store(name).create(settings);
        store.awaitSnapshot("DONE");
        store.send("PUT", "/consumers/billing", Map.of("offset", 3)).ok();
        target.recreate("copy_" + name);
        Map<String, String> copy = CopyTarget.settings(target, "copy_" + name, target.port());
        copy.put("store", name);
        cistern.api().sink("copy_" + name).send("PUT", "", copy).ok();
        cistern.api()
                .sink("events_" + name)
                .put(name, KafkaBroker.shared().url(), "topic.prefix", "saved_" + name)
                .awaitDelivery(store);
    }

    private void killDuringBackup(Installation cistern) {
        CompletableFuture<Api.Response> running = CompletableFuture.supplyAsync(() -> backUp(cistern));
        while (!Files.exists(backup.resolve("next/stores/p")) && !running.isDone()) {
            Thread.onSpinWait();
        }
        cistern.process().destroyForcibly();
        cistern.kill();
        assertThat(backup.resolve("next")).as("the unfinished backup").exists();
    }

    private void assertContinues(Installation cistern, String name, long ownOffset) {
        Database source = sources.get(name);
        try (StoreClient store = cistern.api().store(name);
                SinkClient copy = cistern.api().sink("copy_" + name);
                SinkClient events = cistern.api().sink("events_" + name)) {
            store.awaitRunning();
            store.awaitSnapshot("DONE");
            store.awaitMarker(source, SHOP);
            TableContents.awaitEqual(source, SHOP, target, "copy_" + name, copy);
            store.awaitKeptRows().assertKeptRowsEqualSelect(source, SHOP, List.of("ledger", "new_name"));
            Await.value(
                    "the Kafka sink",
                    events::status,
                    status -> status.get("nextOffset").asLong() == store.nextOffset());
            assertThat(store.get("/consumers/billing").json().get("offset").asLong())
                    .isEqualTo(3);
            assertThat(store.get("/records?limit=2&from=" + ownOffset).lines())
                    .as("what a consumer gets that keeps its own offset")
                    .map(Api::summary)
                    .startsWith("begin", "gap");
            assertThat(cistern.shell("cdc:verify " + name)).contains("is intact");
        }
    }

    private Api.Response backUp(Installation cistern) {
        return cistern.api().send("POST", "/api/v1/backups", Map.of("folder", backup.toString()));
    }

    /** The inode of each sealed segment of one store. */
    private Map<Path, Object> segmentsOfBackup() throws IOException {
        try (Stream<Path> files = Files.list(backup.resolve("stores/p"))) {
            List<Path> segments = files.filter(file -> file.toString().endsWith(".mv"))
                    .sorted()
                    .toList();
            return segments.stream()
                    .limit(segments.size() - 1L)
                    .collect(Collectors.toMap(
                            file -> file, file -> Await.unchecked(() -> Files.getAttribute(file, "unix:ino"))));
        }
    }
}
