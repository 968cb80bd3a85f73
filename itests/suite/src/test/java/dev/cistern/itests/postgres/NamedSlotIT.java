package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.Driver;

/** Tests what a manager such as Patroni relies on: the slot's name, and its failover flag. */
@Tag("slow")
class NamedSlotIT {
    private static final String SHOP = "named";
    private static final String SLOT = "SELECT failover FROM pg_replication_slots WHERE slot_name = '1_named'";

    private final Postgres postgres = PostgresServer.shared(18).client();
    private final Api api = Installation.shared().api();

    @Test
    void anUnreadSlotOfThatNameIsTakenOverAndAnotherStoresIsLeftAlone() throws SQLException {
        postgres.recreate(SHOP);
        WriteLoad.createTables(postgres, SHOP);
        postgres.execute("SELECT pg_create_logical_replication_slot('1_named', 'pgoutput')");
        Map<String, String> settings = postgres.storeSettings(SHOP);
        settings.put("slot", "1_named");
        try (StoreClient store = api.store("named").create(settings)) {
            store.awaitMarker(postgres, SHOP);
            store.stop();
            try (StoreClient second = api.store("second").put(settings)) {
                assertThat(second.awaitState("FAILED")).contains("another program has used it");
            }
            turnFailoverOff();
            store.start();
            store.assertReplayEqualsSelect(postgres, SHOP);
            assertThat(postgres.value(SLOT)).isEqualTo("t");
            store.send("PATCH", "", Map.of("slot", "other")).ok();
            assertThat(store.awaitState("FAILED")).contains("1_named", "cannot be renamed");
        }
        assertThat(postgres.query(SLOT)).isEmpty();
    }

    /** Makes the slot as an earlier release created it. */
    private void turnFailoverOff() throws SQLException {
        String url = "jdbc:postgresql://127.0.0.1:" + postgres.port()
                + "/app?user=postgres&replication=database&preferQueryMode=simple&assumeMinServerVersion=10";
        try (Connection connection = new Driver().connect(url, new Properties());
                Statement statement = connection.createStatement()) {
            Await.until(
                    "the idle slot", () -> !statement.execute("ALTER_REPLICATION_SLOT \"1_named\" (FAILOVER false)"));
        }
        assertThat(postgres.value(SLOT)).isEqualTo("f");
    }
}
