package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.TestCluster;
import dev.cistern.itests.harness.TestCluster.Node;
import dev.cistern.itests.harness.WriteLoad;
import java.io.File;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures three members that share this machine with the database, beside Debezium alone. */
final class ClusterBenchmark {
    private static final String CAPTURE = "Backlog | Three members, rows/s | Debezium alone, rows/s | Ratio"
            + " | Leader's CPU s per million rows | A follower's | Debezium's | Leader's peak MB | Bytes per row to each follower";
    private static final String LATENCY =
            "At 1,000 transactions/s, read from | Median, ms | p99, ms | That member's CPU, % of a core";
    private static final String TAKEOVER =
            "The leader of a store is | Source | From then to the next record, s | Longest";
    private static final String IDLE = "Idle stores | CPU of each member, % of a core | Peak MB | Threads";
    private static final int IDLE_STORES = 50;

    private record Drain(DrainResult leader, DrainResult follower, double bytesPerRow) {}

    private ClusterBenchmark() {}

    static void capture(Workload workload, MarkdownReport report) {
        Runs<Drain> runs = new Runs<>();
        Runs<DrainResult> peer = new Runs<>();
        try (BenchSource source = new MySqlSource();
                TestCluster cluster = newCluster()) {
            for (int run = 0; run < Benchmark.RUNS; run++) {
                cluster.api()
                        .store("run" + run)
                        .create(source.client().storeSettings("bench"))
                        .stop();
            }
            cluster.awaitAllUp().members().forEach(node -> node.cistern().close());
            DebeziumRunner debezium = DebeziumRunner.tuned();
            source.prepare(debezium);
            source.write(workload.call());
            for (int run = 0; run < Benchmark.RUNS; run++) {
                cluster.restart(cluster.members());
                cluster.awaitAllUp();
                // Three containers that boot at once keep compiling and syncing their bundles for this long.
                Await.pause(Duration.ofSeconds(12));
                Node leader = cluster.leaderOf("run" + run);
                Node follower = cluster.membersExcept(leader).get(0);
                runs.add(drain(leader, follower, "run" + run, workload));
                long digest = Replay.check(follower.api().store("run" + run), source.client(), workload.rows())
                        .digest();
                leader.api().store("run" + run).stop();
                cluster.members().forEach(node -> node.cistern().close());
                peer.add(debezium.drain(source.debeziumSettings(run), workload.rows(), digest));
            }
        }
        double rate = runs.median(run -> run.leader.rowsPerSecond());
        double peerRate = peer.median(DrainResult::rowsPerSecond);
        report.row(
                CAPTURE,
                "`mysql-%s` | %,.0f | %,.0f | %.1f | %.1f | %.1f | %.1f | %,.0f | %.0f",
                workload.name(),
                rate,
                peerRate,
                rate / peerRate,
                runs.median(run -> run.leader.cpuSecondsPerMillion()),
                runs.median(run -> run.follower.cpuSecondsPerMillion()),
                peer.median(DrainResult::cpuSecondsPerMillion),
                runs.median(run -> run.leader.peakMegabytes()),
                runs.median(Drain::bytesPerRow));
    }

    static void latency(MarkdownReport report) {
        try (MySqlSource source = new MySqlSource();
                TestCluster cluster = newCluster()) {
            for (String role : List.of("the leader", "a follower")) {
                Runs<SteadyLoad.Delays> runs = new Runs<>();
                for (int run = 0; run < Benchmark.RUNS; run++) {
                    source.client().execute("TRUNCATE bench.t");
                    try (StoreClient store =
                            cluster.api().store("steady").create(source.client().storeSettings("bench"))) {
                        Node leader = cluster.awaitAllUp().leaderOf("steady");
                        Node node = role.equals("the leader")
                                ? leader
                                : cluster.membersExcept(leader).get(0);
                        SteadyLoad.Arrivals consumer =
                                TailConsumer.of(node.api().store("steady"));
                        try (SteadyLoad load = new SteadyLoad(source.client())) {
                            runs.add(load.measure(List.of(consumer), () -> usageOf(node)));
                        }
                    }
                }
                report.row(
                        LATENCY,
                        "%s | %.1f | %.1f | %.0f",
                        role,
                        runs.median(SteadyLoad.Delays::median),
                        runs.median(SteadyLoad.Delays::p99),
                        runs.median(run -> LatencyBenchmark.percentOfCore(run.used())));
            }
        }
    }

    static void takeover(MarkdownReport report) {
        try (TestCluster cluster = newCluster()) {
            for (Database source : List.of(
                    MySqlServer.plain().client(), PostgresServer.shared(18).client())) {
                source.recreate("steady");
                try (WriteLoad load = new WriteLoad(source, "steady", 1, Duration.ofMillis(20), 2000);
                        StoreClient store = cluster.api().store("steady").create(source.storeSettings("steady"))) {
                    for (String signal : List.of("KILL", "STOP", "TERM")) {
                        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
                        Runs<Double> runs = new Runs<>();
                        for (int run = 0; run < Benchmark.RUNS; run++) {
                            double seconds = timeTakeover(cluster, signal);
                            all.accept(seconds);
                            runs.add(seconds);
                        }
                        String fault = Map.of("KILL", "killed", "STOP", "frozen", "TERM", "stopped in good order")
                                .get(signal);
                        report.row(
                                TAKEOVER,
                                "%s | %s | %.1f | %.1f",
                                fault,
                                source instanceof Postgres ? "PostgreSQL" : "MySQL",
                                runs.median(Double::doubleValue),
                                all.getMax());
                    }
                }
            }
        }
    }

    static void idle(MarkdownReport report) {
        MySql mysql = MySqlServer.plain().client();
        mysql.recreate("idle");
        try (TestCluster cluster = newCluster()) {
            for (int stores : new int[] {0, IDLE_STORES}) {
                IntStream.range(0, stores)
                        .forEach(i -> cluster.api().store("idle" + i).create(mysql.storeSettings("idle")));
                cluster.awaitAllUp();
                Await.pause(Duration.ofSeconds(stores == 0 ? 15 : 45));
                Map<Node, ResourceUsage> start =
                        cluster.members().stream().collect(Collectors.toMap(node -> node, ClusterBenchmark::usageOf));
                Await.pause(Duration.ofSeconds(15));
                Runs<ResourceUsage> members = new Runs<>();
                start.forEach((node, before) -> members.add(usageOf(node).since(before)));
                int threads = new File("/proc/"
                                + cluster.members().get(0).cistern().process().pid() + "/task")
                        .list()
                        .length;
                report.row(
                        IDLE,
                        "%d | %.1f | %,.0f | %d",
                        stores,
                        members.median(LatencyBenchmark::percentOfCore),
                        members.median(ResourceUsage::peakMegabytes),
                        threads);
            }
        }
    }

    /** The clock stops when the follower has the last record, so its work counts too. */
    private static Drain drain(Node leader, Node follower, String name, Workload workload) {
        StoreClient store = leader.api().store(name);
        store.start();
        long first = CisternRunner.awaitRecords(store, 1);
        ResourceUsage leaderStart = usageOf(leader);
        ResourceUsage followerStart = usageOf(follower);
        Replay.require(
                CisternRunner.awaitRecords(store, workload.records()) == workload.records(),
                "The log has too many records",
                name);
        follower.api().store(name).get("/records?from=" + workload.records()).ok();
        double rows = (double) workload.rows() * (workload.records() - first) / workload.records();
        return new Drain(
                DrainResult.of(rows, usageOf(leader).since(leaderStart)),
                DrainResult.of(rows, usageOf(follower).since(followerStart)),
                store.status().get("bytes").asDouble() / workload.rows());
    }

    private static double timeTakeover(TestCluster cluster, String signal) {
        cluster.awaitAllUp().avoid(List.of());
        Node leader = cluster.leaderOf("steady");
        StoreClient other = cluster.membersExcept(leader).get(0).api().store("steady");
        other.awaitRunning();
        double seconds = Runs.seconds(() -> {
            leader.signal(signal);
            long end = other.awaitStatus(
                            "a new leader",
                            status -> status.hasNonNull("node")
                                    && !status.get("node").asText().equals(leader.name()))
                    .get("nextOffset")
                    .asLong();
            other.awaitStatus("a new record", status -> status.get("nextOffset").asLong() > end);
        });
        if (signal.equals("STOP")) {
            leader.signal("CONT");
        } else {
            leader.cistern().stop();
            cluster.restart(List.of(leader));
        }
        return seconds;
    }

    private static TestCluster newCluster() {
        return new TestCluster("bench-member", Map.of()).withoutLinks().start();
    }

    private static ResourceUsage usageOf(Node node) {
        return ResourceUsage.of(node.cistern().process());
    }
}
