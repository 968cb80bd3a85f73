package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;

/** Measures whether one of 100 consumers at the end of a log delays the others when it stops reading. */
final class ConsumersBenchmark {
    private static final String TABLE =
            "100 consumers at 1,000 transactions/s | Median, ms | p99, ms | CPU, % of a core | Peak MB";
    private static final int CONSUMERS = 100;

    private ConsumersBenchmark() {}

    static void run(MarkdownReport report) {
        Runs<SteadyLoad.Delays> allRead = new Runs<>();
        Runs<SteadyLoad.Delays> oneStalls = new Runs<>();
        try (MySqlSource source = new MySqlSource();
                CisternRunner cistern = new CisternRunner()) {
            for (int run = 0; run < Benchmark.RUNS; run++) {
                allRead.add(Await.unchecked(() -> measure(source, cistern, false)));
                oneStalls.add(Await.unchecked(() -> measure(source, cistern, true)));
            }
        }
        row("All read", allRead, report);
        row("One is stalled", oneStalls, report);
    }

    /**
     * The warm-up sends more than the stalled consumer's socket can buffer, so its stream is blocked while measuring.
     */
    private static SteadyLoad.Delays measure(MySqlSource source, CisternRunner cistern, boolean stall)
            throws IOException {
        source.client().execute("TRUNCATE bench.t");
        cistern.restart();
        try (cistern;
                StoreClient store = cistern.store(0).create(source.client().storeSettings("bench"));
                InputStream unread = stall ? PlainHttp.records(store, "follow=true") : null) {
            List<SteadyLoad.Arrivals> readers = Stream.generate(() -> TailConsumer.of(store))
                    .limit(unread == null ? CONSUMERS : CONSUMERS - 1)
                    .toList();
            try (SteadyLoad load = new SteadyLoad(source.client())) {
                return load.measure(readers, cistern::usage);
            }
        }
    }

    private static void row(String name, Runs<SteadyLoad.Delays> runs, MarkdownReport report) {
        report.row(
                TABLE,
                "%s | %.1f | %.1f | %.0f | %,.0f",
                name,
                runs.median(SteadyLoad.Delays::median),
                runs.median(SteadyLoad.Delays::p99),
                runs.median(run -> LatencyBenchmark.percentOfCore(run.used())),
                runs.median(run -> run.used().peakMegabytes()));
    }
}
