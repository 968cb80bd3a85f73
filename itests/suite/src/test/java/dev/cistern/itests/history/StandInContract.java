package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.contract.ReaderContract;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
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

/** The readers' contract on a stand-in, whose model also says record by record what a random history must give. */
public abstract class StandInContract extends ReaderContract {
    private final List<StandIn> standIns = new ArrayList<>();

    /** The seed picks how it lays out its log. */
    protected abstract StandIn standIn(long seed);

    /** As in the reader's feature. */
    protected abstract String reader();

    /** Whether a store that lags can follow columns that are dropped. */
    protected boolean followsDrops() {
        return true;
    }

    @Override
    protected StandIn source() {
        return kept(standIn(1));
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
    void aRandomHistoryWithLostConnectionsAndRestartsGivesWhatWasCommitted() throws SQLException {
        play(1);
    }

    @Test
    @Tag("slow")
    void manyRandomHistoriesGiveWhatWasCommitted() throws SQLException {
        for (long seed = 2; seed < 23; seed++) {
            play(seed);
        }
    }

    @Test
    void theListOfReadersSaysThatItHasMetNoLiveServer() {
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

    private void play(long seed) throws SQLException {
        StandIn source = kept(standIn(seed));
        Map<String, String> settings = source.storeSettings(RandomHistory.NAMESPACE);
        settings.put("exclude", "mix.ignored");
        Random random = new Random(seed);
        try (StoreClient store = Installation.shared().api().store("history")) {
            int earlier;
            try (RandomHistory history = new RandomHistory(source, seed, followsDrops())) {
                // Transactions are open when the store is made.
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
            store.assertHasNoSnapshots(settings);
            new ModelVerifier(source.model(), earlier, table -> !table.name().equals("ignored"))
                    .assertMetBy(store.records());
        }
    }

    private StandIn kept(StandIn standIn) {
        standIns.add(standIn);
        return standIn;
    }
}
