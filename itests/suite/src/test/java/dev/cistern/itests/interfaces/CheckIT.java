package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that running the statements that {@code cdc:check} prints is enough to make a source ready for capture. */
class CheckIT {
    private static final Installation CISTERN = Installation.shared();
    private static final String CHECKED = "checked";

    @ParameterizedTest
    @MethodSource("dev.cistern.itests.harness.MySqlServer#versions")
    void mySqlIsReadyAfterItsStatements(String version) {
        MySql mysql = MySqlServer.plain(version).client();
        mysql.recreate(CHECKED);
        mysql.execute(
                "CREATE TABLE checked.t (id INT)",
                "CREATE TABLE checked.other (id INT)",
                "DROP USER IF EXISTS novice",
                "CREATE USER novice IDENTIFIED BY 'keys'",
                "SET GLOBAL binlog_format = MIXED");
        try {
            String command = "cdc:check " + mysql.url() + " user=novice include=checked.t password=";
            assertThat(CISTERN.shell(command + "wrong") + CISTERN.shell(command + "keys"))
                    .containsSubsequence(
                            "FAILED  Connection",
                            "not ready",
                            "FAILED  Row format",
                            "FAILED  Privileges",
                            "GRANT SELECT",
                            "not ready");
            assertReadyAfterItsStatements(
                    mysql,
                    mysql,
                    Map.of("url", mysql.url(), "user", "novice", "password", "keys", "include", "checked.t"));
        } finally {
            mysql.execute("SET GLOBAL binlog_format = ROW");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tables", "given"})
    void postgresIsReadyAfterItsStatements(String publication) {
        Postgres postgres = PostgresServer.shared(18).client();
        String role = "novice_" + publication;
        postgres.recreate(CHECKED);
        postgres.execute("CREATE TABLE checked.t (id INT PRIMARY KEY)", "CREATE TABLE checked.other (id INT)");
        postgres.asSuperuser().execute("CREATE ROLE " + role + " LOGIN PASSWORD 'keys'");
        Map<String, String> settings = postgres.storeSettings(CHECKED);
        settings.putAll(Map.of("user", role, "password", "keys", "include", "checked.t", "publication", publication));
        assertReadyAfterItsStatements(postgres, postgres.asSuperuser(), settings);
        postgres.asSuperuser().execute("DROP PUBLICATION IF EXISTS given");
    }

    private static void assertReadyAfterItsStatements(
            Database source, Database asAdministrator, Map<String, String> settings) {
        JsonNode before =
                CISTERN.api().send("POST", "/api/v1/check", settings).ok().json();
        assertThat(before.get("ready").asBoolean()).isFalse();
        before.get("prerequisites")
                .valueStream()
                .filter(prerequisite -> prerequisite.get("outcome").asText().equals("FAILED"))
                .flatMap(prerequisite -> prerequisite.get("statements").valueStream())
                .forEach(statement -> asAdministrator.execute(statement.asText()));
        try (StoreClient store = CISTERN.api().store(CHECKED).create(settings)) {
            JsonNode after = store.send("POST", "/check", null).ok().json();
            assertThat(after.get("ready").asBoolean()).as(after.toString()).isTrue();
            assertThat(after.get("tables").toString())
                    .contains(
                            "{\"name\":\"checked.t\",\"included\":true}",
                            "{\"name\":\"checked.other\",\"included\":false}");
            source.execute("INSERT INTO checked.t VALUES (1)");
            store.awaitStatus("the row", status -> store.records("insert").size() == 1);
        }
    }
}
