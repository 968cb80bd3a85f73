package dev.cistern.itests.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The main class of {@code ./run bench}. Runs the named benchmarks, or all of them, and prints the medians. */
public final class Benchmark {
    static final int RUNS = Integer.getInteger("runs", 3);

    private static final Map<String, Supplier<BenchSource>> SOURCES =
            new TreeMap<>(Map.of("mysql", MySqlSource::new, "postgres", PostgresSource::new));

    private Benchmark() {}

    public static void main(String[] names) {
        MarkdownReport report = new MarkdownReport();
        Chart chart = new Chart();
        Map<String, Runnable> all = new LinkedHashMap<>();
        SOURCES.forEach((name, source) -> Workload.ALL.forEach(workload -> {
            String backlog = name + "-" + workload.name();
            all.put(backlog, () -> BacklogBenchmark.run(backlog, source, workload, report, chart));
        }));
        SOURCES.forEach(
                (name, source) -> all.put(name + "-snapshot", () -> SnapshotBenchmark.run(name, source, report)));
        SOURCES.forEach((name, source) -> all.put(
                name + "-bulk-kept",
                () -> BacklogBenchmark.run(
                        name + "-bulk-kept", source, Workload.BULK, Map.of("keep", "all"), report, new Chart())));
        all.put("kept-rows", () -> KeptRowsBenchmark.run(report));
        all.put("history", () -> HistoryBenchmark.search(report));
        all.put("index-capture", () -> HistoryBenchmark.capture(report));
        all.put("filtered", () -> FilterBenchmark.run(report));
        all.put("kafka", () -> SinkBenchmark.run(report));
        all.put("connect", () -> ConnectBenchmark.connectors(report));
        all.put("webhook", () -> ConnectBenchmark.webhook(report));
        SOURCES.forEach((name, source) -> Stream.of(Workload.BULK, Workload.OLTP)
                .forEach(workload -> {
                    String backlog = name + "-" + workload.name();
                    all.put(backlog + "-copy", () -> CopyBenchmark.run(backlog, source, workload, report));
                }));
        all.put("compare", () -> CompareBenchmark.run(report));
        all.put("postgres-catalogue", () -> CatalogueBenchmark.run(report));
        all.put("latency", () -> LatencyBenchmark.run(report));
        all.put("consumers", () -> ConsumersBenchmark.run(report));
        all.put("commits", () -> CommitsBenchmark.run(report));
        SOURCES.forEach((name, source) -> all.put(name + "-tables", () -> ScaleBenchmark.tables(name, source, report)));
        all.put("cluster-bulk", () -> ClusterBenchmark.capture(Workload.BULK, report));
        all.put("cluster-bulk-x5", () -> ClusterBenchmark.capture(Workload.BULK.times(5), report));
        all.put("cluster-latency", () -> ClusterBenchmark.latency(report));
        all.put("cluster-takeover", () -> ClusterBenchmark.takeover(report));
        all.put("cluster-idle", () -> ClusterBenchmark.idle(report));
        all.put("segments", () -> ScaleBenchmark.segments(report));
        all.put("inspector", () -> InspectorBenchmark.run(report));
        all.put("oracle-mining", () -> MiningBenchmark.run(report));

        for (String name : names) {
            if (!all.containsKey(name)) {
                System.err.println(
                        "There is no measurement " + name + ". Use " + String.join(", ", all.keySet()) + ".");
                System.exit(2);
            }
        }
        try {
            for (String name : names.length == 0 ? all.keySet() : List.of(names)) {
                System.out.println(name);
                all.get(name).run();
            }
        } finally {
            System.out.printf(
                    "%nMedians of %d runs on %d processors; every run's output was checked.%n%s",
                    RUNS, Runtime.getRuntime().availableProcessors(), report);
            chart.save().ifPresent(file -> System.out.println("\nThe chart is in " + file));
        }
    }
}
