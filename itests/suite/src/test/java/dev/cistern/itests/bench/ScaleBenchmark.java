package dev.cistern.itests.bench;

import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures how capture, replay and startup scale with ten times as many tables, or ten times as many segments. */
final class ScaleBenchmark {
    private static final String TABLE =
            "Work | Rows | Segments | Capture, s | CPU s | Peak MB | Replay, s | Log, MB | Start, s | Read at start, MB";
    private static final int ROWS_PER_TABLE = 100;

    private record Result(
            DrainResult drain, double replaySeconds, double logBytes, int segments, ResourceUsage start) {}

    private ScaleBenchmark() {}

    /** Measures 1,000 and 10,000 tables, with one transaction per table. */
    static void tables(String name, Supplier<BenchSource> sources, MarkdownReport report) {
        for (int tables : new int[] {1000, 10_000}) {
            try (BenchSource source = sources.get();
                    CisternRunner cistern = new CisternRunner()) {
                source.write("CALL bench.add_rows(1, " + ROWS_PER_TABLE + ")", "CALL bench.add_tables(" + tables + ")");
                cistern.prepare(source.client().storeSettings("bench"));
                source.write(IntStream.range(0, tables)
                        .mapToObj(table -> "INSERT INTO bench.t" + table + " SELECT * FROM bench.t")
                        .toArray(String[]::new));
                Workload work = new Workload(
                        String.format(Locale.ROOT, "`%s`, %,d tables", name, tables),
                        "",
                        0,
                        (long) tables * ROWS_PER_TABLE,
                        tables);
                measure(cistern, work, report, store -> checkTables(store, tables));
            }
        }
    }

    static void segments(MarkdownReport report) {
        for (int rounds : new int[] {20, 200}) {
            Workload work =
                    new Workload("`mysql`, `segment.size=256KB`", "bulk", rounds, rounds * 10_000L, rounds * 10L);
            try (BenchSource source = new MySqlSource();
                    CisternRunner cistern = new CisternRunner()) {
                Map<String, String> settings = source.client().storeSettings("bench");
                settings.put("segment.size", "256KB");
                cistern.prepare(settings);
                source.write(work.call());
                measure(cistern, work, report, store -> Replay.check(store, source.client(), work.rows()));
            }
        }
    }

    private static void measure(
            CisternRunner cistern, Workload work, MarkdownReport report, Consumer<StoreClient> check) {
        Runs<Result> runs = new Runs<>();
        for (int run = 0; run < Benchmark.RUNS; run++) {
            DrainResult drain = cistern.drain(run, work.rows(), work.records());
            ResourceUsage start = cistern.restart();
            try (StoreClient store = cistern.store(run)) {
                ResourceUsage before = cistern.usage();
                PlainHttp.checksum(store);
                runs.add(new Result(
                        drain,
                        cistern.usage().since(before).seconds(),
                        store.status().get("bytes").asDouble(),
                        cistern.segments(run),
                        start));
                check.accept(store);
            }
        }
        report.row(
                TABLE,
                "%s | %,d | %.0f | %.1f | %.1f | %,.0f | %.1f | %,.0f | %.1f | %,.0f",
                work.name(),
                work.rows(),
                runs.median(Result::segments),
                runs.median(run -> work.rows() / run.drain.rowsPerSecond()),
                runs.median(run -> work.rows() * run.drain.cpuSecondsPerMillion() / 1e6),
                runs.median(run -> run.drain.peakMegabytes()),
                runs.median(Result::replaySeconds),
                runs.median(run -> run.logBytes / 1e6),
                runs.median(run -> run.start.seconds()),
                runs.median(run -> run.start.bytesRead() / 1e6));
    }

    private static void checkTables(StoreClient store, int tables) {
        try (BufferedReader lines = store.api().stream(store.path() + "/records")) {
            Map<String, Long> rows = lines.lines()
                    .filter(line -> line.contains("\"op\":\"insert\""))
                    .collect(Collectors.groupingBy(
                            line -> Replay.between(line, "\"table\":\"", '"'), Collectors.counting()));
            Replay.require(
                    rows.size() == tables && rows.values().stream().allMatch(count -> count == ROWS_PER_TABLE),
                    "Not every table has its rows",
                    rows.size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
