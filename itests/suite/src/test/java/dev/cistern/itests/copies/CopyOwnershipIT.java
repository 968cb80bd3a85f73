package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whose a table of the target is, and whose rows the sink may delete. */
class CopyOwnershipIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT)";

    @ParameterizedTest
    @EnumSource
    void aSecondSinkIsRefusedATableThatIsAnothers(TestServer to) {
        try (CopyPipeline first = new CopyPipeline(TestServer.MYSQL, to).start();
                CopyPipeline second = new CopyPipeline(TestServer.MYSQL, to)) {
            first.inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            first.assertCopyEqualsSource();
            second.inSource(TABLE, "INSERT INTO t VALUES (2, 2)");
            second.start("url", first.sink.status().at("/settings/url").asText());
            assertThat(second.sink.awaitState("FAILED")).contains("kept by the sink " + first.name, "schema");
            first.assertCopyEqualsSource();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aUsersRowsAreDeletedOnlyWithConsent(TestServer to) {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.MYSQL, to)) {
            pipe.inTarget(TABLE, "INSERT INTO t VALUES (9, 9)");
            pipe.inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            pipe.start().store.snapshot("").awaitSnapshot("DONE");
            assertThat(pipe.sink.awaitState("FAILED")).contains("existing.rows=delete");
            pipe.start("existing.rows", "keep").awaitDelivery();
            assertThat(pipe.copied("t")).containsExactly("{id=1, v=1}", "{id=9, v=9}");

            pipe.start("existing.rows", "delete").store.snapshot("").awaitSnapshot("DONE");
            pipe.assertCopyEqualsSource();
        }
    }

    @Test
    void aTableThatAnEarlierReleaseMadeIsStillKept() {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.MYSQL, TestServer.POSTGRES)) {
            pipe.inTarget(
                    TABLE,
                    "COMMENT ON TABLE t IS 'Cistern''s copy of " + pipe.name + ".t'",
                    "INSERT INTO t VALUES (9, 9)");
            pipe.inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            pipe.start().store.snapshot("").awaitSnapshot("DONE");
            pipe.assertCopyEqualsSource();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCopyIntoACapturedPlaceIsRefused(TestServer side) {
        try (CopyPipeline pipe = new CopyPipeline(side, side)) {
            pipe.store
                    .send("PATCH", "", Map.of("include", pipe.name + ".*," + pipe.copyName + ".*"))
                    .ok();
            pipe.store.awaitRunning();
            pipe.start().inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            assertThat(pipe.sink.awaitState("FAILED")).contains("would capture its copy");
        }
    }

    @Test
    void aUsersKeyThatIgnoresCaseDoesNotMergeTwoRows() {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.POSTGRES, TestServer.MYSQL)) {
            pipe.inTarget("CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v INT)");
            pipe.inSource(
                    "CREATE TABLE t (k text PRIMARY KEY, v int)",
                    "INSERT INTO t VALUES ('a', 1), ('b', 1), ('c', 1), ('d', 1), ('A', 2)");
            assertThat(pipe.start().sink.awaitState("FAILED")).contains("k=A", "collation");
        }
    }

    @Test
    void aColumnWithASystemColumnsNameIsCopiedInCapitals() {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.MYSQL, TestServer.POSTGRES).start()) {
            pipe.inSource(
                    "CREATE TABLE t (xmin INT PRIMARY KEY, v INT)",
                    "INSERT INTO t VALUES (1, 2)",
                    "ALTER TABLE t RENAME COLUMN v TO xmax",
                    "UPDATE t SET xmax = 3");
            pipe.awaitDelivery();
            assertThat(pipe.copied("t")).containsExactly("{XMAX=3, XMIN=1}");
        }
    }

    @Test
    void threeHundredShortTextColumnsFitMySql() {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.POSTGRES, TestServer.MYSQL).start()) {
            String columns = IntStream.range(0, 300)
                    .mapToObj(i -> ", c" + i + " varchar(20) DEFAULT 'v" + i + "'")
                    .collect(Collectors.joining());
            pipe.inSource("CREATE TABLE t (id int PRIMARY KEY" + columns + ")", "INSERT INTO t (id) VALUES (1)");
            assertThat(pipe.sink.awaitState("FAILED")).contains("SESSION_VARIABLES_ADMIN");
            pipe.inTarget("SET sql_log_bin = 0", "GRANT SESSION_VARIABLES_ADMIN ON *.* TO copier");
            try {
                pipe.restart();
                pipe.assertCopyEqualsSource();
            } finally {
                pipe.inTarget("SET sql_log_bin = 0", "REVOKE SESSION_VARIABLES_ADMIN ON *.* FROM copier");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aUniqueKeyThatIsAddedToARunningCopyLosesNoRowOfALargeBatch(TestServer to) {
        try (CopyPipeline pipe = new CopyPipeline(TestServer.MYSQL, to).start()) {
            pipe.inSource(TABLE, "INSERT INTO t VALUES (1, 10)");
            pipe.awaitDelivery();
            pipe.inTarget("ALTER TABLE t ADD UNIQUE (v)");
            pipe.inSource(
                    "BEGIN",
                    "INSERT INTO t VALUES (3, 30), (4, 40), (5, 50), (6, 60)",
                    "UPDATE t SET v = 11 WHERE id = 1",
                    "DELETE FROM t WHERE id = 3",
                    "INSERT INTO t VALUES (3, 10)",
                    "COMMIT");
            pipe.assertCopyEqualsSource();
        }
    }
}
