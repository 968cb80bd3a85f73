package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Follows the manual's procedures for a backup, an upgrade and a lost volume, and starts after a crash. */
class RecoveryIT {
    private static final String SHOP = "recovered";

    private final Database mysql = MySqlServer.withGtids().client();
    private final Database postgres = PostgresServer.shared(18).client();

    @BeforeEach
    void emptyTables() {
        for (Database source : List.of(mysql, postgres)) {
            source.recreate(SHOP);
            WriteLoad.createTables(source, SHOP);
        }
    }

    @Test
    @Tag("slow")
    void aCrashWhileBundlesAreUnpackedDoesNotPreventTheNextStart() throws IOException {
        Map<String, String> settings = mysql.storeSettings(SHOP);
        settings.put("keep", "all");
        try (Installation cistern = new Installation("cistern-unpacked", Map.of()).start();
                StoreClient store = cistern.api().store("m").create(settings)) {
            mysql.execute("INSERT INTO " + SHOP + ".ledger (id) VALUES (1)");
            store.awaitStatus(
                    "kept rows", status -> status.at("/keptRows/completeTables").asInt() > 0);
            cistern.kill();
            assertThat(truncateUnpackedFiles(cistern.home().resolve("data/cache")))
                    .anyMatch(name -> name.startsWith("librocksdb"))
                    .anyMatch(name -> name.endsWith(".jar"));

            cistern.start();
            mysql.execute("INSERT INTO " + SHOP + ".ledger (id) VALUES (2)");
            store.assertReplayEqualsSelect(mysql, SHOP);
            cistern.api().send("GET", "/system/console/bundles", null).ok();
        }
    }

    @Test
    @Tag("slow")
    void aBackupResumesInANewInstallationAndSettingsWithoutTheirLogFail() {
        Path backup = Workspace.scratch("backup");
        String mysqlBefore;
        String postgresAtBackup;
        long ownOffset;
        try (Installation old = new Installation("cistern-backed-up", Map.of()).start()) {
            StoreClient fromMySql = old.api().store("m").create(mysql.storeSettings(SHOP));
            StoreClient fromPostgres = old.api().store("p").create(postgres.storeSettings(SHOP));
            insert(1, fromMySql, fromPostgres);
            fromMySql.send("PUT", "/consumers/billing", Map.of("offset", 3)).ok();
            postgresAtBackup = recordsOf(fromPostgres);
            old.stop();
            copy(old.home(), backup, "etc", "stores");

            old.start();
            insert(2, fromMySql, fromPostgres);
            mysqlBefore = recordsOf(fromMySql);
            ownOffset = fromPostgres.nextOffset();
            String position = fromPostgres.status().get("position").asText();
            fromPostgres.awaitStatus(
                    "the slot to move on",
                    status -> !postgres.query("SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn >= '"
                                    + position + "' AND slot_name LIKE '%"
                                    + status.get("logId").asText().substring(0, 8) + "%'")
                            .isEmpty());
        }

        try (Installation fresh = new Installation("cistern-restored", Map.of())) {
            copy(backup, fresh.home(), "etc");
            try (StoreClient fromMySql = fresh.start().api().store("m");
                    StoreClient fromPostgres = fresh.api().store("p")) {
                assertThat(fromMySql.awaitState("FAILED")).contains("log has vanished", "Mount or restore");
                assertThat(fromMySql.send("POST", "/repair", null).detail()).contains("There is no log");
                assertThat(fresh.home().resolve("stores/m")).doesNotExist();
                assertThat(fresh.read("data/log/karaf.log")).contains("Store m: Its log cannot be opened");

                fresh.stop();
                copy(backup, fresh.home(), "stores");
                assertThat(fresh.start().shell("cdc:verify m\ncdc:verify p")).contains("m is intact", "p is intact");

                fromMySql.assertReplayEqualsSelect(mysql, SHOP);
                assertThat(recordsOf(fromMySql)).startsWith(mysqlBefore);
                assertThat(fromMySql
                                .get("/consumers/billing")
                                .json()
                                .get("offset")
                                .asLong())
                        .isEqualTo(3);

                assertThat(fromPostgres.awaitState("FAILED")).contains("changes are lost", "cdc:reposition");
                assertThat(fresh.shell("cdc:repair --restored p\ncdc:reposition p"))
                        .contains("p is RUNNING");
                insert(3, fromMySql, fromPostgres);
                assertThat(recordsOf(fromPostgres)).startsWith(postgresAtBackup);
                assertThat(fromPostgres.caughtUp(postgres, SHOP, "insert", "gap"))
                        .map(Api::summary)
                        .containsExactly("insert 1", "gap", "gap", "insert 3");
                assertThat(fromPostgres.get("/records?from=" + ownOffset).lines())
                        .as("what a consumer gets that keeps its own offset")
                        .map(Api::summary)
                        .startsWith("begin", "gap");
            }
        }
    }

    @Test
    @Tag("slow")
    void anUnmountedVolumeFailsItsStoreAndAFullVolumeStillOpens() {
        assumeTrue(LoopbackVolume.isPossible(), "needs root on Linux");
        try (LoopbackVolume volume = new LoopbackVolume("data", 64);
                Installation cistern = new Installation(
                        "cistern-unmounted",
                        Map.of("CISTERN_DATA", volume.root().toString()));
                StoreClient store = cistern.start().api().store("p")) {
            store.create(postgres.storeSettings(SHOP)).catchUp(postgres, SHOP, new Replica());

            volume.unmount();
            postgres.execute("INSERT INTO " + SHOP + ".ledger (id) VALUES (1)");
            assertThat(store.awaitState("FAILED")).contains("unmounted while in use");
            cistern.kill();
            assertThat(volume.root()).isEmptyDirectory();

            volume.mount();
            volume.whileFull(() -> {
                cistern.start();
                assertThat(store.awaitState("RETRYING")).contains("is full, so capture is paused", "Make room");
                assertThat(store.records()).hasSize(3);
                store.send("PUT", "/consumers/billing", Map.of("offset", 3)).ok();
            });
            store.assertReplayEqualsSelect(postgres, SHOP);
        }
    }

    /** Cuts each native library and inner jar in half, and returns their names. */
    private static List<String> truncateUnpackedFiles(Path cache) throws IOException {
        List<Path> unpacked;
        try (Stream<Path> files = Files.find(
                cache,
                Integer.MAX_VALUE,
                (file, attributes) ->
                        attributes.isRegularFile() && file.toString().contains("/bundle.jar-"))) {
            unpacked = files.toList();
        }
        for (Path file : unpacked) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(channel.size() / 2);
            }
        }
        return unpacked.stream().map(file -> file.getFileName().toString()).toList();
    }

    private void insert(int id, StoreClient fromMySql, StoreClient fromPostgres) {
        Map.of(mysql, fromMySql, postgres, fromPostgres).forEach((source, store) -> {
            source.execute("INSERT INTO " + SHOP + ".ledger (id) VALUES (" + id + ")");
            store.caughtUp(source, SHOP);
        });
    }

    private static String recordsOf(StoreClient store) {
        return store.records().stream().map(JsonNode::toString).collect(Collectors.joining("\n"));
    }

    private static void copy(Path from, Path to, String... folders) {
        for (String folder : folders) {
            Workspace.run(new ProcessBuilder("cp", "-Rp", from.resolve(folder).toString(), to.toString()), "");
        }
    }
}
