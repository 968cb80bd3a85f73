package dev.cistern.itests.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** While rows are inserted, updated, moved and deleted, each read is the row at its place in the log, and none is missed. */
@ParameterizedClass(name = "{0}")
@MethodSource(SourceKind.EACH)
class UnderLoadIT extends SnapshotFixture {
    private static final int ROWS = 2000;

    UnderLoadIT(SourceKind flavour) {
        super(flavour);
    }

    @Test
    void aCopyThatIsStoppedAndStartedEqualsSelect() {
        copyUnderLoad(store, 1, () -> {
            store.stop();
            store.start();
        });
    }

    @Test
    @Tag("slow")
    void moreSeeds() {
        for (long seed : seeds(5)) {
            copyUnderLoad(store, seed, () -> {});
            purge();
            emptyNamespace();
        }
    }

    @Test
    @Tag("slow")
    void aCopyThatIsKilledEqualsSelect() {
        try (Installation cistern = new Installation("cistern-snapshots", Map.of("JAVA_MAX_MEM", "256M")).start();
                StoreClient own = cistern.api().store(OLD)) {
            copyUnderLoad(own, seeds(1)[0], () -> {
                cistern.kill();
                cistern.start();
            });
        }
    }

    /** Each server gets its own. */
    private long[] seeds(int count) {
        return new Random(flavour.name().hashCode()).longs(count).toArray();
    }

    private void copyUnderLoad(StoreClient copy, long seed, Runnable interruption) {
        Random random = new Random(seed);
        settings.put("snapshot.chunk", String.valueOf(60 + random.nextInt(200)));
        settings.put("snapshot.rate", "2000");
        try (ConcurrentWriters churn = new ConcurrentWriters(flavour, OLD, ROWS, seed)) {
            copy.create(settings);
            long before = churn.commits();
            for (int rows : List.of(1 + random.nextInt(ROWS / 4), ROWS / 3 + random.nextInt(ROWS / 4))) {
                copy.awaitStatus(
                        "the copy", status -> status.at("/snapshot/rows").asInt() >= rows);
                interruption.run();
            }
            copy.awaitSnapshot("DONE");
            assertThat(churn.commits() - before).as("commits during the copy").isGreaterThan(20);
        }
        copy.assertCopiedReplayEqualsSelect(source, OLD);
        assertThat(copy.records("snapshot-begin"))
                .as("each table's copy goes on, and begins once")
                .hasSize(2);
    }
}
