package dev.cistern.itests.bench;

import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Drains each backlog with Cistern and with Debezium, each in a fresh JVM, and prints the medians side by side. */
public final class Benchmark {
    private static final int RUNS = Integer.getInteger("runs", 3);
    private static final List<Workload> WORKLOADS =
            List.of(new Workload("bulk", 1_000_000, 1000), new Workload("oltp", 200_000, 50_000));

    /** A backlog of row changes. */
    record Workload(String name, long rows, long transactions) {}

    private Benchmark() {}

    /** The arguments name the workloads; with none, all run. */
    public static void main(String[] names) {
        List<String> table = new ArrayList<>();
        for (Workload workload : WORKLOADS) {
            if (names.length == 0 || List.of(names).contains(workload.name())) {
                table.addAll(compare(workload));
            }
        }
        System.out.printf(
                "%nMedians of %d runs on %d processors; every run's output was checked.%n%n",
                RUNS, Runtime.getRuntime().availableProcessors());
        System.out.println("| Backlog    | Engine   |    Rows/s | CPU s per million rows | Peak memory, MB |");
        System.out.println("|------------|----------|----------:|-----------------------:|----------------:|");
        table.forEach(System.out::println);
    }

    private static List<String> compare(Workload workload) {
        List<Measurement> ours = new ArrayList<>();
        List<Measurement> theirs = new ArrayList<>();
        try (MySqlServer server = new MySqlServer("bench-mysql", List.of())) {
            System.out.println("Writing the " + workload.name() + " backlog");
            server.runScript("mysql", Workspace.resource("bench/mysql-setup.sql"));
            try (CisternRunner cistern = new CisternRunner(server.client(), RUNS)) {
                DebeziumRunner debezium = new DebeziumRunner(server.client());
                server.runScript("bench", Workspace.resource("bench/mysql-" + workload.name() + ".sql"));
                // The server's own flushing would compete with the first run.
                server.stop();
                server.start();
                for (int run = 0; run < RUNS; run++) {
                    ours.add(report("Cistern", cistern.drain(run, workload)));
                    theirs.add(report("Debezium", debezium.drain(workload)));
                }
            }
        }
        Measurement cistern = Measurement.median(ours);
        Measurement debezium = Measurement.median(theirs);
        String backlog = "MySQL " + workload.name();
        return List.of(
                row(backlog, "Cistern", cistern),
                row(backlog, "Debezium", debezium),
                String.format(
                        Locale.ROOT,
                        "| %-10s | %-8s | %9.1f | %22.2f | %15.2f |",
                        backlog,
                        "ratio",
                        cistern.rowsPerSecond() / debezium.rowsPerSecond(),
                        cistern.cpuSecondsPerMillion() / debezium.cpuSecondsPerMillion(),
                        cistern.peakMegabytes() / debezium.peakMegabytes()));
    }

    private static Measurement report(String engine, Measurement run) {
        System.out.printf(Locale.ROOT, "  %-8s %,9.0f rows/s%n", engine, run.rowsPerSecond());
        return run;
    }

    private static String row(String backlog, String engine, Measurement result) {
        return String.format(
                Locale.ROOT,
                "| %-10s | %-8s | %,9.0f | %22.1f | %,15.0f |",
                backlog,
                engine,
                result.rowsPerSecond(),
                result.cpuSecondsPerMillion(),
                result.peakMegabytes());
    }
}
