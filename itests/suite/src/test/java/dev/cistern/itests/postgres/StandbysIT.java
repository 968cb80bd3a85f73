package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests promotion of a standby and synchronous replication. Each test starts its own PostgreSQL server. */
class StandbysIT {
    private static final String SHOP = "shop";

    private final StoreClient store = Installation.shared().api().store("standbys");
    private PostgresServer server;
    private Postgres postgres;

    @AfterEach
    void purge() {
        store.close();
        server.close();
    }

    @Test
    void aPromotionThatLosesNothingIsFollowedAndOneThatLosesCommitsLeavesAGap() throws IOException {
        start("18");
        insert(1, 10);
        store.caughtUp(postgres, SHOP);
        store.stop();
        server.stop();
        promote();
        insert(11, 20);
        store.start();
        store.assertReplayEqualsSelect(postgres, SHOP);

        // A copy of the stopped server's files acts as a lagging standby that has the slot.
        Path lagging = server.data().resolveSibling("lagging");
        server.stop();
        Workspace.run(new ProcessBuilder("cp", "-a", server.data().toString(), lagging.toString()), "");
        server.start();
        insert(21, 30);
        store.caughtUp(postgres, SHOP);
        store.stop();
        server.stop();
        Workspace.delete(server.data());
        Files.move(lagging, server.data());
        promote();
        insert(31, 5000);
        store.start();
        store.awaitRunning();
        assertThat(store.records("gap")).singleElement().asString().contains("A standby was promoted", "timeline");
    }

    @Test
    void theStoreNeverActsAsASynchronousStandbyAndItsSlotStillAdvances() {
        start("18", "--synchronous_standby_names=*", "--synchronous_commit=local");
        insert(1, 10);
        String written = postgres.value("SELECT pg_current_wal_lsn()");
        store.caughtUp(postgres, SHOP);
        Await.until(
                "the slot",
                () -> postgres.value("SELECT confirmed_flush_lsn >= '" + written + "' FROM pg_replication_slots")
                        .equals("t"));
        Await.until(
                "no standby",
                () -> postgres.asSuperuser()
                        .query("SELECT sync_state FROM pg_stat_replication")
                        .equals(List.of(List.of("async"))));
    }

    @Test
    @Tag("slow")
    void aTableThatIsPublishedDuringAWriteIsCapturedOnAVersionWithAStaleCache() throws SQLException {
        start("16.4");
        store.stop();
        postgres.execute("CREATE TABLE shop.late (id int PRIMARY KEY)");
        try (Connection writer = postgres.connect();
                Statement statement = writer.createStatement()) {
            statement.execute("BEGIN; INSERT INTO shop.late VALUES (1)");
            store.start();
            store.awaitStatus(
                    "the wait", status -> status.get("warnings").toString().contains("shop.late begins"));
            statement.execute("INSERT INTO shop.late VALUES (2); COMMIT");
        }
        store.awaitSnapshot("DONE");
        assertThat(store.records("read")).hasSize(2);
        postgres.execute("INSERT INTO shop.late VALUES (3)");
        assertThat(store.caughtUp(postgres, SHOP, "insert"))
                .anyMatch(row -> row.at("/after/id").asInt() == 3);
    }

    private void start(String version, String... options) {
        server = new PostgresServer(
                "standbys",
                version,
                Stream.concat(PostgresServer.TEST_OPTIONS.stream(), Stream.of(options))
                        .toList());
        postgres = server.client();
        postgres.recreate(SHOP);
        WriteLoad.createTables(postgres, SHOP);
        store.create(postgres.storeSettings(SHOP));
    }

    private void insert(int first, int last) {
        postgres.execute("INSERT INTO shop.ledger (id) SELECT generate_series(" + first + ", " + last + ")");
    }

    private void promote() throws IOException {
        Files.createFile(server.data().resolve("standby.signal"));
        server.start();
        postgres.asSuperuser().execute("SELECT pg_promote()");
    }
}
