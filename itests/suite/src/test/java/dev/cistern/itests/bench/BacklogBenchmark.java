package dev.cistern.itests.bench;

import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import java.util.function.Supplier;

/** Measures how fast Cistern and Debezium capture the same backlog, and how fast one consumer replays Cistern's log. */
final class BacklogBenchmark {
    private static final String CAPTURE = "Backlog | Cistern, rows/s | Debezium, rows/s | Ratio"
            + " | CPU s per million rows | Debezium's | Ratio | Peak MB | Debezium's";
    private static final String LOG = "Backlog | Replay, rows/s | Ratio to Debezium's capture | Disk bytes per row";

    private static final String DISCARDED = "Backlog | Cistern, rows/s | `pg_recvlogical` to nowhere, rows/s | Ratio";

    private record Stored(double replayedPerSecond, double bytesPerRow) {}

    private BacklogBenchmark() {}

    static void run(
            String backlog, Supplier<BenchSource> sources, Workload workload, MarkdownReport report, Chart chart) {
        run(backlog, sources, workload, Map.of(), report, chart);
    }

    /** Measures a store that has further settings. */
    static void run(
            String backlog,
            Supplier<BenchSource> sources,
            Workload workload,
            Map<String, String> more,
            MarkdownReport report,
            Chart chart) {
        Runs<DrainResult> cisternRuns = new Runs<>();
        Runs<DrainResult> debeziumRuns = new Runs<>();
        Runs<Stored> logs = new Runs<>();
        Runs<Double> discarded = new Runs<>();
        try (BenchSource source = sources.get();
                CisternRunner cistern = new CisternRunner().prepare(settingsFor(source, more))) {
            DebeziumRunner debezium = DebeziumRunner.tuned();
            source.prepare(debezium);
            source.write(workload.call());
            Replay expected = null;
            for (int run = 0; run < Benchmark.RUNS; run++) {
                cisternRuns.add(cistern.drain(run, workload.rows(), workload.records()));
                cistern.restart();
                try (StoreClient store = cistern.store(run)) {
                    ResourceUsage start = cistern.usage();
                    long checksum = PlainHttp.checksum(store);
                    logs.add(new Stored(
                            workload.rows() / cistern.usage().since(start).seconds(),
                            store.status().get("bytes").asDouble() / workload.rows()));
                    expected = run == 0 ? Replay.check(store, source.client(), workload.rows()) : expected;
                    Replay.require(checksum == expected.checksum(), "A run differs from the one that was checked", run);
                }
                cistern.close();
                source.discardBacklog().ifPresent(seconds -> discarded.add(workload.rows() / seconds));
                debeziumRuns.add(debezium.drain(source.debeziumSettings(run), workload.rows(), expected.digest()));
            }
        }
        double rate = cisternRuns.median(DrainResult::rowsPerSecond);
        double peerRate = debeziumRuns.median(DrainResult::rowsPerSecond);
        double cpu = cisternRuns.median(DrainResult::cpuSecondsPerMillion);
        double peerCpu = debeziumRuns.median(DrainResult::cpuSecondsPerMillion);
        report.row(
                CAPTURE,
                "`%s` | %,.0f | %,.0f | %.1f | %.1f | %.1f | %.2f | %,.0f | %,.0f",
                backlog,
                rate,
                peerRate,
                rate / peerRate,
                cpu,
                peerCpu,
                cpu / peerCpu,
                cisternRuns.median(DrainResult::peakMegabytes),
                debeziumRuns.median(DrainResult::peakMegabytes));
        double replayed = logs.median(Stored::replayedPerSecond);
        report.row(
                LOG,
                "`%s` | %,.0f | %.1f | %.0f",
                backlog,
                replayed,
                replayed / peerRate,
                logs.median(Stored::bytesPerRow));
        if (!discarded.isEmpty()) {
            double limit = discarded.median(Double::doubleValue);
            report.row(DISCARDED, "`%s` | %,.0f | %,.0f | %.2f", backlog, rate, limit, rate / limit);
        }
        chart.add(backlog, rate, peerRate);
    }

    private static Map<String, String> settingsFor(BenchSource source, Map<String, String> more) {
        Map<String, String> settings = source.client().storeSettings("bench");
        settings.putAll(more);
        return settings;
    }
}
