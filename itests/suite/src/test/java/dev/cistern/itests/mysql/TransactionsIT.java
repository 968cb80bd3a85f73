package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests XA transactions, tagged GTIDs, and changes that are logged as statements. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class TransactionsIT extends MySqlFixture {
    TransactionsIT(String version) {
        super(version);
    }

    @BeforeEach
    void createTable() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20))");
    }

    @Test
    @Tag("slow")
    void preparedRowsSurviveAKilledCisternAndARestartedServer() {
        try (MySqlServer own = new MySqlServer(server.version(), "mysql-xa", MySqlServer.GTIDS);
                Installation cistern = new Installation("cistern-xa", Map.of()).start()) {
            MySql source = own.client();
            source.recreate(SHOP);
            source.execute("CREATE TABLE shop.t (id INT PRIMARY KEY, note VARCHAR(20))");
            StoreClient killed = cistern.api().store(SHOP).create(source.storeSettings(SHOP));
            prepare(source, "kept", 1);
            prepare(source, "undone", 2);
            source.execute("INSERT INTO shop.t VALUES (3, 'between')");
            assertThat(killed.caughtUp(source, SHOP, "insert")).hasSize(1);
            cistern.kill();
            own.stop();
            own.start();
            cistern.start();
            source.execute("XA COMMIT 'kept'", "XA ROLLBACK 'undone'");
            killed.assertReplayEqualsSelect(source, SHOP);
            assertThat(killed.caughtUp(source, SHOP, "insert"))
                    .extracting(record -> record.at("/after/id").asInt())
                    .containsExactly(3, 1);
        }
    }

    @Test
    void anXaTransactionIsStoredAtItsCommitWheneverItWasPrepared() {
        prepare(mysql, "before", 1);
        sql("FLUSH BINARY LOGS");
        store.create(settings);
        prepare(mysql, "again", 2);
        finish("ROLLBACK 'again'");
        prepare(mysql, "again", 3);
        sql("XA START 'one'", "INSERT INTO t VALUES (4, 'one phase')", "XA END 'one'", "XA COMMIT 'one' ONE PHASE");
        finish("COMMIT 'again'");
        finish("COMMIT 'before'");
        assertThat(insertedIds()).containsExactly(4, 3, 1);
    }

    @Test
    void anXaCommitWhoseRowsArePurgedStopsTheStore() {
        prepare(mysql, "purged", 1);
        server.purge();
        store.create(settings);
        finish("COMMIT 'purged'");
        sql("INSERT INTO t VALUES (2, 'after')");
        assertThat(store.awaitState("FAILED")).contains("XA transaction", "cdc:reposition");
        reposition("next").ok();
        assertThat(insertedIds()).containsExactly(2);
    }

    @Test
    @Tag("slow")
    void taggedGtidsAreReadAndResumedFrom() {
        assumeTrue(server.is("8.4") || server.is("9"));
        MySql source = MySqlServer.withGtids(server.version()).client();
        source.recreate(SHOP);
        source.execute("CREATE TABLE shop.t (id INT PRIMARY KEY)");
        store.create(source.storeSettings(SHOP));
        source.execute("SET gtid_next = 'AUTOMATIC:blue'", "INSERT INTO shop.t VALUES (1)");
        assertThat(store.caughtUp(source, SHOP, "insert").get(0).get("tx").asText())
                .matches(".{36}:blue:\\d+");
        store.stop();
        source.execute(
                "SET gtid_next = 'AUTOMATIC:blue'",
                "INSERT INTO shop.t VALUES (2)",
                "FLUSH BINARY LOGS",
                "INSERT INTO shop.t VALUES (3)");
        store.start();
        store.assertReplayEqualsSelect(source, SHOP);
    }

    @Test
    void statementsAreRecordedOnRequest() {
        sql("CREATE VIEW v AS SELECT * FROM t");
        settings.put("statements", "record");
        store.create(settings);
        sql(
                "SET binlog_format = STATEMENT",
                "CREATE TEMPORARY TABLE scratch (id INT)",
                "INSERT INTO scratch VALUES (1)",
                "DROP TEMPORARY TABLE scratch",
                "INSERT INTO t VALUES (1, 'größe')",
                "UPDATE v SET id = 2");
        assertThat(caughtUp("statement", "insert", "ddl"))
                .extracting(record -> record.path("table").asText() + ": "
                        + record.path("sql").asText())
                .containsExactly("t: INSERT INTO t VALUES (1, 'größe')", ": UPDATE v SET id = 2");
        assertThat(store.send("PATCH", "", Map.of("exclude.columns", "shop.t.note"))
                        .body())
                .contains("excluded columns");
    }

    private static void prepare(MySql source, String xid, int id) {
        source.execute(
                "XA START '" + xid + "'",
                "INSERT INTO shop.t VALUES (" + id + ", '" + xid + "')",
                "XA END '" + xid + "'",
                "XA PREPARE '" + xid + "'");
    }

    /**
     * Commits or rolls back an XA transaction. This is retried, because older servers release a prepared transaction
     * only after they notice that its connection has closed.
     */
    private void finish(String outcome) {
        Await.until("XA " + outcome, () -> {
            mysql.execute("XA " + outcome);
            return true;
        });
    }
}
