package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that Cistern's publications never make an application's statement fail, and that missed changes leave a gap.
 */
class PublicationsIT extends PostgresFixture {
    private static final String PUBLISHED =
            "SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_publication_tables";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (id int)",
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE)",
                "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING",
                "CREATE TABLE t (id int) PARTITION BY HASH (id); ALTER TABLE t REPLICA IDENTITY FULL; CREATE TABLE part PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)"
            })
    void aTableWithoutAnIdentityStaysWritableAndItsRemedyWorks(String definition) {
        sql(definition);
        store.create(settings);
        sql("INSERT INTO t VALUES (1), (2)", "UPDATE t SET id = 3 WHERE id = 1", "DELETE FROM t WHERE id = 2");
        assertThat(caughtUp("insert", "update", "delete"))
                .hasSize(2)
                .allMatch(record -> record.startsWith("insert t,"));
        String warning = store.status().get("warnings").get(0).asText();
        assertThat(warning).startsWith("Only inserts into shop.t");

        sql(warning.substring(warning.indexOf("ALTER TABLE"), warning.length() - 1));
        store.stop();
        store.start();
        store.awaitRunning();
        sql("DELETE FROM t");
        assertThat(caughtUp("gap", "delete"))
                .filteredOn(record -> !record.contains("Rows were updated or deleted"))
                .satisfiesExactly(
                        gap -> assertThat(gap).startsWith("gap t,reason:Updates and deletes were not published"),
                        delete -> assertThat(delete).contains("before:{id:3}"));
        assertThat(store.status().get("warnings")).isEmpty();
    }

    @Test
    void anUpdateOfATableWithoutAnIdentityLeavesAGap() {
        sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)");
        store.create(settings).stop();

        sql("UPDATE t SET id = 2");
        Await.until(
                "the statistics",
                () -> postgres.value("SELECT pg_stat_get_tuples_updated('shop.t'::regclass)")
                        .equals("1"));
        store.start();

        assertThat(caughtUp("gap"))
                .containsExactly("gap t,reason:Rows were updated or deleted, and the table has no replica identity");
    }

    @Test
    void theFirstRowsOfANewTableArriveInASnapshotButNotTheRowsOfANewlyIncludedOne() {
        settings.put("exclude", "shop.old*");
        sql("CREATE TABLE old (id int PRIMARY KEY)", "INSERT INTO old VALUES (1)");
        store.create(settings);
        sql("CREATE TABLE older (id int PRIMARY KEY); INSERT INTO older VALUES (2);"
                + " CREATE TABLE fresh (id int PRIMARY KEY); INSERT INTO fresh VALUES (3)");
        store.awaitSnapshot("DONE");
        store.stop();
        sql("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (4)");
        store.send("PATCH", "", Map.of("exclude", "")).ok();
        store.start();
        Await.until("the gaps", () -> store.records("gap").size() == 4);
        store.awaitSnapshot("DONE");

        assertThat(caughtUp("read"))
                .containsExactly("read fresh,key:{id:3},after:{id:3}", "read later,key:{id:4},after:{id:4}");
    }

    @Test
    void theSnapshotOfANewTableWithoutAKeyDeletesTheRowsThatHaveArrivedSinceItsGap() {
        settings.putAll(Map.of(
                "snapshot.rate",
                "1",
                "mask.columns",
                "shop.fresh.secret",
                "mask.secret",
                "a key of sixteen characters"));
        sql("CREATE TABLE slow (id int PRIMARY KEY)", "INSERT INTO slow SELECT generate_series(1, 100)");
        store.create(settings).snapshot("shop.slow");
        sql("CREATE TABLE fresh (n int, secret text); INSERT INTO fresh VALUES (1, 'a')");
        Await.until("the gap", () -> !store.records("gap").isEmpty());
        sql("INSERT INTO fresh VALUES (2, 'b')");
        caughtUp("insert");
        store.send("PATCH", "", Map.of("snapshot.rate", "100000")).ok();
        store.awaitSnapshot("DONE");

        assertThat(caughtUp("insert", "delete", "read"))
                .filteredOn(record -> record.contains(" fresh,"))
                .extracting(record -> record.replaceFirst(" .*\\{n:(.).*", " $1"))
                .containsExactly("insert 2", "delete 2", "read 1", "read 2");
        JsonNode deleted = store.records("delete").get(0).get("before");
        assertThat(store.records("insert"))
                .anyMatch(insert -> insert.get("after").equals(deleted));
    }

    @Test
    void aTableCreatedWhileStoppedGetsOneGapIfItHasRows() {
        settings.put("snapshot.auto", "false");
        store.create(settings).stop();
        sql(
                "CREATE TABLE filled (id int PRIMARY KEY)",
                "INSERT INTO filled VALUES (1)",
                "CREATE TABLE empty (id int PRIMARY KEY)");
        for (int id = 2; id <= 3; id++) {
            store.start();
            store.awaitRunning();
            sql("INSERT INTO empty VALUES (" + id + ")");
            store.stop();
        }
        store.start();
        assertThat(caughtUp("gap", "insert", "read"))
                .containsExactly(
                        "gap filled,reason:The table was written to before it was captured",
                        "insert empty,key:{id:2},after:{id:2}",
                        "insert empty,key:{id:3},after:{id:3}");
        assertThat(store.get("/records?include=shop.empty").body()).doesNotContain("\"op\":\"gap\"");
    }

    @Test
    void aNewTableIsPublishedWhileRunningAndUnpublishableTablesRaiseWarnings() {
        store.create(settings);
        sql(
                "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE UNLOGGED TABLE volatile (id int PRIMARY KEY)");
        superuser.execute("CREATE TABLE shop.theirs (id int PRIMARY KEY)");
        awaitWarning("shop.theirs is not fully published");
        awaitWarning("shop.volatile is unlogged");
        sql("INSERT INTO t VALUES (2)");
        assertThat(caughtUp("gap", "insert"))
                .extracting(record -> record.split(":")[0])
                .containsExactly("gap t,reason", "insert t,key");
    }

    @Test
    void thePublicationFollowsTheFilterAndIsDroppedWithTheStore() {
        sql("CREATE TABLE t (id int PRIMARY KEY)");
        store.create(settings);
        assertThat(postgres.value(PUBLISHED)).isEqualTo("ledger marker t");
        store.send("PATCH", "", Map.of("exclude", "shop.t, shop.ledger")).ok();
        store.awaitRunning();
        assertThat(postgres.value(PUBLISHED)).isEqualTo("marker");
        sql("INSERT INTO t VALUES (1)");
        store.send("PATCH", "", Map.of("exclude", "")).ok();
        // The empty ledger gets a gap too, because its rows may have been deleted while it was excluded.
        assertThat(caughtUp("gap", "insert"))
                .extracting(record -> record.split(",")[0])
                .containsExactly("gap ledger", "gap t");

        assertThat(store.send("DELETE", "", null).json().get("warnings")).isEmpty();
        assertThat(postgres.value(
                        "SELECT (SELECT count(*) FROM pg_publication) + (SELECT count(*) FROM pg_replication_slots)"))
                .isEqualTo("0");
    }

    @Test
    void allTablesAreRefusedWhileOneHasNoKey() {
        sql("CREATE TABLE keyless (id int)");
        publishAll();
        assertThat(store.put(settings).awaitState("FAILED")).contains("shop.keyless", "REPLICA IDENTITY FULL");
        sql("UPDATE keyless SET id = 1", "DROP TABLE keyless");
        store.start();
        store.awaitRunning();
        store.send("PATCH", "", Map.of("publication", "tables")).ok();
        assertThat(store.awaitState("FAILED")).contains("publication cannot change");
    }

    @Test
    void anAdministratorsPublicationNeedsOnlyReplicationAndIsLeftAlone() {
        superuser.execute(
                "DROP ROLE IF EXISTS guest",
                "CREATE ROLE guest LOGIN REPLICATION PASSWORD 'guest'",
                "CREATE PUBLICATION \"Their's\" FOR TABLE shop.marker");
        try {
            settings.putAll(Map.of("user", "guest", "password", "guest"));
            assertThat(store.put(settings).awaitState("FAILED")).contains("permission denied", "an administrator's");
            settings.put("publication", "Their's");
            assertThat(store.put(settings).awaitState("FAILED")).contains("shop.ledger", "ADD TABLE");
            superuser.execute("ALTER PUBLICATION \"Their's\" ADD TABLE shop.ledger");
            store.start();
            store.awaitRunning();
            sql("INSERT INTO ledger VALUES (1, 1, 1, 'x')");
            store.assertReplayEqualsSelect(postgres, SHOP);
            assertThat(store.send("DELETE", "", null).json().get("warnings")).isEmpty();
            assertThat(postgres.value(PUBLISHED)).isEqualTo("ledger marker");
        } finally {
            superuser.execute("DROP PUBLICATION \"Their's\"");
        }
    }
}
