package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills a MySQL source under load and promotes its replica. One store reaches the replica behind an unchanged URL, and
 * another is given the replica's URL.
 */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class FailoverIT extends MySqlFixture {
    FailoverIT(String version) {
        super(version);
    }

    /** Runs once, on MySQL 5.7, which initialises a new server several seconds faster than later versions do. */
    @Test
    void aShortFailoverLosesAndRepeatsNothing() throws IOException, SQLException {
        assumeTrue(server.is(MySqlServer.DEFAULT_VERSION));
        failOver("mysql-5.7", 20);
    }

    @Test
    @Tag("slow")
    void nothingIsLostOrRepeatedBehindTheSameUrlOrAChangedOne() throws IOException, SQLException {
        failOver(server.version(), 300);
    }

    private void failOver(String version, int commitsPerPhase) throws IOException, SQLException {
        try (MySqlServer source = new MySqlServer(version, "mysql-source", options(1));
                MySqlServer replica = new MySqlServer(version, "mysql-replica", options(2));
                Proxy storeProxy = new Proxy(source.client().port());
                Proxy writerProxy = new Proxy(source.client().port())) {
            // Rotate the replica's binlog, so that the source's file names and offsets are not valid on it.
            replica.client().execute("FLUSH BINARY LOGS", "FLUSH BINARY LOGS");
            replica.replicate(source);
            source.client().recreate(SHOP);
            store.create(new MySql(storeProxy.port()).storeSettings(SHOP));
            try (StoreClient moved =
                    store.api().store("moved").create(source.client().storeSettings(SHOP))) {
                try (WriteLoad load = new WriteLoad(new MySql(writerProxy.port()), SHOP, 11)) {
                    load.awaitCommits(commitsPerPhase);
                    moved.stop();
                    source.client().execute("CREATE TABLE shop.late (id INT PRIMARY KEY)");
                    source.client()
                            .execute(
                                    "XA START 'x'", "INSERT INTO shop.late VALUES (1)", "XA END 'x'", "XA PREPARE 'x'");
                    load.awaitCommits(commitsPerPhase);
                    switchToLaggingReplica(source, replica, storeProxy, () -> load.awaitCommits(commitsPerPhase));
                    // Let the replica receive every commit, as semi-synchronous replication would guarantee.
                    writerProxy.retarget(Proxy.NOWHERE);
                    writerProxy.cutAll();
                    Await.until(
                            "the replica",
                            () -> source.client().query("SHOW PROCESSLIST").stream()
                                            .noneMatch(row ->
                                                    String.valueOf(row.get(7)).contains("COMMIT"))
                                    && replica.executedGtids().equals(source.executedGtids()));
                    assertThat(rowsIn(replica, "relay"))
                            .as("what the inspector finds in the relay logs")
                            .isEqualTo(rowsIn(source, "binlog"));
                    source.close();
                    replica.replication("STOP");
                    writerProxy.retarget(replica.client().port());
                    replica.client().execute("XA COMMIT 'x'");
                    moved.send("PATCH", "", Map.of("url", replica.client().url()))
                            .ok();
                    moved.start();
                    load.awaitCommits(commitsPerPhase);
                }
                store.assertReplayEqualsSelect(replica.client(), SHOP);
                moved.assertReplayEqualsSelect(replica.client(), SHOP);
            }
        }
    }

    /** Blocks the replica's applier and routes the store to the replica, where the store must report the lag. */
    private void switchToLaggingReplica(
            MySqlServer source, MySqlServer replica, Proxy storeProxy, Runnable awaitCommits)
            throws IOException, SQLException {
        Await.until("the replica", () -> replica.client().tables(SHOP).contains("late"));
        try (Connection blocker = replica.client().connect();
                Statement statement = blocker.createStatement()) {
            statement.execute("LOCK TABLES shop.ledger READ");
            awaitCommits.run();
            store.caughtUp(source.client(), SHOP);
            storeProxy.retarget(replica.client().port());
            storeProxy.cutAll();
            store.awaitStatus("the lag", status -> status.path("error").asText().contains("lacks transactions"));
        }
    }

    private static List<Long> rowsIn(MySqlServer server, String series) {
        ProcessBuilder summary = Installation.shared().command("binlog", "summary", "--json", "--include=shop.ledger");
        Stream.of(server.binlog("").toFile().listFiles((folder, name) -> name.startsWith(series + ".")))
                .map(File::toString)
                .sorted()
                .forEach(summary.command()::add);
        JsonNode totals = Api.parse(Workspace.run(summary, ""));
        return Stream.of("inserts", "updates", "deletes")
                .map(op -> totals.get(op).asLong())
                .toList();
    }

    private static List<String> options(int id) {
        return Stream.concat(
                        MySqlServer.GTIDS.stream(),
                        Stream.of(
                                "--server-id=" + id, "--log-slave-updates", "--relay-log=relay", "--relay-log-purge=0"))
                .toList();
    }
}
