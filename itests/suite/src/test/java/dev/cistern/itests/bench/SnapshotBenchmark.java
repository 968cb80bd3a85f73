package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Copies one table with each engine in turn, and again when it is five times as large, which must take no more memory. */
final class SnapshotBenchmark {
    private static final String HEADER = "Snapshot | Rows | Cistern, rows/s | Debezium, rows/s | Ratio"
            + " | CPU s per million rows | Debezium's | Peak MB | Debezium's";
    private static final int ROWS_PER_CALL = 1000;

    private SnapshotBenchmark() {}

    static void run(String name, Supplier<BenchSource> sources, MarkdownReport report) {
        try (BenchSource source = sources.get();
                CisternRunner cistern = new CisternRunner()) {
            DebeziumRunner debezium = new DebeziumRunner(true);
            source.prepare(debezium);
            int filled = 0;
            for (int rows : List.of(1_000_000, 5_000_000)) {
                source.write(IntStream.range(filled / ROWS_PER_CALL, rows / ROWS_PER_CALL)
                        .mapToObj(call ->
                                "CALL bench.add_rows(" + (call * ROWS_PER_CALL + 1) + ", " + ROWS_PER_CALL + ")")
                        .toArray(String[]::new));
                filled = rows;
                Runs<DrainResult> ours = new Runs<>();
                Runs<DrainResult> theirs = new Runs<>();
                for (int run = 0; run < Benchmark.RUNS; run++) {
                    cistern.restart();
                    long digest;
                    try (StoreClient store = cistern.store(run)) {
                        ours.add(copy(cistern, store, source.client()));
                        digest = Replay.check(store, source.client(), rows + 1).digest();
                    }
                    cistern.close();
                    theirs.add(debezium.snapshot(source.debeziumSettings(run), rows, digest));
                }
                add(name, rows, ours, theirs, report);
            }
        }
    }

    /** From the first chunk until the last is synced and visible. */
    private static DrainResult copy(CisternRunner cistern, StoreClient store, Database source) {
        Map<String, String> settings = source.storeSettings("bench");
        settings.put("start", "snapshot");
        store.put(settings);
        JsonNode first = snapshotOnce(
                store, Duration.ofMillis(10), snapshot -> snapshot.path("rows").asLong() > 0);
        ResourceUsage start = cistern.usage();
        JsonNode last = snapshotOnce(
                store,
                Duration.ofMillis(100),
                snapshot -> snapshot.path("state").asText().equals("DONE"));
        return DrainResult.of(
                last.get("rows").asLong() - first.get("rows").asLong(),
                cistern.usage().since(start));
    }

    private static JsonNode snapshotOnce(StoreClient store, Duration pause, Predicate<JsonNode> wanted) {
        while (true) {
            JsonNode status = store.status();
            Replay.require(
                    status.get("error").isNull() && !status.get("snapshot").hasNonNull("error"),
                    "The copy has failed",
                    status);
            if (wanted.test(status.get("snapshot"))) {
                return status.get("snapshot");
            }
            Await.pause(pause);
        }
    }

    private static void add(
            String name, int rows, Runs<DrainResult> ours, Runs<DrainResult> theirs, MarkdownReport report) {
        double rate = ours.median(DrainResult::rowsPerSecond);
        double peerRate = theirs.median(DrainResult::rowsPerSecond);
        report.row(
                HEADER,
                "`%s-snapshot` | %,d | %,.0f | %,.0f | %.1f | %.1f | %.1f | %,.0f | %,.0f",
                name,
                rows,
                rate,
                peerRate,
                rate / peerRate,
                ours.median(DrainResult::cpuSecondsPerMillion),
                theirs.median(DrainResult::cpuSecondsPerMillion),
                ours.median(DrainResult::peakMegabytes),
                theirs.median(DrainResult::peakMegabytes));
    }
}
