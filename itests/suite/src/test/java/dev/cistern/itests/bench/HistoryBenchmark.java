package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Measures the search index: a row's history beside a full replay, the index's size, and what building it costs capture. */
final class HistoryBenchmark {
    private static final String SEARCH =
            "Records | Row, bytes | Log, MB | Index, % of the log | Indexing, s | Replay, s | History, ms | Slowest, ms | Replay / history | Largest transactions, ms";
    private static final String CAPTURE =
            "Backlog | With the index, rows/s | With `index=false` | Slower by, % | CPU s per million rows | With `index=false`";
    private static final int HISTORIES = 51;

    private HistoryBenchmark() {}

    static void search(MarkdownReport report) {
        for (GeneratedLog log : List.of(
                new GeneratedLog(10_000_000, 8),
                new GeneratedLog(10_000_000, 180),
                new GeneratedLog(100_000_000, 180))) {
            try (Installation cistern = new Installation("bench-history", Map.of())) {
                long keys = log.writeTo(cistern.home().resolve("stores/old"));
                try (StoreClient store = cistern.start().api().store("old")) {
                    search(log, keys, store, report);
                }
            }
        }
    }

    /** The two kinds of run alternate, so that a slow minute of the machine affects both. */
    static void capture(MarkdownReport report) {
        Workload workload = Workload.BULK.times(5);
        Runs<DrainResult> indexed = new Runs<>();
        Runs<DrainResult> plain = new Runs<>();
        try (BenchSource source = new MySqlSource();
                CisternRunner with = new CisternRunner();
                CisternRunner without = new CisternRunner("bench-unindexed")) {
            Map<String, String> settings = source.client().storeSettings("bench");
            with.prepare(settings);
            settings.put("index", "false");
            without.prepare(settings);
            source.write(workload.call());
            for (int run = 0; run < Benchmark.RUNS; run++) {
                for (CisternRunner runner : run % 2 == 0 ? List.of(with, without) : List.of(without, with)) {
                    (runner == with ? indexed : plain).add(runner.drain(run, workload.rows(), workload.records()));
                    runner.store(run).close();
                    runner.close();
                }
            }
        }
        double rate = indexed.median(DrainResult::rowsPerSecond);
        double plainRate = plain.median(DrainResult::rowsPerSecond);
        report.row(
                CAPTURE,
                "`mysql-%s` | %,.0f | %,.0f | %.1f | %.2f | %.2f",
                workload.name(),
                rate,
                plainRate,
                100 * (1 - rate / plainRate),
                indexed.median(DrainResult::cpuSecondsPerMillion),
                plain.median(DrainResult::cpuSecondsPerMillion));
    }

    private static void search(GeneratedLog log, long keys, StoreClient store, MarkdownReport report) {
        double indexing = Runs.seconds(() -> Await.value(
                "the index",
                Duration.ofMinutes(20),
                () -> {
                    Await.pause(Duration.ofMillis(500));
                    return store.status();
                },
                status -> status.at("/index/unindexedRecords").asLong(Long.MAX_VALUE) < 10_000));
        Random random = new Random(2);
        double[] histories = random.longs(HISTORIES, 0, keys)
                .mapToDouble(key -> Runs.seconds(() -> checkHistory(store, key)))
                .sorted()
                .toArray();
        double largest = Runs.seconds(() -> Replay.require(
                store.get("/largest-transactions").ok().json().size() == 20, "Transactions are missing", log));
        double replay = Runs.seconds(() -> PlainHttp.checksum(store));
        JsonNode status = store.status();
        report.row(
                SEARCH,
                "%,d | %d | %,d | %.1f | %.0f | %.1f | %.1f | %.0f | %,.0f | %.0f",
                log.records(),
                log.textBytes() + 10,
                status.get("bytes").asLong() >> 20,
                100 * status.at("/index/bytes").asDouble() / status.get("bytes").asDouble(),
                indexing,
                replay,
                1000 * histories[HISTORIES / 2],
                1000 * histories[HISTORIES - 1],
                replay / histories[HISTORIES / 2],
                1000 * largest);
    }

    private static void checkHistory(StoreClient store, long key) {
        List<JsonNode> lines =
                store.get("/records?include=bench.t&key=" + key).ok().lines();
        Replay.require(
                lines.get(0).get("op").asText().equals("insert")
                        && lines.stream().allMatch(line -> line.at("/key/id").asLong(key) == key),
                "A history is wrong",
                lines);
    }
}
