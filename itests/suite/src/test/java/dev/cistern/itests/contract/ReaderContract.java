package dev.cistern.itests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.FaultCheck;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The behaviour that every reader must have, tested in the built archive against a real server or its stand-in. To test
 * a reader, extend this class and implement {@link #source}.
 */
public abstract class ReaderContract {
    private static final String SHOP = "shop";

    private final StoreClient store = Installation.shared().api().store(SHOP);
    private Database source;
    private Map<String, String> settings;

    protected abstract Database source();

    /** Override this to install a reader that the archive does not start by default. */
    protected void prepare(Installation cistern) {}

    /** The fields of a commit record that no two transactions share. */
    protected List<String> uniqueCommitFields() {
        return List.of("tx", "position");
    }

    @BeforeEach
    void emptyTables() {
        source = source();
        prepare(Installation.shared());
        source.recreate(SHOP);
        source.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2), card VARCHAR(20))",
                "CREATE TABLE shop.audit (id INT PRIMARY KEY)");
        WriteLoad.createTables(source, SHOP);
        settings = source.storeSettings(SHOP);
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void transactionsAfterTheStartArriveWholeAndInCommitOrder() throws SQLException {
        source.execute("INSERT INTO shop.audit VALUES (1)");
        store.create(settings);
        Instant before = Instant.now().minusSeconds(1);
        try (Connection early = source.connect();
                Statement statement = early.createStatement()) {
            early.setAutoCommit(false);
            statement.execute("INSERT INTO shop.orders VALUES (1, 9.9, NULL)");
            source.execute("INSERT INTO shop.orders VALUES (2, 5, NULL)");
            statement.execute("UPDATE shop.orders SET total = 12 WHERE id = 1");
            early.commit();
        }
        assertThat(summaries(7))
                .containsExactly(
                        "begin", "insert 2 5.00", "commit", "begin", "insert 1 9.90", "update 1 12.00", "commit");
        assertThat(store.records())
                .allSatisfy(record ->
                        assertThat(Instant.parse(record.get("time").asText())).isBetween(before, Instant.now()));
        for (String field : uniqueCommitFields()) {
            assertThat(store.records("commit"))
                    .extracting(record -> record.get(field).asText())
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void rolledBackAndFilteredWorkNeverArrives() {
        settings.putAll(Map.of("exclude", "shop.audit", "exclude.columns", "shop.orders.card"));
        store.create(settings);
        source.execute(
                "BEGIN",
                "INSERT INTO shop.orders VALUES (1, 1, NULL)",
                "ROLLBACK",
                "INSERT INTO shop.audit VALUES (1)");
        source.execute(
                "BEGIN",
                "INSERT INTO shop.orders VALUES (2, 2, '4111')",
                "SAVEPOINT s",
                "DELETE FROM shop.orders",
                "ROLLBACK TO SAVEPOINT s",
                "COMMIT");
        assertThat(summaries(3)).containsExactly("begin", "insert 2 2.00", "commit");
        assertThat(store.get("/records").body()).doesNotContain("card", "4111");
    }

    @Test
    void keyChangesDeletesAndTruncatesMadeWhileStoppedArrive() {
        store.create(settings).stop();
        source.execute(
                "INSERT INTO shop.orders VALUES (1, 1, NULL)",
                "UPDATE shop.orders SET id = 2",
                "DELETE FROM shop.orders",
                "TRUNCATE TABLE shop.orders");
        store.start();
        assertThat(summaries(12))
                .filteredOn(summary -> !summary.matches("begin|commit"))
                .containsExactly("insert 1 1.00", "update 2 1.00", "delete 2", "truncate");
        assertThat(store.records("update").get(0).get("oldKey")).hasToString("{\"id\":1}");
    }

    @Test
    void aKeptTableIsCompleteFromItsTruncationOn() {
        settings.put("keep", "shop.orders");
        store.create(settings);
        source.execute(
                "TRUNCATE TABLE shop.orders",
                "INSERT INTO shop.orders VALUES (1, 1, NULL)",
                "INSERT INTO shop.orders VALUES (2, 2, 'x')",
                "UPDATE shop.orders SET id = 3 WHERE id = 1",
                "DELETE FROM shop.orders WHERE id = 2");

        store.assertKeptRowsEqualSelect(source, SHOP, List.of("orders"));
    }

    @Test
    void eachRowHasTheColumnsThatItsTableHadWhenItWasWritten() {
        store.create(settings).stop();
        source.execute(
                "INSERT INTO shop.audit VALUES (1)",
                "ALTER TABLE shop.audit ADD note VARCHAR(9)",
                "INSERT INTO shop.audit VALUES (2, 'new')");
        store.start();
        store.catchUp(source, SHOP, new Replica());
        assertThat(store.records("insert"))
                .extracting(record -> record.get("after").toString())
                .startsWith("{\"id\":1}", "{\"id\":2,\"note\":\"new\"}");
    }

    @Test
    void connectionsCutAtAnyByteLoseAndRepeatNothing() throws IOException {
        Random random = new Random(3);
        try (Proxy proxy = new Proxy(source.port())) {
            FaultCheck.run(
                    store.create(proxy.reroute(settings)),
                    source,
                    SHOP,
                    3,
                    3,
                    () -> proxy.cutAfter(random.nextInt(50_000)));
            store.close();
        }
    }

    /** Tagged slow, because the quick suite's TortureIT already kills Cistern under load on MySQL and PostgreSQL. */
    @Test
    @Tag("slow")
    void killsUnderLoadLoseAndRepeatNothing() {
        killUnderLoad(5, 2);
    }

    @Test
    void aWrongPasswordFailsUntilItIsCorrected() {
        String password = settings.put("password", "not-the-one");
        assertThat(store.put(settings).awaitState("FAILED"))
                .contains("refused the login", "password")
                .doesNotContain("not-the-one");
        store.send("PATCH", "", Map.of("password", password)).ok();
        store.awaitRunning();
    }

    @Test
    void anUnreachableServerIsRetried() {
        int unused = Workspace.freePort();
        settings.computeIfPresent("url", (key, url) -> url.replace(":" + source.port(), ":" + unused));
        assertThat(store.put(settings).awaitState("RETRYING"))
                .contains("Cannot reach", "127.0.0.1:" + unused, "Check the host and port");
    }

    private void killUnderLoad(int rounds, long seed) {
        // With small segments, kills also hit segment rolls and rewrites.
        settings.put("segment.size", "1MB");
        String folder = "cistern-killed-" + getClass().getSimpleName() + "-" + seed;
        try (Installation cistern = new Installation(folder, Map.of("JAVA_MAX_MEM", "256M")).start();
                StoreClient killed = cistern.api().store("killed")) {
            prepare(cistern);
            killed.create(settings);
            FaultCheck.run(killed, source, SHOP, rounds, seed, () -> {
                cistern.kill();
                cistern.start();
            });
        }
    }

    private List<String> summaries(int count) {
        store.awaitStatus(count + " records", status -> status.get("nextOffset").asLong() >= count);
        return store.records().stream().map(Api::summary).toList();
    }
}
