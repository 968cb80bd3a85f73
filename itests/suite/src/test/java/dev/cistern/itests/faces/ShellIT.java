package dev.cistern.itests.faces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands, through {@code bin/client} as a script would use them. */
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
    void aStoresWholeLife() {
        assertThat(CISTERN.shell("cdc:readers\ncdc:create typed " + MYSQL.url()
                        + " user=typist password=wrong include=typed.*\ncdc:set typed password=keys"))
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
    void aMistypedSettingIsNamed() {
        assertThat(CISTERN.shell("cdc:create typed " + MYSQL.url() + " user=typist pasword=keys"))
                .contains("There is no setting pasword. Did you mean password?");
        assertThat(store.get("").status()).isEqualTo(404);
    }

    @Test
    void aViewerSeesStateButNoRowsAndChangesNothing() throws IOException {
        store.create(MYSQL.storeSettings("typed"));
        MYSQL.execute("INSERT INTO typed.t VALUES (1, 'confidential')");
        store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == 3);
        Files.writeString(
                CISTERN.home().resolve("etc/users.properties"),
                "onlooker = pw,viewer,ssh\n",
                StandardOpenOption.APPEND);
        Await.until(
                "the new user",
                () -> CISTERN.api("onlooker", "pw").store("typed").get("").status() == 200);

        assertThat(CISTERN.shell("cdc:list", "-u", "onlooker", "-p", "pw")).contains("RUNNING");
        for (String command : List.of("cdc:tail typed", "cdc:stop typed", "binlog:events etc/users.properties")) {
            assertThat(CISTERN.shell(command, "-u", "onlooker", "-p", "pw"))
                    .contains("not found")
                    .doesNotContain("confidential", "STOPPED");
        }
    }
}
