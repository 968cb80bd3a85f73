package dev.cistern.itests.container;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.ops4j.pax.exam.CoreOptions.systemProperty;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.WriteLoad;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.OptionUtils;
import org.ops4j.pax.exam.junit.PaxExam;
import org.ops4j.pax.exam.spi.reactors.ExamReactorStrategy;
import org.ops4j.pax.exam.spi.reactors.PerClass;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** Runs inside the built archive with Pax Exam, and calls its OSGi services directly, against a real MySQL server. */
@RunWith(PaxExam.class)
@ExamReactorStrategy(PerClass.class)
public class ContainerIT {
    private static final String PORT = "cistern.test.mysql.port";
    private static final String STORE = "exam";
    private static final String DATABASE = "exam";

    @Inject
    private Administration admin;

    @Inject
    private BundleContext context;

    private MySql mysql;

    @Configuration
    public Option[] configuration() {
        return OptionUtils.combine(
                ExamOptions.archive(),
                systemProperty(PORT)
                        .value(String.valueOf(MySqlServer.withGtids().client().port())));
    }

    @Before
    public void createStore() {
        mysql = new MySql(Integer.getInteger(PORT));
        mysql.recreate(DATABASE);
        mysql.execute(
                "CREATE TABLE exam.orders (id INT PRIMARY KEY, total DECIMAL(8,2), card VARCHAR(20))",
                "CREATE TABLE exam.audit (id INT PRIMARY KEY)",
                "CREATE TABLE exam.marker (id VARCHAR(36) PRIMARY KEY)");
        admin.create(STORE, mysql.storeSettings(DATABASE));
        awaitState(StoreState.RUNNING);
    }

    @After
    public void purgeStore() {
        admin.delete(STORE, true);
    }

    @Test
    public void committedChangesArriveInCommitOrder() throws SQLException {
        try (Connection early = mysql.connect();
                Statement statement = early.createStatement()) {
            early.setAutoCommit(false);
            statement.execute("INSERT INTO exam.orders VALUES (1, 9.90, NULL)");
            mysql.execute("INSERT INTO exam.orders VALUES (2, 5, NULL)");
            statement.execute("UPDATE exam.orders SET total = 12 WHERE id = 1");
            early.commit();
        }
        mysql.execute("DELETE FROM exam.orders WHERE id = 2");

        assertEquals(
                List.of(
                        "begin",
                        "insert 2 5.00",
                        "commit",
                        "begin",
                        "insert 1 9.90",
                        "update 1 12.00",
                        "commit",
                        "begin",
                        "delete 2",
                        "commit"),
                summaries(awaitRecords(10)));
    }

    @Test
    public void rolledBackAndFilteredChangesNeverArrive() {
        admin.update(STORE, Map.of("exclude", "exam.AUDIT", "exclude.columns", "*.*.card"), null);
        awaitState(StoreState.RUNNING);
        mysql.execute("BEGIN", "INSERT INTO exam.orders VALUES (1, 1, NULL)", "ROLLBACK");
        mysql.execute("INSERT INTO exam.audit VALUES (1)");
        mysql.execute(
                "BEGIN",
                "INSERT INTO exam.audit VALUES (2)",
                "INSERT INTO exam.orders VALUES (2, 2, '4111')",
                "SAVEPOINT s",
                "INSERT INTO exam.orders VALUES (3, 3, NULL)",
                "ROLLBACK TO s",
                "COMMIT");

        List<JsonNode> records = awaitRecords(3);
        assertEquals(List.of("begin", "insert 2 2.00", "commit"), summaries(records));
        assertFalse(records.get(1).get("after").has("card"));
    }

    @Test
    public void aConsumerResumesAtItsOffsetAfterTheStorageBundleRestarts() throws BundleException {
        mysql.execute("INSERT INTO exam.orders VALUES (1, 1, NULL)", "INSERT INTO exam.orders VALUES (2, 2, NULL)");
        awaitRecords(6);
        admin.putConsumerOffset(STORE, "billing", 3, admin.status(STORE).logId());

        stopAndStart("storage.mvstore", "cistern-storage-mvstore", () -> {});

        assertEquals(List.of("begin", "insert 2 2.00", "commit"), summaries(read(null, "billing")));
        assertEquals("reading does not move it", 3, admin.consumerOffset(STORE, "billing"));
    }

    @Test
    public void stoppingAndStartingTheReaderLosesAndRepeatsNothing() throws BundleException {
        try (WriteLoad load = new WriteLoad(mysql, DATABASE, 1)) {
            for (int round = 0; round < 4; round++) {
                load.awaitCommits(100);
                stopAndStart("reader.mysql", "cistern-reader-mysql", () -> {
                    load.awaitCommits(50);
                    assertEquals(
                            "the log stays readable",
                            admin.status(STORE).nextOffset().intValue(),
                            read("earliest", null).size());
                });
            }
        }
        assertReplayEqualsSelect();
    }

    @Test
    public void theFilterTransactionAndStorageBundlesCanRestartUnderLoad() throws BundleException {
        try (WriteLoad load = new WriteLoad(mysql, DATABASE, 2)) {
            for (String bundle : List.of("filter", "transactions", "storage.mvstore")) {
                load.awaitCommits(100);
                stopAndStart(bundle, "cistern-" + bundle.replace('.', '-'), () -> load.awaitCommits(50));
            }
        }
        assertReplayEqualsSelect();
    }

    private void stopAndStart(String name, String feature, Runnable whileStopped) throws BundleException {
        Bundle bundle = Stream.of(context.getBundles())
                .filter(candidate -> ("dev.cistern." + name).equals(candidate.getSymbolicName()))
                .findAny()
                .orElseThrow();
        bundle.stop();
        try {
            StoreStatus status = admin.status(STORE);
            assertEquals(StoreState.WAITING, status.state());
            assertTrue(status.error(), status.error().contains("feature:install " + feature));
            assertEquals(
                    List.of(),
                    Thread.getAllStackTraces().keySet().stream()
                            .map(Thread::getName)
                            .filter(thread -> thread.matches("cistern-(capture|commit).*"))
                            .toList());
            whileStopped.run();
        } finally {
            bundle.start();
        }
        awaitState(StoreState.RUNNING);
    }

    private void assertReplayEqualsSelect() {
        new ContainerStore(admin, STORE).assertReplayEqualsSelect(mysql, DATABASE);
    }

    private void awaitState(StoreState state) {
        new ContainerStore(admin, STORE).awaitState(state);
    }

    private List<JsonNode> awaitRecords(int count) {
        return Await.value(count + " records", () -> read("earliest", null), records -> records.size() >= count);
    }

    private List<JsonNode> read(String from, String consumer) {
        return new ContainerStore(admin, STORE).read(from, consumer);
    }

    private static List<String> summaries(List<JsonNode> records) {
        return records.stream().map(Api::summary).toList();
    }
}
