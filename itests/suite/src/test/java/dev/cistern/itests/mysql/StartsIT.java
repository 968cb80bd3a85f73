package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that a store starts at the configured position, and skips ahead only on request and with a gap record. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class StartsIT extends MySqlFixture {
    StartsIT(String version) {
        super(version);
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    void everyKindOfStartResolvesToItsPosition(boolean gtids) {
        MySqlServer own = serverWithTable(gtids);
        MySql source = own.client();
        own.purge();
        source.execute("INSERT INTO shop.t VALUES (1)", "FLUSH BINARY LOGS", "INSERT INTO shop.t VALUES (2)");
        Await.pause(Duration.ofMillis(1100));
        List<String> positions = new ArrayList<>(List.of(
                source.logEnd(), Instant.now().atOffset(ZoneOffset.ofHours(2)).toString()));
        if (gtids) {
            positions.add(own.executedGtids());
        }
        source.execute("INSERT INTO shop.t VALUES (3)", "FLUSH BINARY LOGS", "INSERT INTO shop.t VALUES (4)");
        assertThat(idsFrom(source, "earliest")).containsExactly(1, 2, 3, 4);
        positions.forEach(
                position -> assertThat(idsFrom(source, position)).as(position).containsExactly(3, 4));
        assertThat(errorOf(source, "2001-01-01T00:00:00Z")).contains("oldest binlog begins at");
        assertThat(errorOf(source, "2999-01-01T00:00:00Z")).contains("still to come");
        assertThat(errorOf(source, "binlog.999999:4")).contains("There is no binlog");
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    void aPurgedLogStopsTheStoreUntilItIsRepositioned(boolean gtids) {
        MySqlServer own = serverWithTable(gtids);
        MySql source = own.client();
        store.create(source.storeSettings(SHOP)).stop();
        source.execute("INSERT INTO shop.t VALUES (1)", "ALTER TABLE shop.t CHANGE id renamed INT");
        own.purge();
        source.execute("INSERT INTO shop.t VALUES (2)");
        store.start();
        assertThat(store.awaitState("FAILED")).contains("changes are lost", "cdc:reposition");
        assertThat(Installation.shared().shell("cdc:reposition shop")).contains("shop is RUNNING");
        store.stop();
        store.start();
        assertThat(store.caughtUp(source, SHOP, "gap", "insert"))
                .extracting(record -> record.get("op").asText() + record.path("after"))
                .containsExactly("gap", "insert{\"renamed\":2}");
    }

    @Test
    void aRefusedRepositionChangesNothing() {
        sql("CREATE TABLE t (id INT PRIMARY KEY)");
        String earlier = mysql.logEnd();
        store.create(settings);
        sql("INSERT INTO t VALUES (1)");
        caughtUp();
        assertThat(reposition("").body()).contains("409", "still has all");
        assertThat(reposition(earlier).body()).contains("409", "lies before");
        assertThat(reposition("soon").body()).contains("400", "cannot start at");
        store.awaitRunning();
        store.stop();
        assertThat(reposition("next").body()).contains("409", "No transaction follows");
        assertThat(store.status().get("state").asText()).isEqualTo("STOPPED");
        store.start();
        assertReplayEqualsSelect();
    }

    private MySqlServer serverWithTable(boolean gtids) {
        MySqlServer own = gtids && !server.is("mariadb") ? MySqlServer.withGtids(server.version()) : server;
        own.client().recreate(SHOP);
        own.client().execute("CREATE TABLE shop.t (id INT PRIMARY KEY)");
        return own;
    }

    private List<Integer> idsFrom(MySql source, String start) {
        try (StoreClient started = begin(source, start)) {
            return started.caughtUp(source, SHOP, "insert").stream()
                    .map(record -> record.at("/after/id").asInt())
                    .toList();
        }
    }

    private String errorOf(MySql source, String start) {
        try (StoreClient started = begin(source, start)) {
            return started.awaitState("FAILED");
        }
    }

    private StoreClient begin(MySql source, String start) {
        Map<String, String> startSettings = source.storeSettings(SHOP);
        startSettings.put("start", start);
        return store.put(startSettings);
    }
}
