package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What the faults strike: an installation on a volume of its own, which captures a MySQL and a PostgreSQL under load. */
final class FaultEnvironment implements AutoCloseable {
    final MySqlServer mysql;
    final PostgresServer postgres;
    /** Null where none can be mounted. */
    final LoopbackVolume volume;

    final Installation cistern;
    final List<LoadedPipeline> lanes;
    private final SchemaChurn churn;
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    /** The installation can be changed before its first start. */
    FaultEnvironment(String name, long seed, Consumer<Path> change) throws IOException {
        mysql = own(new MySqlServer(name + "-mysql", seed % 2 == 0 ? MySqlServer.GTIDS : List.of()));
        postgres = own(new PostgresServer(name + "-postgres", 18, PostgresServer.TEST_OPTIONS));
        volume = LoopbackVolume.isPossible() ? own(new LoopbackVolume(name, 384)) : null;
        cistern = own(new Installation(name + "/volume/cistern", Map.of("JAVA_MAX_MEM", "256M")));
        own(() -> keepLogs(name));
        change.accept(cistern.home());
        syncVolume();
        cistern.start().withSink("jdbc");

        mysql.client().recreate(LoadedPipeline.NAMESPACE);
        postgres.client().recreate(LoadedPipeline.NAMESPACE);
        WriteLoad.createTables(mysql.client(), LoadedPipeline.NAMESPACE);
        WriteLoad.createTables(postgres.client(), LoadedPipeline.NAMESPACE);
        // With whole before images, an update that is lost or repeated shows at the row's next change.
        postgres.client().execute("ALTER TABLE " + LoadedPipeline.NAMESPACE + ".ledger REPLICA IDENTITY FULL");
        lanes = List.of(
                own(new LoadedPipeline(mysql.client(), cistern.api().store("mysql"), seed)),
                own(new LoadedPipeline(postgres.client(), cistern.api().store("postgres"), seed + 100)));
        churn = own(new SchemaChurn(mysql.client()));
    }

    /** Ends the load, checks everything, and returns the number of records. */
    long finish() {
        churn.close();
        long records = lanes.stream().mapToLong(LoadedPipeline::finish).sum();
        Await.value(
                "only the lane's slot",
                () -> postgres.client().query("SELECT slot_name FROM pg_replication_slots"),
                slots -> slots.size() == 1);
        return records;
    }

    @Override
    public void close() throws Exception {
        if (!parts.isEmpty()) {
            try (AutoCloseable rest = this;
                    AutoCloseable last = parts.pop()) {
                // Each is closed even if another fails.
            }
        }
    }

    private void syncVolume() {
        if (volume != null) {
            volume.sync();
        }
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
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
