package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.TestCluster;
import dev.cistern.itests.harness.TestCluster.Node;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three members, each with its own disk, that capture a MySQL and a PostgreSQL server under load. All clients go through a load balancer. */
final class ClusterEnvironment implements AutoCloseable {
    final MySqlServer mysql;
    final TestCluster cluster;
    final List<LoadedPipeline> pipelines;

    /** Empty if this machine cannot mount loopback volumes. */
    final Map<String, LoopbackVolume> volumes = new HashMap<>();

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private Duration longestTakeover = Duration.ZERO;

    /** The customiser gets each installation's home folder before its first start. */
    ClusterEnvironment(String name, long seed, Consumer<Path> customiser) throws IOException {
        mysql = closeLater(new MySqlServer(name + "-mysql", seed % 2 == 0 ? MySqlServer.GTIDS : List.of()));
        PostgresServer postgres = closeLater(new PostgresServer(name + "-postgres", 18, PostgresServer.TEST_OPTIONS));
        resources.push(() -> volumes.values().forEach(LoopbackVolume::close));
        cluster = closeLater(new TestCluster(
                name, Map.of("JAVA_MAX_MEM", "256M"), member -> diskOf(name + "-" + member + "-disk", member)));
        for (String member : List.of("a", "b", "c", "d")) {
            customiser.accept(cluster.node(member).cistern().compilingQuickly().home());
        }
        cluster.start().withSink("jdbc");
        pipelines = List.of(
                pipelineOf(mysql.client(), "mysql", seed), pipelineOf(postgres.client(), "postgres", seed + 100));
        cluster.awaitAllUp();
    }

    /** Mostly a member that leads a store, since its loss is the harder case. */
    Node victim(Random random) {
        List<Node> members = cluster.members();
        return random.nextInt(4) == 0
                ? members.get(random.nextInt(members.size()))
                : cluster.leaderOf(random.nextBoolean() ? "mysql" : "postgres");
    }

    /** Waits until the other members run both stores. */
    void awaitTakeoverFrom(Node lost) {
        long startNanos = System.nanoTime();
        for (LoadedPipeline pipeline : pipelines) {
            Await.value(
                    "a takeover",
                    () -> cluster.membersExcept(lost)
                            .get(0)
                            .api()
                            .send("GET", pipeline.store().path(), null)
                            .ok()
                            .json(),
                    status -> status.hasNonNull("node")
                            && !status.get("node").asText().equals(lost.name())
                            && status.get("state").asText().matches("RUNNING|FAILED"));
        }
        longestTakeover = Collections.max(List.of(longestTakeover, Duration.ofNanos(System.nanoTime() - startNanos)));
        cluster.avoid(List.of(lost));
        pipelines.forEach(LoadedPipeline::awaitProgress);
    }

    void awaitRecovery() {
        cluster.awaitAllUp().avoid(List.of());
        pipelines.forEach(LoadedPipeline::awaitRecovery);
    }

    Duration longestTakeover() {
        return longestTakeover;
    }

    @Override
    public void close() throws Exception {
        if (!resources.isEmpty()) {
            try (AutoCloseable rest = this;
                    AutoCloseable last = resources.pop()) {
                // The recursion closes the resources in reverse order, and closes each one even if another throws.
            }
        }
    }

    private LoadedPipeline pipelineOf(Database source, String store, long seed) throws IOException {
        LoadedPipeline.prepare(source);
        LoadedPipeline pipeline = closeLater(new LoadedPipeline(
                source,
                cluster.api().store(store),
                () -> cluster.members().stream()
                        .map(node -> node.api().store(store))
                        .toList(),
                seed));
        // With enough rows and small chunks, a snapshot lasts through a fault, and most commits hold a part of it.
        pipeline.store().send("PATCH", "", Map.of("snapshot.chunk", "5")).ok();
        source.execute(IntStream.rangeClosed(1, 1500)
                .mapToObj(id -> "(-" + id + ", 0)")
                .collect(Collectors.joining(
                        ", ", "INSERT INTO " + LoadedPipeline.NAMESPACE + ".ledger (id, version) VALUES ", "")));
        return pipeline;
    }

    private Path diskOf(String folder, String member) {
        if (!LoopbackVolume.isPossible()) {
            return Workspace.scratch(folder);
        }
        volumes.put(member, new LoopbackVolume(folder, 512));
        return Await.unchecked(
                () -> Files.createDirectory(volumes.get(member).root().resolve("stores")));
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }
}
