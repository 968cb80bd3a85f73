package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the shell commands through {@code bin/client}, as a script would run them. */
class ShellIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();

    private final StoreClient store = CISTERN.api().store("typed");

    @BeforeEach
    void emptyDatabase() {
        MYSQL.recreate("typed");
        MYSQL.execute(
                "CREATE TABLE typed.t (id INT PRIMARY KEY, note TEXT)",
                "CREATE USER IF NOT EXISTS typist IDENTIFIED BY 'keys'",
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO typist");
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void aStoreIsCreatedReadStoppedAndDeleted() {
        assertThat(CISTERN.shell("cdc:readers\ncdc:create typed " + MYSQL.url()
                                + " user=typist password=wrong include=typed.*")
                        + CISTERN.shell("cdc:set typed password=keys"))
                .containsPattern("mysql .* installed .* cistern-reader-mysql")
                .contains("typed is FAILED: MySQL at", "typed is RUNNING");
        MYSQL.execute("INSERT INTO typed.t VALUES (1, CONCAT('größe', CHAR(27, 0xC29B USING utf8mb4), '[2J'))");
        store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == 3);

        assertThat(CISTERN.shell("cdc:list\ncdc:status typed\ncdc:tail -n 2 typed"))
                .containsPattern("typed .* RUNNING .* 3 ")
                .contains(
                        "include = typed.*",
                        "password = ********",
                        "\"note\":\"größe\\u001b\\u009b[2J\"",
                        "\"op\":\"commit\"")
                .doesNotContain("\"op\":\"begin\"", "keys");
        assertThat(Api.parse(CISTERN.shell("cdc:status --json typed")).get("logId"))
                .isEqualTo(store.status().get("logId"));
        assertThat(
                        CISTERN.shell(
                                "cdc:stop typed\ncdc:start typed\ncdc:delete typed\ncdc:tail --from 0 -n 1 typed\ncdc:delete --purge typed\ncdc:status typed"))
                .containsSubsequence(
                        "is STOPPED",
                        "is RUNNING",
                        "stays readable",
                        "\"op\":\"begin\"",
                        "with its log",
                        "no store named typed");
    }

    @Test
    void aSnapshotIsWatchedCancelledAndAwaited() {
        MYSQL.execute(
                "INSERT INTO typed.t VALUES (1, 'a'), (2, 'b')",
                "CREATE TABLE typed.many (PRIMARY KEY (id)) SELECT ID FROM information_schema.COLLATIONS");

        assertThat(
                        CISTERN.shell(
                                "cdc:create typed " + MYSQL.url()
                                        + " user=typist password=keys include=typed.* start=snapshot snapshot.rate=5\n"
                                        + "cdc:status typed\ncdc:snapshot --cancel typed\ncdc:snapshot --wait typed typed.t\ncdc:snapshot typed typed.none"))
                .containsSubsequence(
                        "typed is RUNNING, and its snapshot has started",
                        "RUNNING, 0 of ",
                        "is CANCELLED",
                        "is DONE, 1 of 1 table, 2 rows",
                        "matches typed.none");
    }

    @Test
    void aMistypedSettingIsNamed() {
        assertThat(CISTERN.shell("cdc:create typed " + MYSQL.url() + " user=typist pasword=keys"))
                .contains("There is no setting pasword. Did you mean password?");
        assertThat(store.get("").status()).isEqualTo(404);
    }

    @Test
    @Tag("slow")
    void aTailWhoseClientIsKilledHarmsNothing() throws IOException {
        store.create(MYSQL.storeSettings("typed"));
        Path printed = Workspace.scratch("tail").resolve("printed");
        Process client = Workspace.spawn(CISTERN.command("client", "cdc:tail -f typed"), printed);
        MYSQL.execute("INSERT INTO typed.t VALUES (1, 'followed')");
        Await.until("the row", () -> Files.readString(printed).contains("followed"));
        assertThat(CISTERN.shell("threads --list")).as("the running tail").contains("cdc:tail");
        Workspace.kill(client);
        store.assertReplayEqualsSelect(MYSQL, "typed");
        Await.until("the tail to end", () -> !CISTERN.shell("threads --list").contains("cdc:tail"));
    }
}
