package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.DelayingProxy;
import dev.cistern.itests.harness.SinkClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Measures how fast a backlog gets from its source into a live copy, beside the database's own replication. */
final class CopyBenchmark {
    static final String SUMS = "SELECT COUNT(*), SUM(id), SUM(amount), SUM(k), SUM(LENGTH(c)) FROM ";

    private static final String FROM_SOURCE =
            "Backlog | Cistern, rows/s | Peer | Rows/s | Ratio | Cistern's CPU s per million rows | Peak MB";
    private static final String FROM_LOG = "Backlog | From the log, rows/s | 20 ms away, rows/s";

    private final BenchTarget target;
    private final CisternRunner cistern;
    private final Workload workload;
    private final List<List<String>> sums;

    private CopyBenchmark(BenchTarget target, CisternRunner cistern, Workload workload, List<List<String>> sums) {
        this.target = target;
        this.cistern = cistern;
        this.workload = workload;
        this.sums = sums;
    }

    static void run(String backlog, Supplier<BenchSource> sources, Workload workload, MarkdownReport report) {
        try (BenchSource source = sources.get();
                BenchTarget target = source.newTarget();
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"))) {
            target.prepare();
            source.write(workload.call());
            new CopyBenchmark(target, cistern, workload, source.client().query(SUMS + "bench.t"))
                    .measure(backlog, report);
        }
    }

    private void measure(String backlog, MarkdownReport report) {
        Runs<DrainResult> fromSource = new Runs<>();
        Runs<DrainResult> near = new Runs<>();
        Runs<DrainResult> far = new Runs<>();
        Map<String, Runs<Double>> peers = new TreeMap<>();
        try (DelayingProxy delay = new DelayingProxy(target.client().port())) {
            for (int run = 0; run < Benchmark.RUNS; run++) {
                fromSource.add(deliver(run, true, UnaryOperator.identity()));
                if (workload.equals(Workload.BULK)) {
                    near.add(deliver(run, false, UnaryOperator.identity()));
                    far.add(deliver(run, false, delay::reroute));
                }
                target.replications().forEach((peer, seconds) -> {
                    peers.computeIfAbsent(peer, unused -> new Runs<>()).add(workload.rows() / seconds.getAsDouble());
                    checkAndDrop("bench");
                });
            }
        }
        double rate = fromSource.median(DrainResult::rowsPerSecond);
        peers.forEach((peer, runs) -> report.row(
                FROM_SOURCE,
                "`%s` | %,.0f | %s | %,.0f | %.1f | %.1f | %,.0f",
                backlog,
                rate,
                peer,
                runs.median(Double::doubleValue),
                rate / runs.median(Double::doubleValue),
                fromSource.median(DrainResult::cpuSecondsPerMillion),
                fromSource.median(DrainResult::peakMegabytes)));
        if (workload.equals(Workload.BULK)) {
            report.row(
                    FROM_LOG,
                    "`%s` | %,.0f | %,.0f",
                    backlog,
                    near.median(DrainResult::rowsPerSecond),
                    far.median(DrainResult::rowsPerSecond));
        }
    }

    /** Measures one delivery in a new JVM, from the sink's connection to its last commit. The store may capture the backlog meanwhile. */
    private DrainResult deliver(int run, boolean captures, UnaryOperator<Map<String, String>> route) {
        target.client().recreate("copy");
        cistern.restart();
        cistern.installation().withSink("jdbc");
        Map<String, String> settings = route.apply(
                CopyTarget.settings(target.client(), "copy", target.client().port()));
        settings.putAll(Map.of("store", "run" + run, "from", "0"));
        try (cistern;
                SinkClient sink = cistern.installation().api().sink("copy")) {
            sink.send("PUT", "", settings).ok();
            sink.awaitState("RUNNING");
            ResourceUsage start = cistern.usage();
            if (captures) {
                cistern.store(run).start();
            }
            for (JsonNode status = sink.status();
                    status.get("nextOffset").asLong() < workload.records();
                    status = sink.status()) {
                Replay.require(status.get("error").isNull(), "The sink has failed", status);
                Await.pause(Duration.ofMillis(100));
            }
            DrainResult result = DrainResult.of(workload.rows(), cistern.usage().since(start));
            cistern.store(run).stop();
            checkAndDrop("copy");
            return result;
        }
    }

    /** Otherwise the server would still be flushing the copy while the next run is measured. */
    private void checkAndDrop(String namespace) {
        List<List<String>> copied = target.client().query(SUMS + namespace + ".t");
        Replay.require(copied.equals(sums), "The copy differs from the source", copied);
        target.client().recreate(namespace);
    }
}
