package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.contract.ReaderContract;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Extends the reader contract for sources that are stand-ins. Their model knows exactly what was committed, so the
 * result of a random history can be checked record by record.
 */
public abstract class StandInContract extends ReaderContract {
    private final List<StandIn> standIns = new ArrayList<>();

    /** Creates a stand-in. The seed chooses among the log layouts that the vendor allows. */
    protected abstract StandIn standIn(long seed);

    /** Returns the reader's name, as in the feature {@code cistern-reader-NAME}. */
    protected abstract String reader();

    /** Returns the column changes that a lagging store of this reader can follow. */
    protected RandomHistory.ColumnChanges supportedColumnChanges() {
        return RandomHistory.ColumnChanges.ADD_AND_DROP;
    }

    @Override
    protected StandIn source() {
        return closeLater(standIn(1));
    }

    @Override
    protected void prepare(Installation cistern) {
        cistern.withReader(reader());
    }

    @AfterEach
    void closeStandIns() throws IOException, SQLException {
        for (StandIn standIn : standIns) {
            standIn.close();
        }
    }

    @Test
    void aRandomHistoryWithLostConnectionsAndRestartsYieldsWhatWasCommitted() throws SQLException {
        play(1);
    }

    @Test
    @Tag("slow")
    void manyRandomHistoriesYieldWhatWasCommitted() throws SQLException {
        for (long seed = 2; seed < 23; seed++) {
            play(seed);
        }
    }

    @Test
    void aSnapshotUnderCommitsThatAreLoggedBeforeTheyAreVisibleEqualsSelect() {
        snapshotUnderLoad(1);
    }

    @Test
    @Tag("slow")
    void snapshotsWithMoreSeedsEqualSelect() {
        for (long seed = 2; seed < 8; seed++) {
            snapshotUnderLoad(seed);
        }
    }

    @Test
    void aCopyLoadsExistingRowsOfEveryTypeAndAComparisonRepairsIt() throws SQLException {
        StandIn source = closeLater(standIn(1));
        try (RandomHistory history = new RandomHistory(source, 3, supportedColumnChanges())) {
            history.play(400);
        }
        Postgres target = PostgresServer.shared(18).client();
        String copy = "copy_of_" + reader();
        target.recreate(copy);
        Map<String, String> settings = source.storeSettings(RandomHistory.NAMESPACE);
        settings.put("start", "snapshot");
        Map<String, String> sinkSettings = CopyTarget.settings(target, copy, target.port());
        sinkSettings.put("store", copy);
        Installation cistern = Installation.shared().withSink("jdbc");
        try (StoreClient store = cistern.api().store(copy).create(settings);
                SinkClient sink = cistern.api().sink(copy)) {
            store.assertReplayAfterSnapshotEqualsSelect(source, RandomHistory.NAMESPACE);
            store.assertKeptRowsEqualSelect(source, RandomHistory.NAMESPACE, List.of("items", "notes"));
            sink.send("PUT", "", sinkSettings).ok();
            sink.awaitDelivery(store);
            Await.until("the copy's rows", () -> sink.status().path("repairing").isEmpty());
            target.execute("DELETE FROM " + copy + ".items WHERE id = (SELECT MIN(id) FROM " + copy + ".items)");

            assertThat(sink.compare(Map.of("repair", true)).toString())
                    .contains("\"state\":\"DONE\"", "\"missing\":1", "\"different\":0", "\"extra\":0");
            sink.awaitDelivery(store);
            assertThat(target.query("SELECT id FROM " + copy + ".items"))
                    .hasSameSizeAs(source.select(RandomHistory.NAMESPACE, "items"));
        }
    }

    @Test
    void theListOfReadersSaysThatThisReaderIsUntestedOnALiveServer() {
        assertThat(Installation.shared()
                        .api()
                        .send("GET", "/api/v1/readers", null)
                        .json()
                        .findParents("installed"))
                .filteredOn(reader -> reader.get("name").asText().equals(reader()))
                .singleElement()
                .asString()
                .contains("not run against a live server");
    }

    /** Each read must equal the row at its offset, which the replay checks, and the snapshot resumes after a stop. */
    private void snapshotUnderLoad(long seed) {
        StandIn source = closeLater(standIn(seed));
        Map<String, String> settings = source.storeSettings(LateCommits.NAMESPACE);
        settings.putAll(Map.of(
                "start",
                "snapshot",
                "snapshot.rate",
                "150",
                "snapshot.chunk",
                String.valueOf(20 + new Random(seed).nextInt(30))));
        try (StoreClient store = Installation.shared().api().store("older")) {
            try (LateCommits load = new LateCommits(source, seed)) {
                store.create(settings)
                        .awaitStatus(
                                "some rows",
                                status -> status.at("/snapshot/rows").asInt() > LateCommits.ROWS / 3);
                store.stop();
                store.start();
                store.awaitSnapshot("DONE");
                assertThat(load.commits()).isGreaterThan(10);
            }
            store.assertReplayAfterSnapshotEqualsSelect(source, LateCommits.NAMESPACE);
            assertThat(store.records("snapshot-begin"))
                    .filteredOn(begin -> begin.get("table").asText().equals("stock"))
                    .hasSize(1);
        }
    }

    private void play(long seed) throws SQLException {
        StandIn source = closeLater(standIn(seed));
        Map<String, String> settings = source.storeSettings(RandomHistory.NAMESPACE);
        settings.put("exclude", "mix.ignored");
        Random random = new Random(seed);
        try (StoreClient store = Installation.shared().api().store("history")) {
            int earlier;
            try (RandomHistory history = new RandomHistory(source, seed, supportedColumnChanges())) {
                // This leaves transactions open while the store is created.
                history.play(100);
                earlier = source.model().commits().size();
                store.create(settings);
                for (int round = 0; round < 8; round++) {
                    history.play(random.nextInt(400));
                    Await.pause(Duration.ofMillis(random.nextInt(200)));
                    if (round % 4 == 3) {
                        source.disconnect();
                    } else {
                        store.stop();
                        history.play(random.nextInt(300));
                        store.start();
                    }
                }
            }
            store.caughtUp(source, RandomHistory.NAMESPACE);

            new ModelVerifier(source.model(), earlier, table -> !table.name().equals("ignored"))
                    .assertMatches(store.records());
        }
    }

    private StandIn closeLater(StandIn standIn) {
        standIns.add(standIn);
        return standIn;
    }
}
