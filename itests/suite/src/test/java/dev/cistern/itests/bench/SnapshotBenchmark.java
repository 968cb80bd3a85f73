package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.DelayingProxy;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Measures each engine's snapshot of one table, with the source near and 20 ms away. */
final class SnapshotBenchmark {
    private static final String HEADER =
            "Snapshot | Case | Cistern, rows/s | Debezium, rows/s | Its threads | Ratio | CPU s per million rows | Debezium's | Peak MB | Debezium's";
    private static final int ROWS = 5_000_000;
    private static final int ROWS_PER_CALL = 1000;
    private static final String NEAR = "`keep=none`";
    private static final String FAR = "`keep=none`, 20 ms away";
    private static final String KEPT = "Kept, the default";

    private final BenchSource source;
    private final CisternRunner cistern;
    private final Map<String, Runs<DrainResult>> results = new HashMap<>();
    private Replay checked;

    private SnapshotBenchmark(BenchSource source, CisternRunner cistern) {
        this.source = source;
        this.cistern = cistern;
    }

    static void run(String name, Supplier<BenchSource> sources, MarkdownReport report) {
        try (BenchSource source = sources.get();
                CisternRunner cistern = new CisternRunner();
                DelayingProxy delay = new DelayingProxy(source.client().port())) {
            DebeziumRunner debezium = DebeziumRunner.tuned();
            source.prepare(debezium);
            source.write(IntStream.range(0, ROWS / ROWS_PER_CALL)
                    .mapToObj(call -> "CALL bench.add_rows(" + (call * ROWS_PER_CALL + 1) + ", " + ROWS_PER_CALL + ")")
                    .toArray(String[]::new));
            SnapshotBenchmark benchmark = new SnapshotBenchmark(source, cistern);
            for (int run = 0; run < Benchmark.RUNS; run++) {
                benchmark.measureAll(debezium, delay, source.debeziumSettings(run));
            }
            benchmark.add(name, NEAR, NEAR, report);
            benchmark.add(name, KEPT, NEAR, report);
            benchmark.add(name, FAR, FAR, report);
        }
    }

    private void measureAll(DebeziumRunner debezium, DelayingProxy delay, Map<String, String> peerSettings) {
        Map<String, String> settings = source.client().storeSettings("bench");
        runsOf(NEAR).add(measure(settings, "none"));
        runsOf(KEPT).add(measure(settings, "all"));
        runsOf(FAR).add(measure(delay.reroute(settings), "none"));
        for (int threads : DebeziumRunner.SNAPSHOT_THREADS) {
            runsOf(NEAR + threads).add(debezium.snapshot(peerSettings, threads, ROWS, checked.digest()));
            runsOf(FAR + threads).add(debezium.snapshot(delay.reroute(peerSettings), threads, ROWS, checked.digest()));
        }
    }

    private Runs<DrainResult> runsOf(String name) {
        return results.computeIfAbsent(name, unused -> new Runs<>());
    }

    /** Measures a snapshot from its first chunk until its last chunk is synced and visible. The first is replayed, and each must have all rows. */
    private DrainResult measure(Map<String, String> connection, String keep) {
        Map<String, String> settings = new HashMap<>(connection);
        settings.putAll(Map.of("start", "snapshot", "keep", keep));
        cistern.restart();
        try (cistern;
                StoreClient store = cistern.store(0).put(settings)) {
            long first = awaitRows(
                    store,
                    Duration.ofMillis(10),
                    snapshot -> snapshot.path("rows").asLong() > 0);
            ResourceUsage start = cistern.usage();
            long last = awaitRows(
                    store,
                    Duration.ofMillis(100),
                    snapshot -> snapshot.path("state").asText().equals("DONE"));
            DrainResult result = DrainResult.of(last - first, cistern.usage().since(start));
            Replay.require(last == ROWS, "The snapshot has another number of rows", last);
            checked = checked == null ? Replay.check(store, source.client(), ROWS + 1) : checked;
            return result;
        }
    }

    private static long awaitRows(StoreClient store, Duration pause, Predicate<JsonNode> wanted) {
        while (true) {
            JsonNode status = store.status();
            Replay.require(
                    status.get("error").isNull() && !status.get("snapshot").hasNonNull("error"),
                    "The snapshot has failed",
                    status);
            if (wanted.test(status.get("snapshot"))) {
                return status.at("/snapshot/rows").asLong();
            }
            Await.pause(pause);
        }
    }

    /** Compares a case with Debezium at its best number of threads. */
    private void add(String name, String ownCase, String peerCase, MarkdownReport report) {
        int threads = Collections.max(
                DebeziumRunner.SNAPSHOT_THREADS,
                Comparator.comparingDouble(count -> runsOf(peerCase + count).median(DrainResult::rowsPerSecond)));
        Runs<DrainResult> own = runsOf(ownCase);
        Runs<DrainResult> peer = runsOf(peerCase + threads);
        double rate = own.median(DrainResult::rowsPerSecond);
        double peerRate = peer.median(DrainResult::rowsPerSecond);
        report.row(
                HEADER,
                "`%s-snapshot` | %s | %,.0f | %,.0f | %d | %.1f | %.1f | %.1f | %,.0f | %,.0f",
                name,
                ownCase,
                rate,
                peerRate,
                threads,
                rate / peerRate,
                own.median(DrainResult::cpuSecondsPerMillion),
                peer.median(DrainResult::cpuSecondsPerMillion),
                own.median(DrainResult::peakMegabytes),
                peer.median(DrainResult::peakMegabytes));
    }
}
