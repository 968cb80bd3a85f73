package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Rotates range partitions. Each version prints their bounds in its own way. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class PartitionsIT extends MySqlFixture {
    /** A column's type, the partitioning, and a bound for the number of a year. */
    private static final List<List<String>> KINDS = List.of(
            List.of("DATETIME(3)", "(TO_DAYS(at))", "TO_DAYS('%d-01-01')"),
            List.of("DATETIME", "(TO_SECONDS(at))", "TO_SECONDS('%d-01-01')"),
            List.of("DATE", "(YEAR(at))", "%d"),
            List.of("TIMESTAMP", "(UNIX_TIMESTAMP(at))", "UNIX_TIMESTAMP('%d-01-01 00:00:00')"),
            List.of("DATE", "COLUMNS (at)", "'%d-01-01'"),
            List.of("INT UNSIGNED", "(at)", "%d0101"));

    PartitionsIT(String version) {
        super(version);
    }

    @Test
    void aRotationInABacklogDeletesExactlyThePartitionsRows() {
        for (List<String> kind : KINDS) {
            sql(
                    "SET time_zone = '+05:45'",
                    "CREATE TABLE %s (at %s NOT NULL DEFAULT 20200101 PRIMARY KEY) PARTITION BY RANGE %s (%s, %s, %s, PARTITION rest VALUES LESS THAN (MAXVALUE))"
                            .formatted(
                                    table(kind),
                                    kind.get(0),
                                    kind.get(1),
                                    before(2021, kind),
                                    before(2022, kind),
                                    before(2023, kind)),
                    "INSERT INTO " + table(kind)
                            + " VALUES (20201231), (20210101), (20220101), (20221231), (20230101)");
        }
        settings.put("start", "snapshot");
        store.create(settings).awaitSnapshot("DONE");
        store.stop();
        for (List<String> kind : KINDS) {
            String alter = "ALTER TABLE " + table(kind);
            sql(
                    alter + " REORGANIZE PARTITION rest INTO (" + before(2024, kind)
                            + ", PARTITION rest VALUES LESS THAN (MAXVALUE))",
                    alter + " DROP PARTITION p2021",
                    alter + " TRUNCATE PARTITION p2023",
                    "INSERT INTO " + table(kind) + " VALUES (20200505)");
        }
        store.start();

        List<JsonNode> deletes = caughtUp("delete");
        assertThat(deletes).hasSize(3 * KINDS.size());
        assertThat(deletes)
                .as("a repair has a transaction of its own")
                .noneMatch(row -> row.get("tx").asText().startsWith("repair:"));
        store.assertReplayAfterSnapshotEqualsSelect(mysql, SHOP);
    }

    @Test
    void aLockedTableDoesNotHoldUpCapture() throws SQLException {
        sql(
                "CREATE TABLE locked (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (9))",
                "CREATE TABLE t (id INT PRIMARY KEY)");
        store.create(settings).stop();
        try (Connection other = mysql.connect();
                Statement statement = other.createStatement()) {
            statement.execute("LOCK TABLES " + SHOP + ".locked WRITE");
            sql("INSERT INTO t VALUES (1)");
            store.start();
            assertThat(insertedIds()).containsExactly(1);
        }
    }

    private static String table(List<String> kind) {
        return "t" + KINDS.indexOf(kind);
    }

    private static String before(int year, List<String> kind) {
        return "PARTITION p" + year + " VALUES LESS THAN (" + kind.get(2).formatted(year) + ")";
    }
}
