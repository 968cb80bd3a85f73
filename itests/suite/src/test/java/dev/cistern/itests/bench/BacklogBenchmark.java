package dev.cistern.itests.bench;

import dev.cistern.itests.harness.StoreClient;
import java.util.function.Supplier;

/** Drains one backlog with each engine in turn, and has one consumer replay what Cistern stored. */
final class BacklogBenchmark {
    private static final String CAPTURE = "Backlog | Cistern, rows/s | Debezium, rows/s | Ratio"
            + " | CPU s per million rows | Debezium's | Ratio | Peak MB | Debezium's";
    private static final String LOG = "Backlog | Replay, rows/s | Ratio to Debezium's capture | Disk bytes per row";

    private record Stored(double replayedPerSecond, double bytesPerRow) {}

    private BacklogBenchmark() {}

    static void run(
            String backlog, Supplier<BenchSource> sources, Workload workload, MarkdownReport report, Chart chart) {
        Runs<DrainResult> ours = new Runs<>();
        Runs<DrainResult> theirs = new Runs<>();
        Runs<Stored> logs = new Runs<>();
        try (BenchSource source = sources.get();
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"))) {
            DebeziumRunner debezium = new DebeziumRunner(true);
            source.prepare(debezium);
            source.write(workload.call());
            Replay expected = null;
            for (int run = 0; run < Benchmark.RUNS; run++) {
                ours.add(cistern.drain(run, workload.rows(), workload.records()));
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
                theirs.add(debezium.drain(source.debeziumSettings(run), workload.rows(), expected.digest()));
            }
        }
        double rate = ours.median(DrainResult::rowsPerSecond);
        double peerRate = theirs.median(DrainResult::rowsPerSecond);
        double cpu = ours.median(DrainResult::cpuSecondsPerMillion);
        double peerCpu = theirs.median(DrainResult::cpuSecondsPerMillion);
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
                ours.median(DrainResult::peakMegabytes),
                theirs.median(DrainResult::peakMegabytes));
        double replayed = logs.median(Stored::replayedPerSecond);
        report.row(
                LOG,
                "`%s` | %,.0f | %.1f | %.0f",
                backlog,
                replayed,
                replayed / peerRate,
                logs.median(Stored::bytesPerRow));
        chart.add(backlog, rate, peerRate);
    }
}
