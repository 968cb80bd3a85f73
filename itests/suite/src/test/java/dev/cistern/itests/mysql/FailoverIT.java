package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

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

/** A source dies under load, and its replica takes over. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class FailoverIT extends MySqlFixture {
    FailoverIT(String version) {
        super(version);
    }

    @Test
    @Tag("slow")
    void nothingIsLostOrRepeatedBehindTheSameUrlOrAChangedOne() throws IOException, SQLException {
        try (MySqlServer source = new MySqlServer(server.version(), "mysql-source", options(1));
                MySqlServer replica = new MySqlServer(server.version(), "mysql-replica", options(2));
                Proxy name = new Proxy(source.client().port());
                Proxy writers = new Proxy(source.client().port())) {
            // The two servers' files and offsets must have nothing in common.
            replica.client().execute("FLUSH BINARY LOGS", "FLUSH BINARY LOGS");
            replica.replicate(source);
            source.client().recreate(SHOP);
            store.create(new MySql(name.port()).storeSettings(SHOP));
            try (StoreClient moved =
                    store.api().store("moved").create(source.client().storeSettings(SHOP))) {
                try (WriteLoad load = new WriteLoad(new MySql(writers.port()), SHOP, 11)) {
                    load.awaitCommits(200);
                    moved.stop();
                    source.client().execute("CREATE TABLE shop.late (id INT PRIMARY KEY)");
                    source.client()
                            .execute(
                                    "XA START 'x'", "INSERT INTO shop.late VALUES (1)", "XA END 'x'", "XA PREPARE 'x'");
                    load.awaitCommits(200);
                    reachTheReplicaWhileItLags(source, replica, name, load);
                    // As with semi-synchronous replication, the replica has all that the source committed.
                    writers.retarget(Proxy.NOWHERE);
                    writers.cutAll();
                    Await.until(
                            "the replica",
                            () -> source.client().query("SHOW PROCESSLIST").stream()
                                            .noneMatch(row ->
                                                    String.valueOf(row.get(7)).contains("COMMIT"))
                                    && replica.executed().equals(source.executed()));
                    assertThat(rowsIn(replica, "relay"))
                            .as("what the inspector finds in the relay logs")
                            .isEqualTo(rowsIn(source, "binlog"));
                    source.close();
                    replica.replication("STOP");
                    writers.retarget(replica.client().port());
                    replica.client().execute("XA COMMIT 'x'");
                    moved.send("PATCH", "", Map.of("url", replica.client().url()))
                            .ok();
                    moved.start();
                    load.awaitCommits(300);
                }
                store.assertReplayEqualsSelect(replica.client(), SHOP);
                moved.assertReplayEqualsSelect(replica.client(), SHOP);
            }
        }
    }

    private void reachTheReplicaWhileItLags(MySqlServer source, MySqlServer replica, Proxy name, WriteLoad load)
            throws IOException, SQLException {
        Await.until("the replica", () -> replica.client().tables(SHOP).contains("late"));
        try (Connection blocker = replica.client().connect();
                Statement statement = blocker.createStatement()) {
            statement.execute("LOCK TABLES shop.ledger READ");
            load.awaitCommits(100);
            store.caughtUp(source.client(), SHOP);
            name.retarget(replica.client().port());
            name.cutAll();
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
