package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Measures the latency from a MySQL commit to a consumer, and each engine's resource use under that load and when idle.
 */
final class LatencyBenchmark {
    private static final String TABLE = "At 1,000 transactions/s | Median, ms | p99, ms | CPU, % of a core"
            + " | Disk writes, GB a day | Idle CPU, % of a core";

    private record Result(SteadyLoad.Delays delays, ResourceUsage idle) {}

    private LatencyBenchmark() {}

    static void run(MarkdownReport report) {
        try (MySqlSource source = new MySqlSource();
                CisternRunner cistern = new CisternRunner()) {
            Map<String, Supplier<Result>> engines = new LinkedHashMap<>();
            engines.put("Cistern", () -> cistern(source, cistern, Map.of()));
            engines.put("Debezium", () -> debezium(source, DebeziumRunner.untuned()));
            engines.put(
                    "Cistern, `commit.interval=0`", () -> cistern(source, cistern, Map.of("commit.interval", "0ms")));
            engines.put("Debezium, tuned", () -> debezium(source, DebeziumRunner.tuned()));
            Map<String, Runs<Result>> results = new LinkedHashMap<>();
            for (int run = 0; run < Benchmark.RUNS; run++) {
                engines.forEach((name, engine) -> {
                    source.client().execute("TRUNCATE bench.t");
                    results.computeIfAbsent(name, unused -> new Runs<>()).add(engine.get());
                });
            }
            results.forEach((name, runs) -> report.row(
                    TABLE,
                    "%s | %.1f | %.1f | %.0f | %,.0f | %.1f",
                    name,
                    runs.median(run -> run.delays.median()),
                    runs.median(run -> run.delays.p99()),
                    runs.median(run -> percentOfCore(run.delays.used())),
                    runs.median(run ->
                            run.delays.used().bytesWritten() / run.delays.used().seconds() * 86_400 / 1e9),
                    runs.median(run -> percentOfCore(run.idle))));
        }
    }

    static double percentOfCore(ResourceUsage used) {
        return 100 * used.cpuSeconds() / used.seconds();
    }

    private static Result cistern(MySqlSource source, CisternRunner cistern, Map<String, String> tuning) {
        Map<String, String> settings = source.client().storeSettings("bench");
        settings.putAll(tuning);
        cistern.restart();
        try (cistern;
                StoreClient store = cistern.store(0).create(settings)) {
            return measure(source, TailConsumer.of(store), cistern::usage);
        }
    }

    private static Result debezium(MySqlSource source, DebeziumRunner runner) {
        Process engine = runner.follow(source.debeziumSettings(0));
        try {
            SteadyLoad.Arrivals arrivals = TailConsumer.of(engine.getInputStream(), (line, into) -> {
                String[] idAndTime = line.split(" ");
                into.add(Integer.parseInt(idAndTime[0]), Long.parseLong(idAndTime[1]));
            });
            return measure(source, arrivals, () -> ResourceUsage.of(engine.toHandle()));
        } finally {
            Workspace.kill(engine);
        }
    }

    private static Result measure(MySqlSource source, SteadyLoad.Arrivals consumer, Supplier<ResourceUsage> engine) {
        SteadyLoad.Delays delays;
        try (SteadyLoad load = new SteadyLoad(source.client())) {
            delays = load.measure(List.of(consumer), engine);
        }
        Await.pause(Duration.ofSeconds(2));
        ResourceUsage start = engine.get();
        Await.pause(Duration.ofSeconds(5));
        return new Result(delays, engine.get().since(start));
    }
}
