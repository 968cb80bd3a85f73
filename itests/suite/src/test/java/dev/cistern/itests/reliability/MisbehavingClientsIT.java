package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.reliability.MisbehavingClients.Behaviour;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Checks that slow, stalled and disconnecting clients delay neither capture nor other clients, and leak no resources.
 */
class MisbehavingClientsIT {
    private static final int MAX_STREAMS = 256;
    private static final String LOG = "data/log/karaf.log";
    private static final int MB = 1 << 20;

    /** The count of open files varies: the test opens connections, and Karaf opens a bundle's jar when first needed. */
    private static final int SPARE_FILES = 8;

    private static final int IDLE_THREADS = 16;

    private final Installation cistern = Installation.shared();
    private final ProcessStats stats = new ProcessStats(cistern);
    private final BulkTable table = new BulkTable(PostgresServer.shared(18).client(), "unruly");
    private final StoreClient store = cistern.api().store("unruly");
    private final MisbehavingClients clients = new MisbehavingClients(store);
    private long initialOpenFiles;
    private long initialRequestThreads;

    @BeforeEach
    void createStore() {
        store.create(table.create(0).storeSettings());
        initialOpenFiles = stats.openFiles();
        initialRequestThreads = stats.requestThreads();
    }

    @AfterEach
    void purge() {
        clients.close();
        store.close();
    }

    @Test
    @Tag("slow")
    void clientsThatDisconnectReleaseTheirThreadsFilesAndStreams() {
        fillBeyondSocketBuffers();
        clients.addOfEach(10);
        assertThat(stats.requestThreads()).isGreaterThanOrEqualTo(40);
        assertThat(stats.openFiles()).isGreaterThan(initialOpenFiles + 40);

        table.source().execute(table.insert(1000, 1, 64));
        table.assertArrives(store, IntStream.range(0, 1001), 2);

        clients.disconnectAll();
        awaitNothingLeft();
        clients.add(Behaviour.FOLLOWS, MAX_STREAMS);
        assertThat(store.get("/records?limit=1").status()).isEqualTo(429);
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");

        // The log is idle, so the server can detect the disconnections only by writing heartbeats.
        clients.disconnectAll();
        awaitNothingLeft();
        assertThat(store.get("/records?limit=1").status()).isEqualTo(200);
    }

    @Test
    @Tag("slow")
    void consumersThatStallInsideLargeRecordsHoldUpNeitherCaptureNorOthers() {
        table.source().execute(table.insert(0, 1, LimitsIT.LARGEST_VALUE_BYTES), table.insert(1, 1, 8 * MB));
        store.awaitStatus("both rows", status -> status.get("nextOffset").asLong() == 6);
        double heap = stats.liveHeapMegabytes();

        clients.add(Behaviour.STALLS, 20, "0").add(Behaviour.TRICKLES, 20, "3");
        table.source().execute(table.insert(2, 1, LimitsIT.LARGEST_VALUE_BYTES));

        table.assertArrives(store, IntStream.range(0, 3), 3);
        assertThat(stats.requestThreads()).isGreaterThanOrEqualTo(40);
        assertThat(stats.liveHeapMegabytes()).isLessThan(heap + 40);
        clients.disconnectAll();
        awaitNothingLeft();
    }

    @Tag("slow")
    @Test
    void almostAllStreamsMayStallOnRowsOfAnySize() {
        int logged = cistern.read(LOG).length();
        int rows = 0;
        for (int bytes : new int[] {1 << 10, 90 << 10, 150 << 10, MB, LimitsIT.LARGEST_VALUE_BYTES}) {
            long from = store.nextOffset();
            int count = Math.max(1, Math.min(BulkTable.MAX_ROWS, 8 * MB / bytes));
            clients.add(Behaviour.STALLS, MAX_STREAMS - 6, String.valueOf(from));
            table.source().execute(table.insert(rows, count, bytes));
            rows += count;
            store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() > from);
            int transactions = (int) (store.nextOffset() - rows) / 2;

            table.assertArrives(store, IntStream.range(0, rows), transactions);
            System.out.printf(
                    "250 streams stalled on rows of %d KB: %.0f MB of live heap%n",
                    bytes >> 10, stats.liveHeapMegabytes());
            assertThat(cistern.read(LOG).substring(logged)).doesNotContain("OutOfMemoryError", "does not fit the heap");
            clients.disconnectAll();
            awaitNothingLeft();
        }
    }

    @Tag("slow")
    @Test
    void idleClientsAreDisconnected() {
        fillBeyondSocketBuffers();
        clients.add(Behaviour.STALLS, 100).add(Behaviour.SENDS_HALF_A_BODY, 20).add(Behaviour.SENDS_HALF_A_HEADER, 100);
        long startNanos = System.nanoTime();
        assertThat(stats.requestThreads()).isGreaterThanOrEqualTo(120);

        awaitRequestsEnded();
        System.out.printf("Silent clients were cut off after %.0f s%n", (System.nanoTime() - startNanos) / 1e9);
        // Jetty half-closes an idle connection first, and closes it fully after a second timeout.
        awaitNothingLeft();
        Await.value("the spare threads to end", stats::serverThreads, left -> left <= IDLE_THREADS);
        System.out.printf("Their files and threads were back after %.0f s%n", (System.nanoTime() - startNanos) / 1e9);
        assertThat(store.get("/consumers/unruly").status()).isEqualTo(404);
    }

    private void fillBeyondSocketBuffers() {
        table.source().execute(table.insert(0, 1000, 8192));
        store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() > 0);
    }

    private void awaitNothingLeft() {
        Await.value("the files to be closed", stats::openFiles, open -> open <= initialOpenFiles + SPARE_FILES);
        awaitRequestsEnded();
    }

    private void awaitRequestsEnded() {
        Await.value("the requests to end", stats::requestThreads, left -> {
            // Each poll starts a jcmd process, so poll slowly.
            Await.pause(Duration.ofMillis(left > initialRequestThreads ? 250 : 0));
            return left <= initialRequestThreads;
        });
    }
}
