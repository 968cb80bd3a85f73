package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The system into which faults are injected: an installation on its own volume that captures a MySQL and a PostgreSQL
 * server, both under write load.
 */
final class FaultEnvironment implements AutoCloseable {
    final MySqlServer mysql;
    final PostgresServer postgres;
    /** Null if this machine cannot mount a loopback volume. */
    final LoopbackVolume volume;

    final Installation cistern;
    final List<LoadedPipeline> pipelines;
    private final SchemaChurn churn;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    /** Starts everything. The customiser gets the installation's home folder before the first start. */
    FaultEnvironment(String name, long seed, Consumer<Path> customiser) throws IOException {
        mysql = closeLater(new MySqlServer(name + "-mysql", seed % 2 == 0 ? MySqlServer.GTIDS : List.of()));
        postgres = closeLater(new PostgresServer(name + "-postgres", 18, PostgresServer.TEST_OPTIONS));
        volume = LoopbackVolume.isPossible() ? closeLater(new LoopbackVolume(name, 384)) : null;
        cistern = closeLater(new Installation(name + "/volume/cistern", Map.of("JAVA_MAX_MEM", "256M")));
        closeLater(() -> keepLogs(name));
        customiser.accept(cistern.home());
        syncVolume();
        cistern.start().withSink("jdbc");

        LoadedPipeline.prepare(mysql.client());
        LoadedPipeline.prepare(postgres.client());
        pipelines = List.of(
                closeLater(new LoadedPipeline(mysql.client(), cistern.api().store("mysql"), seed)),
                closeLater(new LoadedPipeline(postgres.client(), cistern.api().store("postgres"), seed + 100)));
        churn = closeLater(new SchemaChurn(mysql.client()));
    }

    /** Stops the load, runs the final checks, and returns the number of records stored. */
    long finish() {
        churn.close();
        long records = pipelines.stream().mapToLong(LoadedPipeline::finish).sum();
        Await.value(
                "only the pipeline's slot to remain",
                () -> postgres.client().query("SELECT slot_name FROM pg_replication_slots"),
                slots -> slots.size() == 1);
        return records;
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

    private void syncVolume() {
        if (volume != null) {
            volume.sync();
        }
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    private void keepLogs(String name) {
        Path home = cistern.home();
        Workspace.attempt(
                new ProcessBuilder(
                        "cp",
                        "-R",
                        home.resolve("data/log").toString(),
                        home.resolve("console.log").toString(),
                        home.resolve("stores").toString(),
                        Workspace.scratchPath(name).toString()),
                "");
    }
}
