package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A snapshot fills a copy, and repairs one after a gap. */
class CopySnapshotIT {
    private static final String ROWS = IntStream.rangeClosed(1, 60)
            .mapToObj(id -> "('k', " + id + ", 'first')")
            .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", ""));

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    void aSinkPassesAGapThatIsRepairedAndDropsTheRowsThatVanishedInIt(TestServer from, TestServer to) {
        try (CopyPipeline pipe = filled(from, to)) {
            configure(pipe, Map.of("snapshot.auto", "true", "snapshot.rate", "50"));
            loseChanges(pipe);
            Await.until("a repaired row", () -> pipe.copied("t").toString().contains("second"));
            // The keys that it has met must outlast the sink's connection, and count rows that no read brings.
            pipe.sink.send("POST", "/stop", null).ok();
            pipe.inSource("INSERT INTO t VALUES ('a', 1, 'behind')", "UPDATE t SET bin = 'b' WHERE id = 59");
            pipe.restart();
            pipe.store.awaitSnapshot("DONE");
            pipe.assertCopyEqualsSource();
        }
    }

    @Test
    void aSinkStopsAtAGapUntilASnapshotIsOrderedAndAgainIfThatIsCancelled() {
        try (CopyPipeline pipe = filled(MYSQL, MYSQL)) {
            configure(pipe, Map.of("snapshot.rate", "5"));
            loseChanges(pipe);
            assertThat(pipe.sink.awaitState("FAILED")).contains("The log has a gap", "cdc:snapshot " + pipe.name);
            pipe.store.snapshot("");
            pipe.restart();
            Await.until("a repaired row", () -> pipe.copied("t").toString().contains("second"));
            pipe.store.send("DELETE", "/snapshots", null).ok();
            assertThat(pipe.sink.awaitState("FAILED")).contains("a gap of " + pipe.name + ".t", "was cancelled");
            assertThat(pipe.copied("t")).as("nothing is swept").hasSize(60);
            configure(pipe, Map.of("snapshot.rate", ""));
            pipe.store.snapshot(pipe.name + ".t").awaitSnapshot("DONE");
            pipe.restart();
            pipe.assertCopyEqualsSource();
        }
    }

    @Test
    void aSinkThatIsMovedWithinACopySweepsNothing() {
        try (CopyPipeline pipe = filled(MYSQL, POSTGRES)) {
            configure(pipe, Map.of("snapshot.rate", "50"));
            pipe.store.snapshot(pipe.name + ".t");
            Await.until(
                    "the sweep",
                    () -> POSTGRES.database().tables(pipe.copyName).toString().contains("cistern_seen_"));
            pipe.sink.send("POST", "/stop", null).ok();
            pipe.store.awaitSnapshot("DONE");
            long end = pipe.store.records("snapshot-end").get(0).get("offset").asLong();
            pipe.sink.send("POST", "/seek?to=" + end, null).ok();
            pipe.restart();
            pipe.assertCopyEqualsSource();
        }
    }

    @Test
    void aSweepWorksOnAUsersTableInAnotherCollation() {
        try (CopyPipeline pipe = new CopyPipeline(POSTGRES, MYSQL)) {
            pipe.inTarget(
                    "CREATE TABLE t (id VARCHAR(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n INT)",
                    "INSERT INTO t VALUES ('a', 0), ('gone', 0)");
            pipe.inSource("CREATE TABLE t (id text PRIMARY KEY, n int)", "INSERT INTO t VALUES ('a', 1)");
            pipe.store.snapshot(pipe.name + ".t").awaitSnapshot("DONE");
            pipe.start("existing.rows", "delete").awaitDelivery();
            assertThat(pipe.copied("t")).containsExactly("{id=a, n=1}");
        }
    }

    private static CopyPipeline filled(TestServer from, TestServer to) {
        CopyPipeline pipe = new CopyPipeline(from, to).start();
        pipe.inSource(
                "CREATE TABLE t (bin VARCHAR(9), id INT, note TEXT, PRIMARY KEY (bin, id))",
                ROWS,
                "CREATE TABLE bag (n INT)",
                from == POSTGRES ? "ALTER TABLE bag REPLICA IDENTITY FULL" : "DO 0",
                "INSERT INTO bag VALUES (1), (1), (2)");
        pipe.awaitDelivery();
        return pipe;
    }

    private static void configure(CopyPipeline pipe, Map<String, String> settings) {
        pipe.store.send("PATCH", "", settings).ok();
        pipe.store.awaitRunning();
    }

    private static void loseChanges(CopyPipeline pipe) {
        pipe.store.stop();
        pipe.inSource(
                "UPDATE t SET note = 'second'", "DELETE FROM t WHERE id IN (2, 60)", "DELETE FROM bag WHERE n = 2");
        pipe.store.send("POST", "/reposition?to=now", null).ok();
    }
}
