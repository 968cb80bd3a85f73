package dev.cistern.itests.interfaces;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the status, metrics and early warnings that an administrator sees. */
class MonitoringIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final String WATCHED = "watched";

    private final StoreClient store = CISTERN.api().store(WATCHED);

    @BeforeEach
    void emptyStore() {
        MYSQL.recreate(WATCHED);
        MYSQL.execute("CREATE TABLE watched.t (id INT AUTO_INCREMENT PRIMARY KEY, note MEDIUMTEXT)");
        store.create(MYSQL.storeSettings(WATCHED));
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void tablesTransactionsAndConsumersShowInTheShellAndInMetrics() throws IOException {
        MYSQL.execute(
                "INSERT INTO watched.t VALUES (1, 'a'), (2, 'b')", "UPDATE watched.t SET note = 'c' WHERE id = 1");
        MYSQL.execute("XA START 'w'", "DELETE FROM watched.t", "XA END 'w'", "XA PREPARE 'w'");
        try {
            store.awaitStatus(
                    "the prepare", status -> store.get("/transactions").body().contains("\"prepared\":true"));
            store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() == 7);
            assertThat(CISTERN.shell(
                            "cdc:tables watched\ncdc:transactions watched\ncdc:seek watched billing 4\ncdc:consumers"))
                    .containsPattern("watched.t +. 2 +. 1 +. 0 ")
                    .containsPattern("prepared +. 2 ")
                    .containsPattern("billing +. 4 +. 3 ");
            String metrics = CISTERN.api().send("GET", "/metrics", null).ok().body();
            assertThat(metrics)
                    .contains(
                            "cistern_store_state{state=\"RUNNING\",store=\"watched\"} 1",
                            "cistern_store_changes_total{op=\"insert\",store=\"watched\"} 2",
                            "cistern_store_open_transactions{store=\"watched\"} 1",
                            "cistern_consumer_lag_records{consumer=\"billing\",store=\"watched\"} 3");
            assertThat(CISTERN.alertedMetrics("(?!source|sink|comparison|member|replica)\\w+"))
                    .isNotEmpty()
                    .allMatch(name -> metrics.contains(name + "{"));
        } finally {
            MYSQL.execute("XA ROLLBACK 'w'");
        }
        store.stop();
        assertThat(store.get("/tables").json().at("/0/inserts").asInt()).isEqualTo(2);
        String updated = store.records("update").get(0).get("time").asText();
        assertThat(store.send("POST", "/consumers/billing/seek?to=" + updated, null)
                        .json()
                        .get("offset")
                        .asInt())
                .isIn(0, 4);
        assertThat(CISTERN.shell("cdc:seek --forget watched billing\ncdc:consumers --json watched"))
                .contains("forgotten", "[]");
    }

    @Test
    void aWarningComesBeforeRetentionOvertakesAConsumer() {
        store.send("PATCH", "", Map.of("retention.size", "8MB", "compression", "none"))
                .ok();
        store.send("PUT", "/consumers/slow", Map.of("offset", 0)).ok();
        addMegabytes(6);
        store.awaitStatus(
                "a warning",
                status -> status.get("warnings").toString().contains("soon remove records that are not read by slow"));
        assertThat(store.get("/records?consumer=slow&limit=1").status()).isEqualTo(200);
        addMegabytes(4);
        store.awaitStatus(
                "a warning", status -> status.get("warnings").toString().contains("has removed"));
        assertThat(store.get("/consumers").json().at("/0/overtaken").asBoolean())
                .isTrue();
        assertThat(CISTERN.shell("cdc:verify watched")).contains("is intact");
    }

    @Test
    void verifyFindsDamageThatACacheWouldHide() throws IOException {
        MYSQL.execute("INSERT INTO watched.t VALUES (1, 'a value to damage')");
        store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == 3);
        assertThat(CISTERN.shell("cdc:verify watched")).contains("watched is intact: 3 records");
        File segment =
                CISTERN.home().resolve("stores/watched").toFile().listFiles((folder, name) -> name.endsWith(".mv"))[0];
        try (RandomAccessFile file = new RandomAccessFile(segment, "rw")) {
            file.seek(Files.readString(segment.toPath(), ISO_8859_1).lastIndexOf("to damage"));
            file.write('T');
        }
        assertThat(CISTERN.shell("cdc:verify watched")).contains(segment.getName(), "damaged");
    }

    private void addMegabytes(int count) {
        long expected = store.nextOffset() + 3L * 4 * count;
        for (int i = 0; i < 4 * count; i++) {
            MYSQL.execute("INSERT INTO watched.t (note) VALUES (REPEAT('x', 270000))");
        }
        store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() == expected);
    }
}
