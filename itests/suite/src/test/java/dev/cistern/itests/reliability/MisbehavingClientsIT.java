package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.reliability.MisbehavingClients.Habit;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Slow, stalled and vanishing clients hold up nobody, and leave nothing behind. */
class MisbehavingClientsIT {
    private static final int STREAMS = 256;
    private static final String LOG = "data/log/karaf.log";
    private static final int MB = 1 << 20;

    /** The test's own connections come and go, and Karaf opens a bundle's file when it first needs a class. */
    private static final int SPARE_FILES = 8;

    private static final int RESTING_THREADS = 16;

    private final Installation cistern = Installation.shared();
    private final ProcessStats vitals = new ProcessStats(cistern);
    private final BulkTable table = new BulkTable(PostgresServer.shared(18).client(), "unruly");
    private final StoreClient store = cistern.api().store("unruly");
    private final MisbehavingClients clients = new MisbehavingClients(store);
    private long files;
    private long requests;

    @BeforeEach
    void createStore() {
        store.create(table.create(0).storeSettings());
        files = vitals.openFiles();
        requests = vitals.requestThreads();
    }

    @AfterEach
    void purge() {
        clients.close();
        store.close();
    }

    @Test
    @Tag("slow")
    void clientsThatVanishGiveBackTheirThreadsFilesAndStreams() {
        fillBeyondSocketBuffers();
        clients.addOfEach(10);
        assertThat(vitals.requestThreads()).isGreaterThanOrEqualTo(40);
        assertThat(vitals.openFiles()).isGreaterThan(files + 40);

        table.source().execute(table.insert(1000, 1, 64));
        table.assertArrives(store, IntStream.range(0, 1001), 2);

        clients.vanish();
        awaitNothingLeft();
        clients.add(Habit.FOLLOWS, STREAMS);
        assertThat(store.get("/records?limit=1").status()).isEqualTo(429);
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");

        // The log is idle, so only heartbeats can show that they have gone.
        clients.vanish();
        awaitNothingLeft();
        assertThat(store.get("/records?limit=1").status()).isEqualTo(200);
    }

    @Test
    @Tag("slow")
    void consumersThatStallInsideLargeRecordsHoldUpNeitherCaptureNorOthers() {
        table.source().execute(table.insert(0, 1, LimitsIT.LARGEST_VALUE), table.insert(1, 1, 8 * MB));
        store.awaitStatus("both rows", status -> status.get("nextOffset").asLong() == 6);
        double heap = vitals.liveHeapMegabytes();

        clients.add(Habit.STALLS, 20, "0").add(Habit.TRICKLES, 20, "3");
        table.source().execute(table.insert(2, 1, LimitsIT.LARGEST_VALUE));

        table.assertArrives(store, IntStream.range(0, 3), 3);
        assertThat(vitals.requestThreads()).isGreaterThanOrEqualTo(40);
        assertThat(vitals.liveHeapMegabytes()).isLessThan(heap + 40);
        clients.vanish();
        awaitNothingLeft();
    }

    @Tag("slow")
    @Test
    void almostAllStreamsMayStallOnRowsOfAnySize() {
        int logged = cistern.read(LOG).length();
        int rows = 0;
        for (int bytes : new int[] {1 << 10, 90 << 10, 150 << 10, MB, LimitsIT.LARGEST_VALUE}) {
            long from = store.nextOffset();
            int count = Math.max(1, Math.min(BulkTable.MAX_ROWS, 8 * MB / bytes));
            clients.add(Habit.STALLS, STREAMS - 6, String.valueOf(from));
            table.source().execute(table.insert(rows, count, bytes));
            rows += count;
            store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() > from);
            int transactions = (int) (store.nextOffset() - rows) / 2;

            table.assertArrives(store, IntStream.range(0, rows), transactions);
            System.out.printf(
                    "250 streams stalled on rows of %d KB: %.0f MB of live heap%n",
                    bytes >> 10, vitals.liveHeapMegabytes());
            assertThat(cistern.read(LOG).substring(logged)).doesNotContain("OutOfMemoryError", "does not fit the heap");
            clients.vanish();
            awaitNothingLeft();
        }
    }

    @Tag("slow")
    @Test
    void clientsThatStayButFallSilentAreCutOff() {
        fillBeyondSocketBuffers();
        clients.add(Habit.STALLS, 100).add(Habit.SENDS_HALF_A_BODY, 20).add(Habit.SENDS_HALF_A_HEADER, 100);
        long began = System.nanoTime();
        assertThat(vitals.requestThreads()).isGreaterThanOrEqualTo(120);

        awaitRequestsEnded();
        System.out.printf("Silent clients were cut off after %.0f s%n", (System.nanoTime() - began) / 1e9);
        // Jetty closes its half of a connection first, and the rest after a second timeout.
        awaitNothingLeft();
        Await.value("the spare threads to end", vitals::serverThreads, left -> left <= RESTING_THREADS);
        System.out.printf("Their files and threads were back after %.0f s%n", (System.nanoTime() - began) / 1e9);
        assertThat(store.get("/consumers/unruly").status()).isEqualTo(404);
    }

    private void fillBeyondSocketBuffers() {
        table.source().execute(table.insert(0, 1000, 8192));
        store.awaitStatus("the rows", status -> status.get("nextOffset").asLong() > 0);
    }

    private void awaitNothingLeft() {
        Await.value("the files to be closed", vitals::openFiles, open -> open <= files + SPARE_FILES);
        awaitRequestsEnded();
    }

    private void awaitRequestsEnded() {
        Await.value("the requests to end", vitals::requestThreads, left -> {
            // Each look starts a process.
            Await.pause(Duration.ofMillis(left > requests ? 250 : 0));
            return left <= requests;
        });
    }
}
