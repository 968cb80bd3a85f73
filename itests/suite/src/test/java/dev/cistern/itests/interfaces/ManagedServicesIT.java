package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives real servers the roles, tables and settings that managed services have. No such service is used. */
@Tag("slow")
class ManagedServicesIT {
    private static final String SHOP = "managed";

    private final Installation cistern = Installation.shared();

    @Test
    void postgresRemediesAreThoseThatTheServiceAccepts() {
        try (PostgresServer server = new PostgresServer("managed", 18, List.of("--wal_level=replica", "--fsync=off"))) {
            Postgres admin = server.client().asSuperuser();
            admin.execute("ALTER ROLE cdc NOREPLICATION");
            Map<String, String> settings = server.client().storeSettings("public");
            settings.put("publication", "all");
            settings.merge("url", "?channel_binding=prefer", String::concat);
            Map.of(
                            "rds_superuser",
                            List.of(
                                    "on Amazon RDS",
                                    "rds.logical_replication = 1",
                                    "GRANT rds_replication TO",
                                    "GRANT rds_superuser TO"),
                            "cloudsqlsuperuser",
                            List.of("on Cloud SQL", "cloudsql.logical_decoding = on"),
                            "azure_pg_admin",
                            List.of("on Azure", "Server parameters"),
                            "supabase_admin",
                            List.of("on Supabase", "GRANT postgres TO"),
                            "neon_superuser",
                            List.of("on Neon", "enable Logical Replication"))
                    .forEach((role, expected) -> {
                        admin.execute("CREATE ROLE " + role);
                        assertThat(check(settings).toString())
                                .contains(expected)
                                .doesNotContain("ALTER SYSTEM", "SUPERUSER");
                        admin.execute("DROP ROLE " + role);
                    });
            admin.execute("CREATE ROLE neon_superuser ROLE cdc");
            assertThat(prerequisite(settings, "Publication")).contains("OK");
        }
    }

    @Test
    void rdsNeedsItsOwnRetentionAndItsHeartbeatIsIgnored() throws IOException {
        Path basedir = Files.createDirectories(Workspace.scratch("rds").resolve("rdsdbbin/mysql"));
        try (MySqlServer server = new MySqlServer(
                        "mariadb-10.11",
                        "mysql-rds",
                        List.of("--basedir=" + basedir, "--lc-messages-dir=/usr/share/mysql"));
                StoreClient store = cistern.api().store(SHOP)) {
            MySql mysql = server.client();
            mysql.recreate(SHOP);
            mysql.execute(
                    "CREATE TABLE mysql.rds_configuration (name VARCHAR(100), value VARCHAR(100))",
                    "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)",
                    "CREATE TABLE mysql.rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
            Map<String, String> settings = mysql.storeSettings(SHOP);
            assertThat(prerequisite(settings, "Retention")).contains("FAILED", "CALL mysql.rds_set_configuration");
            assertThat(check(settings).toString())
                    .contains("on Amazon RDS", "DB parameter group")
                    .doesNotContain("SET GLOBAL");
            mysql.execute("UPDATE mysql.rds_configuration SET value = 168");
            assertThat(prerequisite(settings, "Retention")).contains("OK");

            settings.remove("include");
            store.create(settings);
            mysql.execute(
                    "USE mysql",
                    "SET binlog_format = STATEMENT",
                    "INSERT INTO mysql.rds_heartbeat2(id, value) values (1,1393029075007) ON DUPLICATE KEY UPDATE value = 1393029075007");
            assertThat(store.caughtUp(mysql, SHOP, "statement", "gap", "insert"))
                    .isEmpty();
        }
    }

    @Test
    void anEd25519AccountCapturesAndTakesSnapshots() {
        MySql mariadb = MySqlServer.plain("mariadb-10.11").client();
        assumeTrue(
                Files.exists(Path.of(mariadb.value("SELECT @@plugin_dir"), "auth_ed25519.so")),
                "needs the plug-in from the package mariadb-server");
        mariadb.recreate(SHOP);
        mariadb.execute(
                "INSTALL SONAME 'auth_ed25519'",
                "CREATE OR REPLACE USER signed IDENTIFIED VIA ed25519 USING PASSWORD('größer als 32 Bytes ist dieses Passwort')",
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO signed");
        Map<String, String> settings = mariadb.storeSettings(SHOP);
        settings.putAll(Map.of("user", "signed", "password", "größer als 32 Bytes ist dieses Passwort"));
        try (StoreClient store = cistern.api().store(SHOP).create(settings)) {
            store.assertSnapshotEqualsStream(mariadb, SHOP);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sql_generate_invisible_primary_key", "sql_require_primary_key"})
    void aKeylessTableIsCopiedToAServerThatDemandsKeys(String variable) {
        MySql source = MySqlServer.withGtids().client();
        MySql target = MySqlServer.plain().client();
        source.recreate(SHOP);
        target.recreate(SHOP);
        target.execute("SET GLOBAL " + variable + " = ON");
        try (StoreClient store = cistern.api().store(SHOP).create(source.storeSettings(SHOP));
                SinkClient sink = cistern.withSink("jdbc").api().sink(SHOP)) {
            Map<String, String> settings = CopyTarget.settings(target, SHOP, target.port());
            settings.put("store", SHOP);
            sink.send("PUT", "", settings).ok();
            for (String sql : List.of(
                    "CREATE TABLE t (a INT, b INT)",
                    "INSERT INTO t VALUES (1, 1), (1, 1), (2, 2)",
                    "DELETE FROM t WHERE a = 1 LIMIT 1",
                    "ALTER TABLE t ADD PRIMARY KEY (a)",
                    "UPDATE t SET b = 3",
                    "ALTER TABLE t DROP PRIMARY KEY",
                    "INSERT INTO t VALUES (2, 3)")) {
                source.execute("USE " + SHOP, sql);
                store.awaitMarker(source, SHOP);
                sink.awaitDelivery(store);
                sink.send("POST", "/stop", null).ok();
                sink.send("POST", "/start", null).ok();
            }
            store.snapshot("").awaitSnapshot("DONE");
            sink.awaitDelivery(store);
            assertThat(target.query("SELECT * FROM managed.t ORDER BY a"))
                    .isEqualTo(source.query("SELECT * FROM managed.t ORDER BY a"))
                    .hasSize(3);
            JsonNode comparison = sink.compare(Map.of());
            assertThat(comparison.get("state").asText() + comparison.get("examples"))
                    .isEqualTo("DONE[]");
        } finally {
            target.execute("SET GLOBAL " + variable + " = OFF");
        }
    }

    @Test
    void anAuroraReaderIsRetried() {
        try (MySqlServer server = new MySqlServer("mysql-5.7", "mysql-reader", List.of());
                StoreClient store = cistern.api().store(SHOP)) {
            server.restartWith("--skip-log-bin", "--innodb-read-only");
            store.put(server.client().storeSettings(SHOP));
            assertThat(store.awaitState("RETRYING")).contains("Aurora reader", "writer endpoint");
        }
    }

    private JsonNode check(Map<String, String> settings) {
        return cistern.api().send("POST", "/api/v1/check", settings).ok().json();
    }

    private String prerequisite(Map<String, String> settings, String name) {
        return check(settings)
                .get("prerequisites")
                .valueStream()
                .filter(found -> found.get("name").asText().equals(name))
                .findAny()
                .orElseThrow()
                .toString();
    }
}
