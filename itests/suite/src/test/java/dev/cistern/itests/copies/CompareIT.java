package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares live copies with their sources. */
class CompareIT {
    private static final int ROWS = 300;
    private static final Map<String, Object> REPAIR = Map.of("repair", true);

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES, all", "POSTGRES, MYSQL, none"})
    void plantedDifferencesAreNamedAndRepaired(TestServer from, TestServer to, String keep) {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(from, to), "keep", keep)) {
            pipeline.inTarget(
                    "DELETE FROM numbered WHERE id IN (1, 150)",
                    "INSERT INTO numbered VALUES (-5, 'x'), (151, 'x'), (9999, 'x')",
                    "UPDATE numbered SET v = 'V8' WHERE id = 8",
                    "DELETE FROM named WHERE n = 2",
                    "INSERT INTO named VALUES ('A4', 4, NULL)",
                    "UPDATE named SET v = 'v6 ' WHERE n = 6",
                    "UPDATE keyless SET v = NULL WHERE n = 10",
                    "INSERT INTO keyless VALUES (12, 'v12')");
            JsonNode found = pipeline.sink.compare(Map.of());
            assertThat(countsOf(found)).isEqualTo("DONE: 4 missing, 6 extra, 2 different, 0 repaired");
            assertThat(examplesOf(found))
                    .contains(
                            "numbered MISSING {\"id\":\"150\"} []",
                            "numbered EXTRA {\"id\":\"-5\"} []",
                            "numbered DIFFERENT {\"id\":\"8\"} [\"v\"]",
                            "named EXTRA {\"k\":\"A4\",\"n\":\"4\"} []",
                            "keyless MISSING {} []");

            long offset = pipeline.store.nextOffset();
            JsonNode repaired = pipeline.sink.compare(Map.of("repair", true, "include", "*.n*"));
            assertThat(countsOf(repaired)).isEqualTo("DONE: 3 missing, 4 extra, 2 different, 9 repaired");
            assertThat(pipeline.store.nextOffset() == offset)
                    .as("kept rows show that the log is right, so it gets no corrections")
                    .isEqualTo(keep.equals("all"));
            assertThat(countsOf(pipeline.sink.compare(REPAIR)))
                    .isEqualTo("DONE: 1 missing, 2 extra, 0 different, 3 repaired");
            pipeline.assertCopyEqualsSource();
            pipeline.assertComparisonFindsNothing();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "none"})
    void changesThatBypassedTheLogAreRepairedForEveryConsumer(String keep) {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(MYSQL, MYSQL), "keep", keep)) {
            long offset = pipeline.store.nextOffset();
            pipeline.inSource(
                    "SET sql_log_bin = 0",
                    "DELETE FROM numbered WHERE id = 2",
                    "INSERT INTO numbered VALUES (3, 'new')",
                    "UPDATE named SET v = 'changed' WHERE n = 4");
            assertThat(countsOf(pipeline.sink.compare(REPAIR)))
                    .isEqualTo("DONE: 1 missing, 1 extra, 1 different, 3 repaired");
            assertThat(pipeline.store.get("/records?from=" + offset).lines())
                    .filteredOn(record -> record.has("table"))
                    .map(record -> record.get("op").asText() + " "
                            + record.path(
                                            record.has("derived")
                                                            && record.get("op")
                                                                    .asText()
                                                                    .equals("delete")
                                                    ? "before"
                                                    : "after")
                                    .path("v")
                                    .asText("?"))
                    .containsExactlyInAnyOrderElementsOf(
                            keep.equals("all")
                                    ? List.of("delete v2", "insert new", "update changed")
                                    : List.of("delete ?", "read new", "read changed"));
            pipeline.sink.awaitDelivery(pipeline.store);
            TableContents.assertEqual(MYSQL.database(), pipeline.name, MYSQL.database(), pipeline.copyName);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    @Tag("slow")
    void aMissingRowIsFoundHoweverTheTargetOrdersTheKeys(TestServer from, TestServer to) {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(from, to), "snapshot.chunk", "100")) {
            pipeline.inTarget("DELETE FROM named WHERE n = 98");
            assertThat(countsOf(pipeline.sink.compare(REPAIR)))
                    .isEqualTo("DONE: 1 missing, 0 extra, 0 different, 1 repaired");

            // MySQL's default collation ignores case, and so orders these keys differently from a binary one.
            pipeline.inSource("INSERT INTO named SELECT CONCAT('B', id), id, v FROM numbered");
            pipeline.awaitDelivery();
            pipeline.inTarget("DELETE FROM named WHERE k = 'B98'");
            assertThat(countsOf(pipeline.sink.compare(REPAIR)))
                    .isEqualTo("DONE: 1 missing, 0 extra, 0 different, 1 repaired");
        }
    }

    @Test
    void concurrentWritesCauseNoFalseAlarm() {
        compareUnderLoad(POSTGRES, POSTGRES);
    }

    @Tag("slow")
    @Test
    void concurrentWritesToMySqlCauseNoFalseAlarm() {
        compareUnderLoad(MYSQL, MYSQL);
    }

    private static void compareUnderLoad(TestServer from, TestServer to) {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(from, to), "snapshot.chunk", "100");
                WriteLoad load = new WriteLoad(from.database(), pipeline.name, 1, Duration.ofMillis(20), 200)) {
            load.awaitCommits(20);
            CompletableFuture<Void> comparisons = CompletableFuture.runAsync(
                    () -> IntStream.range(0, 3).forEach(round -> pipeline.assertComparisonFindsNothing()),
                    task -> new Thread(task).start());
            for (int step = 0; !comparisons.isDone(); step++) {
                int n = 2 + 2 * (step * 7 % ROWS);
                pipeline.inSource(
                        "UPDATE named SET k = 'moved" + step + "' WHERE n = " + n,
                        "INSERT INTO named VALUES ('" + step + "', -1, NULL)",
                        "DELETE FROM named WHERE n = -1 AND k = '" + (step - 3) + "'");
            }
            comparisons.join();
        }
    }

    @Test
    void aDroppedTableOrColumnOfTheCopyIsReportedAndRepaired() {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(MYSQL, POSTGRES), "keep", "none")) {
            pipeline.inTarget("DROP TABLE numbered", "ALTER TABLE named DROP COLUMN v");
            assertThat(countsOf(pipeline.sink.compare(Map.of())))
                    .isEqualTo("DONE: 300 missing, 0 extra, 300 different, 0 repaired");
            assertThat(countsOf(pipeline.sink.compare(REPAIR))).endsWith("600 repaired");
            pipeline.awaitRepairedCopy();
        }
    }

    @Test
    void aComparisonKeepsToTheRateWaitsForItsSinkAndCanBeCancelled() {
        try (CopyPipeline pipeline = withTables(new CopyPipeline(MYSQL, POSTGRES), "snapshot.rate", "20")) {
            assertThat(pipeline.sink
                            .send("POST", "/comparisons", Map.of("include", "no.such"))
                            .body())
                    .contains("No table of the sink matches");
            assertThat(pipeline.sink
                            .send("POST", "/comparisons", Map.of("repair", "ja"))
                            .body())
                    .contains("true or false");
            pipeline.sink
                    .send("POST", "/comparisons", Map.of("include", "*.named"))
                    .ok();
            awaitRows(pipeline, 4);
            assertThat(pipeline.sink.send("POST", "/comparisons", null).body()).contains("is being compared already");
            JsonNode paused =
                    pipeline.sink.send("POST", "/stop", null).ok().json().get("comparison");
            assertThat(paused.get("waiting").asText()).contains("STOPPED");
            assertThat(paused.get("rows").asLong()).isLessThan(ROWS);

            pipeline.restart();
            awaitRows(pipeline, paused.get("rows").asLong() + 1);
            assertThat(pipeline.sink
                            .send("DELETE", "/comparisons", null)
                            .ok()
                            .json()
                            .at("/comparison/state")
                            .asText())
                    .isEqualTo("CANCELLED");
            Await.until(
                    "the key table to be dropped",
                    () -> POSTGRES.database()
                            .query("SELECT 1 FROM pg_tables WHERE tablename LIKE 'cistern_seen%' AND schemaname = '"
                                    + pipeline.copyName + "'")
                            .isEmpty());
        }
    }

    @Test
    void theIntervalStartsComparisonsAndOnlyReadersOfRowsSeeTheirKeys() {
        Installation cistern = Installation.shared();
        cistern.addUser("watcher", "viewer");
        try (CopyPipeline pipeline = withTables(new CopyPipeline(MYSQL, POSTGRES), "keep", "none")) {
            pipeline.inTarget("DELETE FROM numbered WHERE id = 2");
            pipeline.start("compare.interval", "1h");
            Await.until(
                    "a comparison",
                    () -> pipeline.sink
                            .status()
                            .at("/comparison/state")
                            .asText()
                            .equals("DONE"));
            JsonNode seen = cistern.api("watcher", "pw")
                    .send("GET", pipeline.sink.path(), null)
                    .json();
            assertThat(seen.at("/comparison/missing").asInt()).isEqualTo(1);
            assertThat(seen.at("/comparison/examples")).isEmpty();
            assertThat(cistern.api().send("GET", "/metrics", null).body())
                    .contains(cistern.alertedMetrics("comparison\\w+"))
                    .containsPattern("cistern_comparison_differences\\{.*} 1.0");
            assertThat(cistern.shell("cdc:compare --wait --repair " + pipeline.name))
                    .contains(
                            "1 missing, 0 extra, 0 different, 1 repaired",
                            "missing: " + pipeline.name + ".numbered id=2");
        }
    }

    @Tag("slow")
    @Test
    void aComparisonContinuesAfterAKill() {
        try (Installation cistern = new Installation("compare", Map.of());
                CopyPipeline pipeline = withTables(
                        new CopyPipeline(
                                cistern.start(),
                                MYSQL,
                                POSTGRES,
                                POSTGRES.database().port()),
                        "snapshot.rate",
                        "100")) {
            pipeline.inTarget("DELETE FROM named WHERE n IN (2, 98)", "INSERT INTO named VALUES ('extra', 0, NULL)");
            pipeline.sink
                    .send("POST", "/comparisons", Map.of("include", "*.named"))
                    .ok();
            awaitRows(pipeline, ROWS / 2);
            cistern.kill();
            cistern.start();
            Await.until("the sink", () -> pipeline.sink.send("GET", "", null).status() == 200);
            assertThat(pipeline.sink.status().at("/comparison/rows").asLong()).isPositive();
            JsonNode result = pipeline.sink.awaitComparison();
            assertThat(countsOf(result)).isEqualTo("DONE: 2 missing, 1 extra, 0 different, 0 repaired");
            assertThat(result.get("rows").asLong()).isEqualTo(ROWS);
        }
    }

    /** Copies three tables, with an integer key, a key of two columns, and no key. Each has 1 and the even numbers. */
    private static CopyPipeline withTables(CopyPipeline pipeline, String storeKey, String value) {
        pipeline.store.send("PATCH", "", Map.of(storeKey, value)).ok();
        pipeline.store.awaitRunning();
        String rows = IntStream.rangeClosed(1, ROWS)
                .mapToObj(i -> "(%d, 'v%<d')".formatted(i == 1 ? 1 : 2 * i - 2))
                .collect(Collectors.joining(","));
        pipeline.inSource(
                "CREATE TABLE numbered (id INT PRIMARY KEY, v TEXT)",
                "CREATE TABLE named (k VARCHAR(20), n INT, v TEXT, PRIMARY KEY (k, n))",
                "CREATE TABLE keyless (n INT, v TEXT)",
                "INSERT INTO numbered VALUES " + rows,
                "INSERT INTO named SELECT CONCAT('a', id), id, v FROM numbered",
                "INSERT INTO keyless SELECT * FROM numbered");
        pipeline.start().awaitRepairedCopy();
        return pipeline;
    }

    private static void awaitRows(CopyPipeline pipeline, long rows) {
        Await.until(
                "the comparison's progress",
                () -> pipeline.sink.status().at("/comparison/rows").asLong() >= rows);
    }

    private static String countsOf(JsonNode result) {
        return "%s%s: %s missing, %s extra, %s different, %s repaired"
                .formatted(
                        result.get("state").asText(),
                        result.get("error").asText(""),
                        result.get("missing"),
                        result.get("extra"),
                        result.get("different"),
                        result.get("repaired"));
    }

    private static List<String> examplesOf(JsonNode result) {
        List<String> examples = new ArrayList<>();
        result.get("examples")
                .forEach(row -> examples.add(row.get("table").asText().replaceFirst(".*\\.", "") + " "
                        + row.get("kind").asText() + " " + row.get("key") + " " + row.get("columns")));
        return examples;
    }
}
