package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the archive as an administrator uses it: file permissions, settings files, stored logs and the launcher. */
class ArchiveIT {
    private final MySql mysql = MySqlServer.plain().client();

    @Test
    void secretsAreForTheOwnerOnly() throws IOException {
        Installation cistern = Installation.shared();
        try (StoreClient store = cistern.api().store("private").put(mysql.storeSettings("private"))) {
            assertThat(store.status().get("name").asText()).isEqualTo("private");
            for (String file : List.of("admin.password", "users.properties", "cistern.store-private.cfg")) {
                assertThat(Files.getPosixFilePermissions(
                                cistern.home().resolve("etc").resolve(file)))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
            }
        }
        assertThat(cistern.read("etc/admin.password").strip()).hasSize(32);
    }

    @Test
    void aFileSavedByNotepadCreatesAStore() throws IOException {
        Installation cistern = Installation.shared();
        mysql.recreate("größe");
        mysql.execute("CREATE TABLE größe.maß (id INT PRIMARY KEY)");
        String text = "\uFEFFurl = " + mysql.url() + " \r\n\r\n user=cdc\r\npassword = " + MySql.PASSWORD
                + "\r\ninclude = GRÖßE.*\r\n";
        Files.writeString(cistern.home().resolve("etc/cistern.store-notepad.cfg"), text);
        try (StoreClient store = cistern.api().store("notepad")) {
            store.awaitRunning();
            mysql.execute("INSERT INTO größe.maß VALUES (1)");
            store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == 3);
            assertThat(store.records("insert").get(0).get("table").asText()).isEqualTo("maß");
            assertThat(cistern.read("etc/cistern.store-notepad.cfg")).isEqualTo(text);
            assertThat(Files.getPosixFilePermissions(cistern.home().resolve("etc/cistern.store-notepad.cfg")))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
    }

    @Test
    void aLogOfFormatVersionOneOpensWhole() throws IOException {
        try (StoreClient store = openAndCompare("1")) {
            assertThat(store.get("/consumers/billing").json().get("offset").asLong())
                    .isEqualTo(7);

            store.put(mysql.storeSettings("shop"));
            assertThat(store.awaitState("FAILED"))
                    .as("its position is understood")
                    .contains("position binlog.000001:274506661 belongs to");
        }
    }

    @Test
    void aCompressedLogOfFormatVersionOneOpensWhole() throws IOException {
        try (StoreClient store = openAndCompare("1-compressed")) {
            assertThat(Installation.shared().shell("cdc:verify format-1-compressed"))
                    .contains("is intact");
        }
    }

    private static StoreClient openAndCompare(String fixture) throws IOException {
        Installation cistern = Installation.shared();
        String name = "format-" + fixture;
        Path kept = Workspace.resource("formats/" + fixture);
        Path copy = Workspace.scratch(name);
        Workspace.run(new ProcessBuilder("cp", "-R", kept.resolve("log") + "/.", copy.toString()), "");
        Files.move(
                copy, Files.createDirectories(cistern.home().resolve("stores")).resolve(name));
        StoreClient store = cistern.api().store(name);
        store.awaitState("STOPPED");
        assertThat(store.get("/records").body()).isEqualTo(Files.readString(kept.resolve("records.jsonl")));
        return store;
    }

    @Test
    @Tag("slow")
    void aReaderIsReinstalledFromItsKarWithoutANetwork() throws IOException {
        Installation cistern = Installation.shared();
        mysql.recreate("redeployed");
        try (StoreClient store = cistern.api().store("redeployed").create(mysql.storeSettings("redeployed"))) {
            Path deployed = cistern.home().resolve("deploy/mysql.kar");
            try {
                cistern.shell("feature:uninstall cistern-reader-mysql");
                assertThat(store.awaitState("WAITING")).contains("feature:install cistern-reader-mysql");
                assertThat(cistern.shell("cdc:readers")).contains("available");
                Files.copy(Workspace.built("features/reader-mysql", ".kar"), deployed);
                store.assertReplayEqualsSelect(mysql, "redeployed");
            } finally {
                cistern.shell("feature:install cistern-reader-mysql");
            }
        }
    }

    @Test
    @Tag("slow")
    void aSecondInstallationRunsBesideTheFirstButCannotOpenItsLogs() {
        Installation first = Installation.shared();
        Map<String, String> variables = Map.of(
                "CISTERN_DATA", first.home().resolve("stores").toString(), "CISTERN_ADMIN_PASSWORD", "my pass$word=!");
        try (StoreClient store = first.api().store("locked").create(mysql.storeSettings("locked"));
                Installation second = new Installation("cistern-second", variables).start()) {
            StoreClient rival = second.api().store("locked");
            assertThat(rival.awaitState("FAILED")).contains("in use by another Cistern", "CISTERN_DATA");
            assertThat(rival.send("DELETE", "?purge=true", null).detail()).contains("in use by another Cistern");
            assertThat(second.shell("cdc:list")).contains("locked");
            assertThat(second.home().resolve("etc/admin.password")).doesNotExist();
            assertThat(store.get("/records").status()).isEqualTo(200);
            assertThat(first.home().resolve("stores/locked/manifest")).exists();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CISTERN_ADMIN_PASSWORD | a,admin     | holds a comma",
                "CISTERN_HTTP_PORT      | http        | Give a port number",
                "CISTERN_DATA           | data/stores | karaf clean"
            })
    void theLauncherRefusesABadVariable(String variable, String value, String message) {
        Workspace.Outcome outcome =
                Workspace.attempt(new Installation("cistern-refused", Map.of(variable, value)).command("start"), "");
        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.output()).contains(message);
    }
}
