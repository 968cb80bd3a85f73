package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Runs two stores under load, with good and unruly consumers, and shows that what the process holds stays level. */
final class Soak {
    private static final String NAMESPACE = "soak";
    private static final Duration ROUND = Duration.ofSeconds(5);
    private static final int SAMPLES = 20;
    private static final int CLIENTS_PER_HABIT = 2;

    /** Else resident memory would show how far the collector has got through the heap, and hide what grows outside it. */
    private static final Map<String, String> ENVIRONMENT =
            Map.of("JAVA_MAX_MEM", "256M", "EXTRA_JAVA_OPTS", "-Xms256M -XX:+AlwaysPreTouch");

    private record Sample(long seconds, long records, double heap, long resident, long threads, long files) {}

    /** A figure, and by how much its level may rise: compiled code and caches still grow a little after the start. */
    private record Figure(String name, ToDoubleFunction<Sample> value, double slack) {}

    private static final List<Figure> FIGURES = List.of(
            new Figure("live heap in MB", Sample::heap, 4),
            new Figure("resident memory in MB", Sample::resident, 32),
            new Figure("threads", Sample::threads, 6),
            new Figure("open files", Sample::files, 8));

    private Soak() {}

    /** Prints its samples, and throws if the last quarter lies above the second. */
    static void run(Duration length) {
        try (MySqlServer mySql = new MySqlServer("soak-mysql", MySqlServer.GTIDS);
                PostgresServer postgres = new PostgresServer(
                        "soak-postgres", 18, List.of("--logical_decoding_work_mem=64kB", "--fsync=off"));
                Installation cistern = new Installation("soak-cistern", ENVIRONMENT).start();
                Loaded first = new Loaded(cistern, "mysql", mySql.client());
                Loaded second = new Loaded(cistern, "postgres", postgres.client())) {
            List<Loaded> stores = List.of(first, second);
            List<Sample> samples = sample(new ProcessStats(cistern), stores, length);
            stores.forEach(Loaded::requireConsumedAndTrimmed);
            requireLevel(samples);
        }
    }

    private static List<Sample> sample(ProcessStats vitals, List<Loaded> stores, Duration length) {
        System.out.println("| Second | Records | Live heap, MB | Resident, MB | Threads | Open files |");
        System.out.println("|--:|--:|--:|--:|--:|--:|");
        List<Sample> samples = new ArrayList<>();
        long began = System.nanoTime();
        while (samples.size() < SAMPLES) {
            stores.forEach(Loaded::replaceUnrulyClients);
            Await.pause(ROUND);
            long nanos = System.nanoTime() - began;
            // Always at a round's end, so that as many clients are connected.
            if (nanos >= length.toNanos() / SAMPLES * (samples.size() + 1)) {
                Sample now = new Sample(
                        Duration.ofNanos(nanos).toSeconds(),
                        stores.stream().mapToLong(Loaded::consumed).sum(),
                        vitals.liveHeapMegabytes(),
                        vitals.residentMegabytes(),
                        vitals.threads(),
                        vitals.openFiles());
                samples.add(now);
                System.out.printf(
                        "| %d | %d | %.1f | %d | %d | %d |%n",
                        now.seconds, now.records, now.heap, now.resident, now.threads, now.files);
            }
        }
        return samples;
    }

    private static void requireLevel(List<Sample> samples) {
        List<String> risen = new ArrayList<>();
        for (Figure figure : FIGURES) {
            double early = median(samples.subList(SAMPLES / 4, SAMPLES / 2), figure);
            double late = median(samples.subList(SAMPLES - SAMPLES / 4, SAMPLES), figure);
            String change = "%s: %.1f in the second quarter, %.1f in the last".formatted(figure.name, early, late);
            System.out.println("Median " + change);
            if (late > early + figure.slack) {
                risen.add(change);
            }
        }
        if (!risen.isEmpty()) {
            throw new AssertionError("Something leaks, since these have risen: " + String.join("; ", risen));
        }
    }

    private static double median(List<Sample> samples, Figure figure) {
        return samples.stream().mapToDouble(figure.value).sorted().toArray()[samples.size() / 2];
    }

    /** A store with its writers and its consumers. */
    private static final class Loaded implements AutoCloseable {
        private final StoreClient store;
        private final List<SteadyConsumer> consumers;
        private final MisbehavingClients unruly;
        private final WriteLoad load;

        Loaded(Installation cistern, String name, Database source) {
            source.recreate(NAMESPACE);
            WriteLoad.createTables(source, NAMESPACE);
            Map<String, String> settings = source.storeSettings(NAMESPACE);
            settings.putAll(Map.of("retention.time", "20s", "segment.size", "1MB"));
            store = cistern.api().store(name).create(settings);
            consumers = List.of(new SteadyConsumer(store, "first"), new SteadyConsumer(store, "second"));
            unruly = new MisbehavingClients(store);
            load = new WriteLoad(source, NAMESPACE, 1, Duration.ofMillis(10), 5000);
        }

        void replaceUnrulyClients() {
            unruly.vanish();
            unruly.addOfEach(CLIENTS_PER_HABIT);
        }

        /** Also waits for the load to go on, so that figures cannot be level because nothing happens. */
        long consumed() {
            long stored = store.nextOffset();
            store.awaitStatus("new records", status -> status.get("nextOffset").asLong() > stored);
            return consumers.stream()
                    .mapToLong(SteadyConsumer::nextOffset)
                    .min()
                    .orElseThrow();
        }

        void requireConsumedAndTrimmed() {
            long stored = store.nextOffset();
            Await.value("the consumers to catch up", this::consumed, offset -> offset >= stored);
            if (store.status().get("firstOffset").asLong() == 0) {
                throw new AssertionError("Retention has removed nothing: " + store.status());
            }
        }

        @Override
        public void close() {
            load.close();
            unruly.close();
            consumers.forEach(SteadyConsumer::close);
        }
    }
}
