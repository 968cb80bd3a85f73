package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures {@code bin/binlog} and mysqlbinlog on one large binlog. Each writes into a pipe that counts the rows. */
final class InspectorBenchmark {

    private static final long ROWS = 3_400_000;
    private static final String PEER = "mysqlbinlog -v";

    /** A command to measure, and a shell pipeline that computes the row count from its output. */
    private record Contender(ProcessBuilder command, String counter) {}

    private InspectorBenchmark() {}

    static void run(MarkdownReport report) {
        try (MySqlServer server = new MySqlServer("bench-mysql", List.of());
                Installation cistern = new Installation("bench-inspector", Map.of())) {
            server.runScript("mysql", Workspace.resource("bench/mysql-setup.sql"));
            server.runScript("bench", Workspace.resource("bench/mysql-inspector.sql"));
            List<List<String>> logs = server.client().query("SHOW BINARY LOGS");
            Path binlog = server.binlog(logs.get(logs.size() - 2).get(0));
            String file = binlog.toString();
            String url = "--url=" + server.client().url().replace("//", "//root@");
            String statements = "grep -cE '^(### )?(INSERT|UPDATE|DELETE) '";
            Map<String, Contender> contenders = new LinkedHashMap<>();
            contenders.put(
                    PEER,
                    new Contender(
                            new ProcessBuilder(
                                    server.program("mysqlbinlog"),
                                    "--no-defaults",
                                    "-v",
                                    "--base64-output=DECODE-ROWS",
                                    file),
                            statements));
            contenders.put(
                    "binlog summary",
                    new Contender(
                            cistern.command("binlog", "summary", file),
                            "tr -d , | awk '/^Rows/ { print $2 + $4 + $6 }'"));
            contenders.put("binlog sql", new Contender(cistern.command("binlog", "sql", url, file), statements));
            contenders.put(
                    "binlog sql --flashback",
                    new Contender(cistern.command("binlog", "sql", "--flashback", url, file), statements));
            Map<String, Runs<Double>> seconds = new LinkedHashMap<>();
            for (int run = 0; run < Benchmark.RUNS; run++) {
                contenders.forEach((name, contender) ->
                        seconds.computeIfAbsent(name, unused -> new Runs<>()).add(time(contender)));
            }
            String header = "On " + (binlog.toFile().length() >> 20) + " MB | Seconds | Ratio";
            double peer = seconds.get(PEER).median(Double::doubleValue);
            seconds.forEach((name, times) -> {
                double median = times.median(Double::doubleValue);
                report.row(header, "`%s` | %.1f | %.1f", name, median, peer / median);
            });
        }
    }

    private static double time(Contender contender) {
        ProcessBuilder piped = new ProcessBuilder(
                "bash", "-o", "pipefail", "-c", "\"$@\" | { export LC_ALL=C; " + contender.counter + "; }", "bash");
        piped.command().addAll(contender.command.command());
        long startNanos = System.nanoTime();
        String counted = Workspace.run(piped, "").strip();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        if (!counted.equals(String.valueOf(ROWS))) {
            throw new IllegalStateException(contender.command.command() + " gave " + counted + " rows");
        }
        return seconds;
    }
}
