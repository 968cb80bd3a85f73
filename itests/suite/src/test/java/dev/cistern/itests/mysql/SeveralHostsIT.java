package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Switches between two MySQL servers that a store's URL names, while both keep running. */
@Tag("slow")
class SeveralHostsIT {
    private static final String SHOP = "shop";

    @ParameterizedTest
    @ValueSource(strings = {"mysql-5.7", "mariadb-10.11"})
    void theStoreFollowsThePrimaryAndPassesOverAFormerOne(String version) {
        try (MySqlServer first = server(version, 1);
                MySqlServer second = server(version, 2);
                StoreClient store = Installation.shared().api().store("hosts")) {
            second.replicate(first);
            first.client().recreate(SHOP);
            Map<String, String> settings = first.client().storeSettings(SHOP);
            settings.put(
                    "url",
                    second.client().url() + ",127.0.0.1:" + first.client().port());
            store.create(settings);
            write(first);
            store.assertReplayEqualsSelect(first.client(), SHOP);
            Await.until("the replica", () -> second.executedGtids().equals(first.executedGtids()));

            first.client().execute("SET GLOBAL read_only = ON");
            second.replication("STOP");
            second.client().execute("INSERT INTO shop.ledger (id) VALUES (-1)");
            store.assertReplayEqualsSelect(second.client(), SHOP);

            // A former primary that is restarted is usually writable again.
            first.client().execute("SET GLOBAL read_only = OFF");
            store.send(
                            "PATCH",
                            "",
                            Map.of(
                                    "url",
                                    first.client().url() + ",127.0.0.1:"
                                            + second.client().port()))
                    .ok();
            store.assertReplayEqualsSelect(second.client(), SHOP);

            List.of(first, second).forEach(server -> server.client().execute("SET GLOBAL read_only = ON"));
            assertThat(store.send("POST", "/check", Map.of()).body())
                    .contains("No host in url is a primary", "is read-only");
        }
    }

    private static void write(MySqlServer server) {
        try (WriteLoad load = new WriteLoad(server.client(), SHOP, 1)) {
            load.awaitCommits(50);
        }
    }

    private static MySqlServer server(String version, int id) {
        return new MySqlServer(
                version,
                "mysql-host-" + id,
                Stream.concat(
                                MySqlServer.GTIDS.stream(),
                                Stream.of("--server-id=" + id, "--log-slave-updates", "--relay-log=relay"))
                        .toList());
    }
}
