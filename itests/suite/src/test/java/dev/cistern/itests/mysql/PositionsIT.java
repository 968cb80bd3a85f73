package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.FaultCheck;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that capture resumes at exactly its stored binlog position, or fails with the reason why it cannot. */
class PositionsIT extends MySqlFixture {
    @Test
    void connectionsCutAtAnyByteLoseAndRepeatNothing() throws IOException {
        cutConnectionsAcrossRotations(serverWith(false));
    }

    /** Tagged slow, because the quick suite's MySqlContractIT already cuts connections to a server with GTIDs. */
    @Test
    @Tag("slow")
    void connectionsCutAtAnyByteLoseAndRepeatNothingWithGtids() throws IOException {
        cutConnectionsAcrossRotations(serverWith(true));
    }

    private void cutConnectionsAcrossRotations(MySql source) throws IOException {
        Random random = new Random(7);
        try (Proxy proxy = new Proxy(source.port())) {
            settings.put("url", "mysql://127.0.0.1:" + proxy.port());
            FaultCheck.run(store.create(settings), source, SHOP, 4, 7, () -> {
                source.execute("FLUSH BINARY LOGS");
                proxy.cutAfter(random.nextInt(50_000));
            });
        }
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    void oneStoresPositionCanStartAnotherStore(boolean gtids) {
        MySql source = serverWith(gtids);
        store.create(source.storeSettings(SHOP));
        source.execute("CREATE TABLE shop.t (id INT PRIMARY KEY)", "INSERT INTO shop.t VALUES (1)");
        String position = store.awaitStatus(
                        "the row", status -> status.get("nextOffset").asLong() == 6)
                .get("position")
                .asText();
        assertThat(position)
                .isEqualTo(gtids ? source.query("SELECT @@gtid_executed").get(0).get(0) : source.logEnd());
        assertThat(store.records("commit").get(1).get("position").asText()).isEqualTo(source.logEnd());
        assertThat(store.records("insert").get(0).get("tx").asText())
                .matches(gtids ? "[0-9a-f-]{36}:\\d+" : "binlog\\.\\d+:\\d+");
        source.execute("INSERT INTO shop.t VALUES (2)");

        Map<String, String> later = source.storeSettings(SHOP);
        later.put("start", position);
        try (StoreClient second = store.api().store("second").create(later)) {
            second.awaitStatus(
                    "the second row", status -> status.get("nextOffset").asLong() > 0);
            assertThat(second.records("insert"))
                    .extracting(record -> record.at("/key/id").asInt())
                    .containsExactly(2);
        }
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");
    }

    @Test
    void aStartInsideATransactionIsRefused() {
        sql("CREATE TABLE t (id INT)");
        String[] start = mysql.logEnd().split(":");
        sql("INSERT INTO t VALUES (1)");
        String afterGtid = mysql.query("SHOW BINLOG EVENTS IN '" + start[0] + "' FROM " + start[1])
                .get(1)
                .get(1);
        settings.put("start", start[0] + ":" + afterGtid);
        assertThat(store.put(settings).awaitState("FAILED"))
                .contains("inside a transaction", String.join(":", start), mysql.logEnd());
    }

    @Test
    @Tag("slow")
    void aStalledConnectionIsDetected() throws IOException {
        try (Proxy proxy = new Proxy(mysql.port())) {
            settings.put("url", "mysql://127.0.0.1:" + proxy.port());
            store.create(settings);
            proxy.stall();
            assertReplayEqualsSelect();
        }
    }

    @Test
    void filesWithAndWithoutChecksumsFollowEachOther() {
        store.create(settings);
        sql("CREATE TABLE t (id INT PRIMARY KEY)", "SET GLOBAL binlog_checksum = NONE", "INSERT INTO t VALUES (1)");
        assertReplayEqualsSelect();
        store.stop();
        sql("INSERT INTO t VALUES (2)", "SET GLOBAL binlog_checksum = CRC32", "INSERT INTO t VALUES (3)");
        store.start();
        assertReplayEqualsSelect();
    }

    @Test
    @Tag("slow")
    void anIdleStoresPositionKeepsUpWithTheLog() {
        store.create(settings);
        mysql.recreate("elsewhere");
        mysql.execute("FLUSH BINARY LOGS", "CREATE TABLE elsewhere.t (id INT)", "INSERT INTO elsewhere.t VALUES (1)");
        String end = mysql.logEnd();
        JsonNode status = store.awaitStatus(
                "the position", seen -> seen.get("position").asText().equals(end));
        assertThat(status.get("nextOffset").asLong()).isZero();
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    void anotherServerBehindTheUrlStopsTheStore(boolean gtids) {
        store.create(serverWith(gtids).storeSettings(SHOP));
        store.send("PATCH", "", Map.of("url", serverWith(!gtids).url())).ok();
        assertThat(store.awaitState("FAILED")).contains("The server's UUID is", "own server");
        String before = store.status().get("position").asText();
        reposition("now").ok();
        assertThat(store.records("gap")).singleElement().asString().contains(before);
        store.caughtUp(gtids ? mysql : MySqlServer.withGtids().client(), SHOP);
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void aRestartedServerIsFollowedAndAResetOneIsNot(boolean gtids) {
        try (MySqlServer own = new MySqlServer("mysql-restarted", gtids ? MySqlServer.GTIDS : List.of())) {
            MySql source = own.client();
            source.recreate(SHOP);
            source.execute("CREATE TABLE shop.t (id INT PRIMARY KEY)", "INSERT INTO shop.t VALUES (1)");
            Map<String, String> fromEarliest = source.storeSettings(SHOP);
            fromEarliest.put("start", "earliest");
            store.create(fromEarliest);
            try (StoreClient stopped = store.api().store("stopped").create(source.storeSettings(SHOP))) {
                stopped.stop();
                own.stop();
                store.awaitState("RETRYING");

                // The restart empties the server's caching_sha2_password cache, so the next login takes the full
                // exchange.
                own.start();
                source.execute("INSERT INTO shop.t VALUES (2)");
                store.assertReplayEqualsSelect(source, SHOP);

                source.execute(
                        "RESET BINARY LOGS AND GTIDS",
                        "INSERT INTO shop.t VALUES (3), (4)",
                        "CREATE TABLE shop.pad (a INT COMMENT '" + "x".repeat(1000) + "', b INT COMMENT '"
                                + "x".repeat(1000) + "')");
                stopped.start();
                assertThat(stopped.awaitState("FAILED")).contains("reset");
            }
        }
    }

    private MySql serverWith(boolean gtids) {
        MySql source = gtids ? MySqlServer.withGtids().client() : mysql;
        source.recreate(SHOP);
        return source;
    }
}
