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

/**
 * Runs two stores under load, with well-behaved and misbehaving consumers, and checks that the process's memory,
 * threads and open files do not grow.
 */
final class Soak {
    private static final String NAMESPACE = "soak";
    private static final Duration ROUND = Duration.ofSeconds(5);
    private static final int SAMPLES = 20;
    private static final int CLIENTS_PER_BEHAVIOUR = 2;

    /**
     * The heap is touched at startup. Otherwise resident memory would grow as the collector first uses each page, which
     * would hide a leak outside the heap.
     */
    private static final Map<String, String> ENVIRONMENT =
            Map.of("JAVA_MAX_MEM", "256M", "EXTRA_JAVA_OPTS", "-Xms256M -XX:+AlwaysPreTouch");

    private record Sample(
            long seconds, long records, double heapMegabytes, long residentMegabytes, long threads, long files) {}

    /** A metric and how much its median may rise. Compiled code and caches still grow a little after startup. */
    private record Metric(String name, ToDoubleFunction<Sample> value, double tolerance) {}

    private static final List<Metric> METRICS = List.of(
            new Metric("live heap in MB", Sample::heapMegabytes, 4),
            new Metric("resident memory in MB", Sample::residentMegabytes, 32),
            new Metric("threads", Sample::threads, 6),
            new Metric("open files", Sample::files, 8));

    private Soak() {}

    /** Prints the samples, and throws if a metric is higher in the last quarter of the run than in the second. */
    static void run(Duration length) {
        try (MySqlServer mySql = new MySqlServer("soak-mysql", MySqlServer.GTIDS);
                PostgresServer postgres = new PostgresServer(
                        "soak-postgres", 18, List.of("--logical_decoding_work_mem=64kB", "--fsync=off"));
                Installation cistern = new Installation("soak-cistern", ENVIRONMENT).start();
                LoadedStore first = new LoadedStore(cistern, "mysql", mySql.client());
                LoadedStore second = new LoadedStore(cistern, "postgres", postgres.client())) {
            List<LoadedStore> stores = List.of(first, second);
            List<Sample> samples = sample(new ProcessStats(cistern), stores, length);
            stores.forEach(LoadedStore::requireConsumedAndTrimmed);
            requireNoGrowth(samples);
        }
    }

    private static List<Sample> sample(ProcessStats stats, List<LoadedStore> stores, Duration length) {
        System.out.println("| Second | Records | Live heap, MB | Resident, MB | Threads | Open files |");
        System.out.println("|--:|--:|--:|--:|--:|--:|");
        List<Sample> samples = new ArrayList<>();
        long startNanos = System.nanoTime();
        while (samples.size() < SAMPLES) {
            stores.forEach(LoadedStore::replaceMisbehavingClients);
            Await.pause(ROUND);
            long nanos = System.nanoTime() - startNanos;
            // Samples are taken at the end of a round, so that the same number of clients is connected each time.
            if (nanos >= length.toNanos() / SAMPLES * (samples.size() + 1)) {
                Sample now = new Sample(
                        Duration.ofNanos(nanos).toSeconds(),
                        stores.stream().mapToLong(LoadedStore::consumed).sum(),
                        stats.liveHeapMegabytes(),
                        stats.residentMegabytes(),
                        stats.threads(),
                        stats.openFiles());
                samples.add(now);
                System.out.printf(
                        "| %d | %d | %.1f | %d | %d | %d |%n",
                        now.seconds, now.records, now.heapMegabytes, now.residentMegabytes, now.threads, now.files);
            }
        }
        return samples;
    }

    private static void requireNoGrowth(List<Sample> samples) {
        List<String> risen = new ArrayList<>();
        for (Metric metric : METRICS) {
            double early = median(samples.subList(SAMPLES / 4, SAMPLES / 2), metric);
            double late = median(samples.subList(SAMPLES - SAMPLES / 4, SAMPLES), metric);
            String change = "%s: %.1f in the second quarter, %.1f in the last".formatted(metric.name, early, late);
            System.out.println("Median " + change);
            if (late > early + metric.tolerance) {
                risen.add(change);
            }
        }
        if (!risen.isEmpty()) {
            throw new AssertionError("Something leaks, since these have risen: " + String.join("; ", risen));
        }
    }

    private static double median(List<Sample> samples, Metric metric) {
        return samples.stream().mapToDouble(metric.value).sorted().toArray()[samples.size() / 2];
    }

    /** A store with its writers and its consumers. */
    private static final class LoadedStore implements AutoCloseable {
        private final StoreClient store;
        private final List<SteadyConsumer> consumers;
        private final MisbehavingClients misbehaving;
        private final WriteLoad load;

        LoadedStore(Installation cistern, String name, Database source) {
            source.recreate(NAMESPACE);
            WriteLoad.createTables(source, NAMESPACE);
            Map<String, String> settings = source.storeSettings(NAMESPACE);
            settings.putAll(Map.of("retention.time", "20s", "segment.size", "1MB"));
            store = cistern.api().store(name).create(settings);
            consumers = List.of(new SteadyConsumer(store, "first"), new SteadyConsumer(store, "second"));
            misbehaving = new MisbehavingClients(store);
            load = new WriteLoad(source, NAMESPACE, 1, Duration.ofMillis(10), 5000);
        }

        void replaceMisbehavingClients() {
            misbehaving.disconnectAll();
            misbehaving.addOfEach(CLIENTS_PER_BEHAVIOUR);
        }

        /**
         * Returns the slowest consumer's offset. First waits for new records, so that an idle store cannot pass the
         * check.
         */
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
            misbehaving.close();
            consumers.forEach(SteadyConsumer::close);
        }
    }
}
