package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests which sink owns a table in the target, and when a sink may delete rows that it did not write. */
class CopyOwnershipIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT)";

    @ParameterizedTest
    @EnumSource
    void aSinkRefusesATableThatAnotherSinkOwns(TestServer to) {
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
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.MYSQL, to)) {
            pipeline.inTarget(TABLE, "INSERT INTO t VALUES (9, 9)");
            pipeline.inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            pipeline.start().store.snapshot("").awaitSnapshot("DONE");
            assertThat(pipeline.sink.awaitState("FAILED")).contains("existing.rows=delete");
            pipeline.start("existing.rows", "keep").awaitDelivery();
            assertThat(pipeline.targetRows("t")).containsExactly("{id=1, v=1}", "{id=9, v=9}");

            pipeline.start("existing.rows", "delete").store.snapshot("").awaitSnapshot("DONE");
            pipeline.assertCopyEqualsSource();
        }
    }

    @Test
    void aTableThatAnEarlierReleaseCreatedIsStillOwned() {
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.MYSQL, TestServer.POSTGRES)) {
            pipeline.inTarget(
                    TABLE,
                    "COMMENT ON TABLE t IS 'Cistern''s copy of " + pipeline.name + ".t'",
                    "INSERT INTO t VALUES (9, 9)");
            pipeline.inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            pipeline.start().store.snapshot("").awaitSnapshot("DONE");
            pipeline.assertCopyEqualsSource();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCopyIntoACapturedSchemaIsRefused(TestServer server) {
        try (CopyPipeline pipeline = new CopyPipeline(server, server)) {
            pipeline.store
                    .send("PATCH", "", Map.of("include", pipeline.name + ".*," + pipeline.copyName + ".*"))
                    .ok();
            pipeline.store.awaitRunning();
            pipeline.start().inSource(TABLE, "INSERT INTO t VALUES (1, 1)");
            assertThat(pipeline.sink.awaitState("FAILED")).contains("would capture its copy");
        }
    }

    @Test
    void aUsersKeyThatIgnoresCaseDoesNotMergeTwoRows() {
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.POSTGRES, TestServer.MYSQL)) {
            pipeline.inTarget("CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v INT)");
            pipeline.inSource(
                    "CREATE TABLE t (k text PRIMARY KEY, v int)",
                    "INSERT INTO t VALUES ('a', 1), ('b', 1), ('c', 1), ('d', 1), ('A', 2)");
            assertThat(pipeline.start().sink.awaitState("FAILED")).contains("k=A", "collation");
        }
    }

    @Test
    void aColumnWithASystemColumnsNameIsCopiedInCapitals() {
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.MYSQL, TestServer.POSTGRES).start()) {
            pipeline.inSource(
                    "CREATE TABLE t (xmin INT PRIMARY KEY, v INT)",
                    "INSERT INTO t VALUES (1, 2)",
                    "ALTER TABLE t RENAME COLUMN v TO xmax",
                    "UPDATE t SET xmax = 3");
            pipeline.awaitDelivery();
            assertThat(pipeline.targetRows("t")).containsExactly("{XMAX=3, XMIN=1}");
        }
    }

    @Test
    void threeHundredShortTextColumnsFitMySql() {
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.POSTGRES, TestServer.MYSQL).start()) {
            String columns = IntStream.range(0, 300)
                    .mapToObj(i -> ", c" + i + " varchar(20) DEFAULT 'v" + i + "'")
                    .collect(Collectors.joining());
            pipeline.inSource("CREATE TABLE t (id int PRIMARY KEY" + columns + ")", "INSERT INTO t (id) VALUES (1)");
            assertThat(pipeline.sink.awaitState("FAILED")).contains("SESSION_VARIABLES_ADMIN");
            pipeline.inTarget("SET sql_log_bin = 0", "GRANT SESSION_VARIABLES_ADMIN ON *.* TO copier");
            try {
                pipeline.restart();
                pipeline.assertCopyEqualsSource();
            } finally {
                pipeline.inTarget("SET sql_log_bin = 0", "REVOKE SESSION_VARIABLES_ADMIN ON *.* FROM copier");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aUniqueKeyThatIsAddedToARunningCopyLosesNoRowOfALargeBatch(TestServer to) {
        try (CopyPipeline pipeline = new CopyPipeline(TestServer.MYSQL, to).start()) {
            pipeline.inSource(TABLE, "INSERT INTO t VALUES (1, 10)");
            pipeline.awaitDelivery();
            pipeline.inTarget("ALTER TABLE t ADD UNIQUE (v)");
            pipeline.inSource(
                    "BEGIN",
                    "INSERT INTO t VALUES (3, 30), (4, 40), (5, 50), (6, 60)",
                    "UPDATE t SET v = 11 WHERE id = 1",
                    "DELETE FROM t WHERE id = 3",
                    "INSERT INTO t VALUES (3, 10)",
                    "COMMIT");
            pipeline.assertCopyEqualsSource();
        }
    }
}
