package dev.cistern.itests.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Proxy;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests snapshot requests, progress, cancellation and failures, and DDL during a snapshot. */
@ParameterizedClass(name = "{0}")
@MethodSource(SourceKind.EACH_KIND)
class SnapshotLifecycleIT extends SnapshotFixture {
    SnapshotLifecycleIT(SourceKind sourceKind) {
        super(sourceKind);
    }

    @Test
    void aSnapshotShowsItsProgressAndResumesWhereItStopped() {
        fill("t", 500);
        sql(sourceKind.isPostgres() ? "ANALYZE t" : "ANALYZE TABLE t");
        startSlowly();
        JsonNode progress = store.awaitStatus(
                        "a time", status -> status.at("/snapshot/secondsLeft").isNumber())
                .get("snapshot");
        assertThat(progress.toString())
                .contains(
                        "\"state\":\"RUNNING\",\"table\":\"older.t\",\"tables\":2,\"tablesDone\":1",
                        "\"estimatedRows\":500");
        assertThat(progress.get("secondsLeft").asInt())
                .as("at no more than 10 rows a second")
                .isGreaterThan(40);
        store.stop();
        assertThat(store.status().get("snapshot").toString()).contains("RUNNING", "The store is not running");
        assertThat(store.send("POST", "/snapshots", null).status()).isEqualTo(409);
        speedUp();
        store.start();
        assertReplayEqualsSelect();
        assertThat(reads()).hasSize(500);
    }

    @Test
    void aCancelledSnapshotWritesItsEndRecordAndStaysCancelled() {
        fill("t", 500);
        fill("u", 1);
        startSlowly();
        store.send("DELETE", "/snapshots", null).ok();
        speedUp();
        store.awaitRunning();
        assertThat(store.awaitSnapshot("CANCELLED").toString()).contains("\"tables\":3,\"tablesDone\":1");
        assertThat(snapshotOutcomes()).containsExactly("t cancelled");
        assertThat(store.records("gap")).isEmpty();
        assertThat(store.send("DELETE", "/snapshots", null).status()).isEqualTo(409);
        store.snapshot(NAMESPACE + ".u").awaitSnapshot("DONE");
        assertThat(snapshotOutcomes()).containsExactly("t cancelled", "u done");
    }

    @Test
    void anInvalidRequestIsRefused() {
        settings.put("start", "now");
        store.create(settings);
        Map.of(
                        Map.of("include", "older.none"),
                        "No table that the store captures matches older.none",
                        Map.of("include", "older"),
                        "needs 2 parts",
                        Map.of("tables", "older.marker"),
                        "It takes include")
                .forEach((body, cause) -> {
                    Api.Response response = store.send("POST", "/snapshots", body);
                    assertThat(response.status()).isEqualTo(400);
                    assertThat(response.body()).contains(cause);
                });
        assertThat(store.status().get("snapshot").isNull()).isTrue();
    }

    @Test
    void aSnapshotRestartsWhenItsColumnsChangeButNotForAnIndex() {
        fill("t", 500);
        startSlowly();
        sql("CREATE INDEX by_note ON t (note)");
        awaitRows(store.status().at("/snapshot/rows").asLong() + 4);
        assertThat(snapshotOutcomes()).isEmpty();
        sql("ALTER TABLE t ADD extra INT DEFAULT 7");
        Await.until("the new start", () -> !snapshotOutcomes().isEmpty());
        speedUp();
        assertReplayEqualsSelect();
        assertThat(snapshotOutcomes()).containsExactly("t restarted", "t done");
    }

    @Test
    @Tag("slow")
    void aSnapshotFollowsARenameAndSurvivesATruncationAndADrop() {
        fill("t", 500);
        fill("u", 500);
        fill("v", 500);
        settings.put("snapshot.auto", "false");
        startSlowly();
        sql("TRUNCATE t", "INSERT INTO t VALUES (1, 'second')");
        awaitReadOf("u");
        sql("DROP TABLE u");
        awaitReadOf("v");
        sql("ALTER TABLE v RENAME TO w");
        awaitReadOf("w");
        speedUp();
        store.awaitSnapshot("DONE");
        assertThat(snapshotOutcomes()).containsExactly("t done", "u dropped", "v dropped", "w done");
        assertThat(store.records("read"))
                .filteredOn(read -> read.get("table").asText().equals("w"))
                .hasSize(500);
    }

    @Test
    @Tag("slow")
    void aTableWithoutAKeyIsReadInOneTransactionOrRefused() {
        sql(
                "CREATE TABLE big (note " + longText() + ")",
                "CREATE TABLE quiet (n INT)",
                "INSERT INTO quiet VALUES (1), (1), (NULL)",
                "INSERT INTO big VALUES (REPEAT('x', 700000))");
        Collections.nCopies(5, "INSERT INTO big SELECT * FROM big").forEach(this::sql);
        store.create(settings);
        assertThat(store.awaitSnapshot("FAILED").get("error").asText())
                .contains("snapshot of older.big failed", "no primary key", "JAVA_MAX_MEM");
        assertThat(store.status().get("warnings").toString()).contains("snapshot of older.big failed");
        assertThat(store.caughtUp(source, NAMESPACE, "snapshot-begin", "read", "snapshot-end"))
                .hasSize(5)
                .extracting(record -> record.get("tx").asText())
                .containsOnly(store.records("read").get(0).get("tx").asText());
        assertThat(reads()).containsExactlyInAnyOrder("{n:1}", "{n:1}", "{n:null}");
        sql("ALTER TABLE big ADD id " + (sourceKind.isPostgres() ? "serial" : "INT AUTO_INCREMENT") + " PRIMARY KEY");
        store.snapshot("");
        assertReplayEqualsSelect();
        assertThat(store.status().get("warnings").toString()).doesNotContain("The snapshot of");
    }

    @Test
    @Tag("slow")
    void aTableWithoutAKeyThatIsNeverIdleIsRefused() {
        fill("t", 1000);
        sql("CREATE TABLE busy AS SELECT a.id FROM t a, t b WHERE b.id <= 300");
        settings.put("start", "now");
        store.create(settings);
        AtomicBoolean ended = new AtomicBoolean();
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
            while (!ended.get()) {
                sql(Collections.nCopies(500, "INSERT INTO busy VALUES (0)").toArray(String[]::new));
            }
        });

        try {
            assertThat(store.snapshot(NAMESPACE + ".busy")
                            .awaitSnapshot("FAILED")
                            .get("error")
                            .asText())
                    .contains("no primary key", "written to during every try");
        } finally {
            ended.set(true);
            load.join();
        }
        assertThat(store.records("snapshot-begin", "read")).isEmpty();
    }

    @Test
    @Tag("slow")
    void aSnapshotRestartsWhenTooManyRowsMoveBehindIt() {
        fill("t", 21_000);
        sql(
                "ALTER TABLE t ADD big TEXT",
                sourceKind.isPostgres() ? "ALTER TABLE t ALTER big SET STORAGE EXTERNAL" : "DO 0",
                "UPDATE t SET big = REPEAT('x', 2100)");
        startSlowly();

        sql(sourceKind.isPostgres() ? "SET jit = off" : "SET binlog_row_image = MINIMAL", "UPDATE t SET id = -id");
        Await.until("the new start", () -> !snapshotOutcomes().isEmpty());
        speedUp();

        assertReplayEqualsSelect();
        assertThat(snapshotOutcomes()).containsExactly("t restarted", "t done");
    }

    @Test
    void aRequestMayFollowAChangeOfSettingsAtOnce() {
        fill("t", 2);
        settings.put("start", "now");

        store.put(settings).snapshot(NAMESPACE + ".t").awaitSnapshot("DONE");

        assertThat(reads()).hasSize(2);
    }

    @Test
    @Tag("slow")
    void aRowThatIsTooLargeFailsItsTableAndNotTheStore() {
        sql(
                "CREATE TABLE big (id INT PRIMARY KEY, note " + longText() + ")",
                "INSERT INTO big VALUES (1, REPEAT('x', 30000000))");
        fill("t", 1);
        store.create(settings);
        assertThat(store.awaitSnapshot("FAILED").get("error").asText())
                .contains("older.big", "A row takes over 28 MB", "Raise JAVA_MAX_MEM");
        assertThat(snapshotOutcomes()).containsExactly("big failed", "t done");
        settings.put("exclude.columns", "older.big.note");
        store.create(settings).snapshot("older.big").awaitSnapshot("DONE");
        assertThat(reads()).containsExactly("{id:1,note:first}", "{id:1}");
    }

    @Test
    void aSnapshotSurvivesBrokenConnections() throws IOException {
        fill("t", 400);
        try (Proxy proxy = new Proxy(source.port())) {
            settings.put("snapshot.rate", "400");
            store.create(proxy.reroute(settings));
            awaitRows(100);
            proxy.cutAll();
            assertReplayEqualsSelect();
            assertThat(reads()).hasSize(400);
            store.close();
        }
    }

    private String longText() {
        return sourceKind.isPostgres() ? "TEXT" : "LONGTEXT";
    }

    private void awaitReadOf(String table) {
        Await.until(
                "a read of " + table,
                () -> store.records("read").stream()
                        .anyMatch(read -> read.get("table").asText().equals(table)));
    }
}
