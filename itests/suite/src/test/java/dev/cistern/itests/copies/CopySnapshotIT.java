package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks that a snapshot fills a copy, and repairs it after a gap by deleting the rows that the snapshot did not read.
 */
class CopySnapshotIT {
    private static final String ROWS = IntStream.rangeClosed(1, 60)
            .mapToObj(id -> "('k', " + id + ", 'first')")
            .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", ""));

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    void aSinkPassesARepairedGapAndRemovesTheRowsThatWereDeletedInIt(TestServer from, TestServer to) {
        try (CopyPipeline pipeline = pipelineWithRows(from, to)) {
            configure(pipeline, Map.of("snapshot.auto", "true", "snapshot.rate", "50"));
            loseChanges(pipeline);
            Await.until(
                    "a repaired row", () -> pipeline.targetRows("t").toString().contains("second"));
            // The sink's list of seen keys must survive a reconnection, and must include rows that arrive as changes,
            // not as snapshot reads.
            pipeline.sink.send("POST", "/stop", null).ok();
            pipeline.inSource("INSERT INTO t VALUES ('a', 1, 'behind')", "UPDATE t SET bin = 'b' WHERE id = 59");
            pipeline.restart();
            pipeline.store.awaitSnapshot("DONE");
            pipeline.assertCopyEqualsSource();
        }
    }

    @Test
    void aCopyRequestsASnapshotAtAGapAndStaysUnderRepairIfThatIsCancelled() {
        try (CopyPipeline pipeline = pipelineWithRows(MYSQL, MYSQL)) {
            configure(pipeline, Map.of("snapshot.rate", "5"));
            loseChanges(pipeline);
            Await.until(
                    "a repaired row", () -> pipeline.targetRows("t").toString().contains("second"));

            pipeline.store.send("DELETE", "/snapshots", null).ok();
            pipeline.awaitDelivery();
            assertThat(pipeline.sink.status().get("repairing").toString()).contains(pipeline.name + ".t");
            assertThat(pipeline.targetRows("t")).as("nothing is swept").hasSize(60);

            configure(pipeline, Map.of("snapshot.rate", ""));
            pipeline.store.snapshot(pipeline.name + ".t").awaitSnapshot("DONE");
            pipeline.awaitRepairedCopy();
        }
    }

    @Test
    void aSinkThatSeeksWithinASnapshotDeletesNoRows() {
        try (CopyPipeline pipeline = pipelineWithRows(MYSQL, POSTGRES)) {
            configure(pipeline, Map.of("snapshot.rate", "50"));
            pipeline.store.snapshot(pipeline.name + ".t");
            Await.until(
                    "the sweep",
                    () -> POSTGRES.database()
                            .tables(pipeline.copyName)
                            .toString()
                            .contains("cistern_seen_"));
            pipeline.sink.send("POST", "/stop", null).ok();
            pipeline.store.awaitSnapshot("DONE");
            long end =
                    pipeline.store.records("snapshot-end").get(0).get("offset").asLong();
            pipeline.sink.send("POST", "/seek?to=" + end, null).ok();
            pipeline.restart();
            pipeline.assertCopyEqualsSource();
        }
    }

    @Test
    @Tag("slow")
    void staleRowsAreDeletedFromAnExistingTableWithAnotherCollation() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, MYSQL)) {
            pipeline.inTarget(
                    "CREATE TABLE t (id VARCHAR(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n INT)",
                    "INSERT INTO t VALUES ('a', 0), ('gone', 0)");
            pipeline.inSource("CREATE TABLE t (id text PRIMARY KEY, n int)", "INSERT INTO t VALUES ('a', 1)");
            pipeline.store.snapshot(pipeline.name + ".t").awaitSnapshot("DONE");
            pipeline.start("existing.rows", "delete").awaitDelivery();
            assertThat(pipeline.targetRows("t")).containsExactly("{id=a, n=1}");
        }
    }

    private static CopyPipeline pipelineWithRows(TestServer from, TestServer to) {
        CopyPipeline pipeline = new CopyPipeline(from, to).start();
        pipeline.inSource(
                "CREATE TABLE t (bin VARCHAR(9), id INT, note TEXT, PRIMARY KEY (bin, id))",
                ROWS,
                "CREATE TABLE bag (n INT)",
                from == POSTGRES ? "ALTER TABLE bag REPLICA IDENTITY FULL" : "DO 0",
                "INSERT INTO bag VALUES (1), (1), (2)");
        pipeline.awaitDelivery();
        return pipeline;
    }

    private static void configure(CopyPipeline pipeline, Map<String, String> settings) {
        pipeline.store.send("PATCH", "", settings).ok();
        pipeline.store.awaitRunning();
    }

    private static void loseChanges(CopyPipeline pipeline) {
        pipeline.store.stop();
        pipeline.inSource(
                "UPDATE t SET note = 'second'", "DELETE FROM t WHERE id IN (2, 60)", "DELETE FROM bag WHERE n = 2");
        pipeline.store.send("POST", "/reposition?to=now", null).ok();
    }
}
