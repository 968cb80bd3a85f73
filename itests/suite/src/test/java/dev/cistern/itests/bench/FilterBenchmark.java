package dev.cistern.itests.bench;

import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Path;
import java.util.List;

/**
 * Measures how fast Cistern skips the backlog of an excluded table. The baseline is mysqlbinlog, which only downloads
 * the same binlog.
 */
final class FilterBenchmark {
    private static final String TABLE = "Filtered backlog | Cistern, seconds | `mysqlbinlog --raw`, seconds | Ratio";

    /** The records of the two captured single-row transactions that mark the start and the end of the backlog. */
    private static final int EDGE_RECORDS = 6;

    private record Pass(double cistern, double mysqlbinlog) {}

    private FilterBenchmark() {}

    static void run(MarkdownReport report) {
        run(Workload.BULK, report);
        run(Workload.BULK.times(5), report);
    }

    private static void run(Workload workload, MarkdownReport report) {
        Runs<Pass> passes = new Runs<>();
        try (MySqlSource source = new MySqlSource();
                CisternRunner cistern = new CisternRunner()) {
            source.client().execute("CREATE DATABASE edges", "CREATE TABLE edges.t (id INT)", "FLUSH BINARY LOGS");
            String firstFile = source.client().logEnd().split(":")[0];
            cistern.prepare(source.client().storeSettings("edges"));
            source.write("INSERT INTO edges.t VALUES (1)", workload.call(), "INSERT INTO edges.t VALUES (2)");
            for (int run = 0; run < Benchmark.RUNS; run++) {
                DrainResult secondEdge = cistern.drain(run, 2, EDGE_RECORDS);
                try (StoreClient store = cistern.store(run)) {
                    List<String> rows = store.records("insert").stream()
                            .map(row -> row.get("after").toString())
                            .toList();
                    Replay.require(rows.equals(List.of("{\"id\":1}", "{\"id\":2}")), "Other rows were stored", rows);
                }
                cistern.close();
                passes.add(new Pass(1 / secondEdge.rowsPerSecond(), copy(source.server(), firstFile)));
            }
        }
        double cisternSeconds = passes.median(Pass::cistern);
        double mysqlbinlogSeconds = passes.median(Pass::mysqlbinlog);
        report.row(
                TABLE,
                "`mysql-%s` | %.2f | %.2f | %.2f",
                workload.name(),
                cisternSeconds,
                mysqlbinlogSeconds,
                cisternSeconds / mysqlbinlogSeconds);
    }

    private static double copy(MySqlServer server, String firstFile) {
        Path folder = Workspace.scratch("bench-mysqlbinlog");
        ProcessBuilder command = new ProcessBuilder(
                        server.program("mysqlbinlog"),
                        "--no-defaults",
                        "--user=root",
                        "--host=127.0.0.1",
                        "--port=" + server.client().port(),
                        "--ssl-mode=DISABLED",
                        "--read-from-remote-server",
                        "--raw",
                        "--to-last-log",
                        firstFile)
                .directory(folder.toFile());
        long startNanos = System.nanoTime();
        Workspace.run(command, "");
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        Replay.require(
                folder.resolve(firstFile).toFile().length()
                        == server.binlog(firstFile).toFile().length(),
                "mysqlbinlog did not copy all of a file",
                firstFile);
        Workspace.delete(folder);
        return seconds;
    }
}
