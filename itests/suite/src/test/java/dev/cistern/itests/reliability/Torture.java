package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The main class of {@code ./run torture}, which injects faults under load. A seed fixes the load's statements, the
 * order of the faults, and the bytes at which connections are cut. It cannot fix what each process is doing at the
 * moment of a fault.
 */
public final class Torture {
    private static final Map<Fault, Integer> LONG_RUN = Map.ofEntries(
            Map.entry(Fault.KILL, 15),
            Map.entry(Fault.KILL_WHILE_STARTING, 4),
            Map.entry(Fault.RESTART, 2),
            Map.entry(Fault.POWER_CUT, 10),
            Map.entry(Fault.FULL_DISK, 1),
            Map.entry(Fault.FULL_DISK_IN_SNAPSHOT, 2),
            Map.entry(Fault.MYSQL_RESTART, 1),
            Map.entry(Fault.MYSQL_CRASH, 2),
            Map.entry(Fault.POSTGRES_RESTART, 1),
            Map.entry(Fault.POSTGRES_CRASH, 2),
            Map.entry(Fault.CUT, 8),
            Map.entry(Fault.STALL, 1),
            Map.entry(Fault.BUNDLE, 11),
            Map.entry(Fault.SNAPSHOT, 8),
            Map.entry(Fault.SINK_CUT, 6),
            Map.entry(Fault.ADMINISTRATION, 6));
    /** A thousand faults. Those that restart no JVM take a third of the time, so there are more of them. */
    private static final Map<Fault, Integer> RELEASE_RUN = Map.ofEntries(
            Map.entry(Fault.KILL, 60),
            Map.entry(Fault.KILL_WHILE_STARTING, 10),
            Map.entry(Fault.RESTART, 5),
            Map.entry(Fault.POWER_CUT, 40),
            Map.entry(Fault.FULL_DISK, 4),
            Map.entry(Fault.FULL_DISK_IN_SNAPSHOT, 4),
            Map.entry(Fault.MYSQL_RESTART, 3),
            Map.entry(Fault.MYSQL_CRASH, 5),
            Map.entry(Fault.POSTGRES_RESTART, 3),
            Map.entry(Fault.POSTGRES_CRASH, 5),
            Map.entry(Fault.CUT, 200),
            Map.entry(Fault.STALL, 1),
            Map.entry(Fault.BUNDLE, 200),
            Map.entry(Fault.SNAPSHOT, 100),
            Map.entry(Fault.SINK_CUT, 350),
            Map.entry(Fault.ADMINISTRATION, 10));

    private static final String USAGE = "Usage: ./run torture [faults | release | cluster | soak | sabotage] [SEED]";

    private Torture() {}

    public static void main(String[] arguments) {
        String kind = "faults";
        long seed = new Random().nextInt(1_000_000);
        for (String argument : arguments) {
            if (argument.matches("\\d{1,18}")) {
                seed = Long.parseLong(argument);
            } else if (argument.matches("faults|release|cluster|soak|sabotage")) {
                kind = argument;
            } else {
                System.err.println(USAGE);
                System.exit(2);
            }
        }
        try {
            run(kind, seed);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.err.println("Failed with seed " + seed + ". The logs are in itests/suite/target/scratch.");
            System.exit(1);
        }
        System.exit(0);
    }

    /** Injects each fault the given number of times, in an order that the seed fixes. */
    static void run(Map<Fault, Integer> counts, long seed) throws Exception {
        List<Fault> faults = FaultSchedule.of(counts, Fault::needsVolume, seed);
        try (FaultEnvironment environment = new FaultEnvironment("torture", seed, home -> {})) {
            injectAll(environment, faults, seed);
        }
    }

    static void injectAll(FaultEnvironment environment, List<Fault> faults, long seed) {
        Random random = new Random(seed);
        Instant start = Instant.now();
        environment.pipelines.forEach(LoadedPipeline::awaitRecovery);
        for (int i = 0; i < faults.size(); i++) {
            Await.pause(Duration.ofMillis(random.nextInt(2000)));
            System.out.printf("%4d s  %d of %d  %s%n", secondsSince(start), i + 1, faults.size(), faults.get(i));
            faults.get(i).inject(environment, random);
            environment.pipelines.forEach(LoadedPipeline::awaitRecovery);
        }
        long records = environment.finish();
        System.out.printf(
                "Seed %d: %,d records through %d faults in %d s. Replay equals SELECT, and nothing seen has changed.%n",
                seed, records, faults.size(), secondsSince(start));
    }

    private static void run(String kind, long seed) throws Exception {
        System.out.println("Seed " + seed);
        switch (kind) {
            case "cluster" -> ClusterTorture.run(ClusterTorture.LONG_RUN, seed);
            case "release" -> run(RELEASE_RUN, seed);
            case "soak" -> Soak.run(Duration.ofMinutes(20));
            case "sabotage" -> {
                for (Sabotage mistake : Sabotage.values()) {
                    System.out.println(mistake + " was caught: " + mistake.expose(seed));
                }
            }
            default -> run(LONG_RUN, seed);
        }
    }

    static long secondsSince(Instant start) {
        return Duration.between(start, Instant.now()).toSeconds();
    }
}
