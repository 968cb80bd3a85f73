package dev.cistern.itests.snapshots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.DelayingProxy;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes snapshots while rows are inserted, updated, rekeyed and deleted. Each read must equal the row at its position
 * in the log, and no row may be missed.
 */
@ParameterizedClass(name = "{0}")
@MethodSource(SourceKind.EACH)
class UnderLoadIT extends SnapshotFixture {
    private static final int ROWS = 2000;

    UnderLoadIT(SourceKind sourceKind) {
        super(sourceKind);
    }

    @Test
    void aSnapshotThatIsStoppedAndStartedEqualsSelect() {
        snapshotUnderLoad(store, 1, writers -> {
            store.stop();
            store.start();
        });
    }

    @Test
    @Tag("slow")
    void snapshotsWithMoreSeedsEqualSelect() {
        for (long seed : seeds(isDefaultVersion() ? 5 : 1)) {
            snapshotUnderLoad(store, seed, writers -> {});
            purge();
            emptyNamespace();
        }
    }

    @Test
    @Tag("slow")
    void aSnapshotThatIsKilledEqualsSelect() {
        assumeTrue(isDefaultVersion(), "recovery from a kill does not depend on the server's version");
        try (Installation cistern = new Installation("cistern-snapshots", Map.of("JAVA_MAX_MEM", "256M")).start();
                StoreClient own = cistern.api().store(NAMESPACE)) {
            snapshotUnderLoad(own, seeds(1)[0], writers -> {
                writers.slowDown();
                cistern.kill();
                cistern.start();
            });
        }
    }

    /** Each read of this table of 45 MB is stored as several chunks, between which capture appends changes. */
    @Test
    @Tag("slow")
    void aSnapshotOfADistantSourceEqualsSelect() {
        assumeTrue(isDefaultVersion(), "the size of reads does not depend on the server's version");
        try (DelayingProxy delay = new DelayingProxy(source.port());
                ConcurrentWriters writers = new ConcurrentWriters(sourceKind, NAMESPACE, 60_000, seeds(1)[0])) {
            writers.slowDown();
            store.create(delay.reroute(settings));
            awaitRows(25_000);
            store.stop();
            store.start();
            store.awaitSnapshot("DONE");
            store.put(settings);
        }
        assertReplayEqualsSelect();
        assertThat(store.records("snapshot-begin")).hasSize(2);
    }

    private boolean isDefaultVersion() {
        return sourceKind.name().startsWith(MySqlServer.DEFAULT_VERSION)
                || sourceKind.name().equals("postgres-18");
    }

    /** Derives the seeds from the server's name, so that each server is tested with different seeds. */
    private long[] seeds(int count) {
        return new Random(sourceKind.name().hashCode()).longs(count).toArray();
    }

    private void snapshotUnderLoad(StoreClient testedStore, long seed, Consumer<ConcurrentWriters> interruption) {
        Random random = new Random(seed);
        settings.put("snapshot.chunk", String.valueOf(60 + random.nextInt(200)));
        settings.put("snapshot.rate", "2000");
        try (ConcurrentWriters writers = new ConcurrentWriters(sourceKind, NAMESPACE, ROWS, seed)) {
            testedStore.create(settings);
            long before = writers.commits();
            for (int rows : List.of(1 + random.nextInt(ROWS / 4), ROWS / 3 + random.nextInt(ROWS / 4))) {
                testedStore.awaitStatus(
                        "the snapshot", status -> status.at("/snapshot/rows").asInt() >= rows);
                interruption.accept(writers);
            }
            testedStore.awaitSnapshot("DONE");
            assertThat(writers.commits() - before)
                    .as("commits during the snapshot")
                    .isGreaterThan(20);
        }
        testedStore.assertReplayAfterSnapshotEqualsSelect(source, NAMESPACE);
        assertThat(testedStore.records("snapshot-begin"))
                .as("each snapshot resumes and never restarts")
                .hasSize(2);
    }
}
