package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** {@code ./run torture cluster}: faults of members, disks and the network between them, with the checks of {@link Torture}. */
final class ClusterTorture {
    static final Map<ClusterFault, Integer> LONG_RUN = Map.ofEntries(
            Map.entry(ClusterFault.KILL_ONE, 8),
            Map.entry(ClusterFault.KILL_ONE_AND_WAIT, 6),
            Map.entry(ClusterFault.KILL_TWO, 4),
            Map.entry(ClusterFault.KILL_ALL, 4),
            Map.entry(ClusterFault.RESTART, 3),
            Map.entry(ClusterFault.FREEZE, 24),
            Map.entry(ClusterFault.FREEZE_BRIEFLY, 70),
            Map.entry(ClusterFault.ISOLATE, 28),
            Map.entry(ClusterFault.ISOLATE_IN_SNAPSHOT, 8),
            Map.entry(ClusterFault.PARTITION_ONE_WAY, 75),
            Map.entry(ClusterFault.PARTITION_TWO, 48),
            Map.entry(ClusterFault.FULL_DISK, 6),
            Map.entry(ClusterFault.WIPED_DISK, 5),
            Map.entry(ClusterFault.LONG_OUTAGE, 2),
            Map.entry(ClusterFault.REPLACE_MEMBER, 3),
            Map.entry(ClusterFault.SNAPSHOT, 6));

    private ClusterTorture() {}

    /** Injects each fault the given number of times, in an order that the seed fixes. */
    static void run(Map<ClusterFault, Integer> counts, long seed) throws Exception {
        List<ClusterFault> faults = FaultSchedule.of(counts, ClusterFault.FULL_DISK::equals, seed);
        try (ClusterEnvironment environment = new ClusterEnvironment("members", seed, home -> {})) {
            try {
                injectAll(environment, faults, seed);
            } catch (RuntimeException | AssertionError e) {
                // Each member prints its threads into data/log/karaf.out, which shows where one is stuck.
                environment.cluster.members().stream()
                        .filter(node -> node.cistern().process().isAlive())
                        .forEach(node -> node.signal("QUIT"));
                Await.pause(Duration.ofSeconds(1));
                throw e;
            }
        }
    }

    static void injectAll(ClusterEnvironment environment, List<ClusterFault> faults, long seed) {
        Random random = new Random(seed);
        Instant start = Instant.now();
        environment.awaitRecovery();
        for (int i = 0; i < faults.size(); i++) {
            Await.pause(Duration.ofMillis(random.nextInt(500)));
            System.out.printf(
                    "%4d s  %d of %d  %s%n", Torture.secondsSince(start), i + 1, faults.size(), faults.get(i));
            faults.get(i).inject(environment, random);
            environment.awaitRecovery();
        }
        long records =
                environment.pipelines.stream().mapToLong(LoadedPipeline::finish).sum();
        System.out.printf(
                "Seed %d: %,d records through %d faults in %d s; the longest takeover took %.1f s. Replay equals SELECT, all members' logs are equal, and nothing seen has changed.%n",
                seed,
                records,
                faults.size(),
                Torture.secondsSince(start),
                environment.longestTakeover().toMillis() / 1000.0);
    }
}
