package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks that values of every PostgreSQL type are captured as SELECT returns them, and that records mark the columns of
 * a before image that the replica identity does not provide.
 */
class ChangesIT extends PostgresFixture {
    static Stream<Arguments> scripts() {
        return Stream.of(Workspace.resource("cases/postgres").toFile().list())
                .sorted()
                .flatMap(script -> Stream.of(Arguments.of(script, false), Arguments.of(script, true)));
    }

    @ParameterizedTest(name = "{0}, stopped: {1}")
    @MethodSource("scripts")
    void scriptReplaysToSelect(String script, boolean stopped) {
        assumeTrue(version() >= 15 || !script.startsWith("numeric"), "It needs infinite and negative-scale numerics");
        publishAll();
        store.create(settings);
        if (stopped) {
            store.stop();
        }
        server.runScript(SHOP, Workspace.resource("cases/postgres/" + script));
        store.start();
        if (stopped) {
            store.awaitRunning();
            store.assertSnapshotEqualsStream(postgres, SHOP);
        } else {
            store.assertReplayEqualsSelect(postgres, SHOP);
        }
    }

    @Test
    void underTheDefaultIdentityOnlyTheKeyIsTrusted() {
        assertThat(changesUnder("DEFAULT"))
                .containsExactly(
                        "update t,key:{id:1},before:{id:1,code:a,n:6},after:{id:1,code:a,n:6},untrusted:[code,n,big],unchanged:[big]",
                        "update t,key:{id:2},oldKey:{id:1},before:{id:1,code:a,n:null},after:{id:2,code:a,n:null},untrusted:[code,n,big],unchanged:[big]",
                        "delete t,key:{id:2},before:{id:2,code:null,n:null,big:null},untrusted:[code,n,big]");
    }

    @Test
    void underAnIndexItsColumnsAreTheKey() {
        assertThat(changesUnder("USING INDEX by_code"))
                .containsExactly(
                        "update t,key:{code:a},before:{id:1,code:a,n:6},after:{id:1,code:a,n:6},untrusted:[id,n,big],unchanged:[big]",
                        "update t,key:{code:a},before:{id:2,code:a,n:null},after:{id:2,code:a,n:null},untrusted:[id,n,big],unchanged:[big]",
                        "delete t,key:{code:a},before:{id:null,code:a,n:null,big:null},untrusted:[id,n,big]");
    }

    @Test
    void underAFullIdentityAllIsTrustedAndNothingIsLeftOut() {
        assertThat(changesUnder("FULL"))
                .containsExactly(
                        "update t,key:{id:1},before:{id:1,code:a,n:5,big:BIG},after:{id:1,code:a,n:6,big:BIG}",
                        "update t,key:{id:2},oldKey:{id:1},before:{id:1,code:a,n:6,big:BIG},after:{id:2,code:a,n:null,big:BIG}",
                        "delete t,key:{id:2},before:{id:2,code:a,n:null,big:BIG}");
    }

    @Test
    void aPartitionsOwnIdentityDecidesWhatIsTrusted() {
        sql(
                "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY LIST (id)",
                "CREATE TABLE whole PARTITION OF t FOR VALUES IN (1)",
                "CREATE TABLE keyed PARTITION OF t FOR VALUES IN (2)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER TABLE whole REPLICA IDENTITY FULL",
                "INSERT INTO t VALUES (1, NULL), (2, 20)");
        store.create(settings);
        sql(
                "UPDATE t SET n = 11 WHERE id = 1",
                "UPDATE t SET n = 21 WHERE id = 2",
                "DELETE FROM t WHERE id = 2",
                "DELETE FROM t");
        assertThat(caughtUp("update", "delete"))
                .containsExactly(
                        "update t,key:{id:1},before:{id:1,n:null},after:{id:1,n:11}",
                        "update t,key:{id:2},before:{id:2,n:21},after:{id:2,n:21},untrusted:[n]",
                        "delete t,key:{id:2},before:{id:2,n:null},untrusted:[n]",
                        "delete t,key:{id:1},before:{id:1,n:11}");
    }

    @Test
    void ddlInsideAStreamedTransactionAppliesOnlyIfItIsNotRolledBack() throws SQLException {
        sql("CREATE TABLE t (id int PRIMARY KEY, a text)", "CREATE TABLE bulk (id int PRIMARY KEY)");
        store.create(settings);
        try (Connection large = postgres.connect();
                Statement statement = large.createStatement()) {
            statement.execute("""
                    SET search_path = shop; BEGIN; INSERT INTO t VALUES (1, 'old');
                    SAVEPOINT s; ALTER TABLE t ADD undone int; INSERT INTO t SELECT g, 'undone', 0 FROM generate_series(10, 3000) g""");
            // The marker's transaction overtakes the open one. Once it arrives, the streamed part has been read.
            assertThat(caughtUp("insert")).isEmpty();
            statement.execute("""
                    ROLLBACK TO s; INSERT INTO t VALUES (2, 'still old');
                    ALTER TABLE t RENAME a TO b; INSERT INTO t VALUES (3, 'renamed'); INSERT INTO bulk SELECT generate_series(1, 3000); COMMIT""");
        }
        sql("INSERT INTO t VALUES (4, 'after')");
        assertThat(caughtUp("insert"))
                .filteredOn(record -> record.startsWith("insert t,"))
                .containsExactly(
                        "insert t,key:{id:1},after:{id:1,a:old}",
                        "insert t,key:{id:2},after:{id:2,a:still old}",
                        "insert t,key:{id:3},after:{id:3,b:renamed}",
                        "insert t,key:{id:4},after:{id:4,b:after}");
        if (version() >= 14) {
            String streamed = "SELECT stream_txns FROM pg_stat_replication_slots WHERE slot_name = '" + slot() + "'";
            Await.until(
                    "the server to count a streamed transaction",
                    () -> !postgres.query(streamed + " AND stream_txns > 0").isEmpty());
        }
    }

    @Test
    void aStoredGeneratedColumnIsSentOrWarnedOf() {
        sql("CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)");
        store.create(settings);
        sql("INSERT INTO t VALUES (4)");
        assertThat(caughtUp("insert"))
                .containsExactly("insert t,key:{id:4},after:{id:4" + (version() >= 18 ? ",twice:8}" : "}"));
        assertThat(store.status().get("warnings").toString().contains("generated columns of shop.t (twice)"))
                .isEqualTo(version() < 18);
    }

    @Test
    void aRowIsDecodedAfterItsTableAndDomainAreDropped() {
        publishAll();
        store.create(settings).stop();
        sql(
                "CREATE DOMAIN amount AS bigint",
                "CREATE TABLE t (id amount PRIMARY KEY)",
                "INSERT INTO t VALUES (7)",
                "DROP TABLE t",
                "DROP DOMAIN amount");
        store.start();
        assertThat(store.caughtUp(postgres, SHOP, "insert").get(0).get("key")).hasToString("{\"id\":7}");
    }

    private List<String> changesUnder(String identity) {
        sql(
                "CREATE TABLE t (id int PRIMARY KEY, code text NOT NULL, n int, big text)",
                "CREATE UNIQUE INDEX by_code ON t (code)",
                "ALTER TABLE t ALTER big SET STORAGE EXTERNAL, REPLICA IDENTITY " + identity,
                "INSERT INTO t VALUES (1, 'a', 5, repeat('x', 9000))");
        store.create(settings);
        sql("UPDATE t SET n = 6", "UPDATE t SET id = 2, n = NULL", "DELETE FROM t");
        return caughtUp("update", "delete").stream()
                .map(record -> record.replace("x".repeat(9000), "BIG"))
                .toList();
    }
}
