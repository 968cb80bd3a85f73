package dev.cistern.itests.copies;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs seeded migrations on a source. The only oracle is that the copy comes to equal SELECT with nobody's help. The
 * property {@code migrations} sets the length of the slow runs, and {@code seed} their seed.
 */
class RandomMigrationsIT {
    private static final String SOURCE = "migrated";
    private static final String COPY = "migrated_copy";
    private static final int MIGRATIONS_PER_CHECK = 20;

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES, all", "POSTGRES, MYSQL, none"})
    @Tag("slow")
    void aCopyFollowsAFewMigrations(TestServer from, TestServer to, String keep) {
        run(Installation.shared().withSink("jdbc"), from, to, keep, 1, 2 * MIGRATIONS_PER_CHECK, false);
    }

    @Tag("slow")
    @Timeout(3600)
    @ParameterizedTest
    @CsvSource({
        "MYSQL, MYSQL, all",
        "MYSQL, POSTGRES, none",
        "POSTGRES, POSTGRES, all",
        "POSTGRES, MYSQL, all",
        "POSTGRES, POSTGRES, none"
    })
    void aCopyFollowsMigrationsThroughKills(TestServer from, TestServer to, String keep) {
        try (Installation cistern = new Installation("migrations", Map.of())) {
            long seed = Long.getLong("seed", 2) * 10 + to.ordinal() * 2L + keep.length();
            run(cistern.start().withSink("jdbc"), from, to, keep, seed, Integer.getInteger("migrations", 120), true);
        }
    }

    private static void run(
            Installation cistern, TestServer from, TestServer to, String keep, long seed, int count, boolean kills) {
        from.database().recreate(SOURCE);
        Replica.createMarkerTable(from.database(), SOURCE);
        RandomMigrations migrations = new RandomMigrations(from, SOURCE, seed);
        Map<String, String> settings = from.database().storeSettings(SOURCE);
        settings.putAll(Map.of("start", "snapshot", "keep", keep));
        Map<String, String> sinkSettings = to.asTarget(COPY, to.database().port());
        sinkSettings.put("store", SOURCE);
        Random random = new Random(seed);
        try (StoreClient store = cistern.api().store(SOURCE).create(settings);
                SinkClient sink = cistern.api().sink(SOURCE)) {
            sink.send("PUT", "", sinkSettings).ok();
            for (int round = 0; round * MIGRATIONS_PER_CHECK < count; round++) {
                if (round % 2 == 1) {
                    store.stop();
                }
                for (int i = 0; i < MIGRATIONS_PER_CHECK; i++) {
                    migrations.migrate();
                }
                store.start();
                if (kills && round % 5 == 3) {
                    Await.pause(Duration.ofMillis(random.nextInt(1500)));
                    cistern.kill();
                    cistern.start();
                }
                String history = migrations.takeHistory();
                try {
                    store.awaitMarker(from.database(), SOURCE);
                    TableContents.awaitEqual(from.database(), SOURCE, to.database(), COPY, sink);
                } catch (AssertionError e) {
                    throw new AssertionError(
                            "Seed " + seed + ", round " + round + ":\n" + history + "\n" + store.status(), e);
                }
            }
        } finally {
            from.database().recreate(SOURCE);
            to.database().recreate(COPY);
        }
    }
}
