package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;

/** PostgreSQL 18. A subscription does not sync its commits by default, so it is measured both ways. */
final class PostgresTarget implements BenchTarget {
    private final PostgresServer server = new PostgresServer("bench-postgres-copy", 18, List.of("--wal_level=replica"));
    private final Postgres source;

    PostgresTarget(Postgres source) {
        this.source = source.asSuperuser();
    }

    @Override
    public Postgres client() {
        return server.client();
    }

    @Override
    public void prepare() {
        source.execute(
                "CREATE PUBLICATION subscribed FOR TABLE bench.t",
                "SELECT pg_create_logical_replication_slot('subscribed', 'pgoutput')");
    }

    @Override
    public Map<String, DoubleSupplier> replications() {
        return new TreeMap<>(Map.of(
                "A subscription, synced", () -> replicate("on"), "A subscription, not synced", () -> replicate("off")));
    }

    @Override
    public void close() {
        server.close();
    }

    /** The row of the highest id is written in the backlog's last few transactions. */
    private double replicate(String synchronousCommit) {
        Postgres subscriber = client().asSuperuser();
        client().recreate("bench");
        server.runScript("bench", Workspace.resource("bench/postgres-setup.sql"));
        source.execute("SELECT pg_copy_logical_replication_slot('subscribed', 'run')");
        List<List<String>> last = source.query("SELECT max(id) FROM bench.t");
        subscriber.execute(
                "CREATE SUBSCRIPTION run CONNECTION 'host=127.0.0.1 user=postgres dbname=app port=%d' PUBLICATION subscribed WITH (create_slot = false, copy_data = false, synchronous_commit = %s)"
                        .formatted(source.port(), synchronousCommit));
        Callable<List<List<String>>> highest = () -> {
            Await.pause(Duration.ofMillis(75));
            return subscriber.query("SELECT max(id) FROM bench.t");
        };
        Await.value("the first rows", highest, ids -> ids.get(0).get(0) != null);
        double seconds = Runs.seconds(() -> Await.value(
                "the last row",
                Duration.ofMinutes(10),
                highest,
                ids -> Long.parseLong(ids.get(0).get(0))
                        >= Long.parseLong(last.get(0).get(0))));
        Await.until(
                "the last transaction",
                () -> subscriber
                        .query(CopyBenchmark.SUMS + "bench.t")
                        .equals(source.query(CopyBenchmark.SUMS + "bench.t")));
        subscriber.execute("DROP SUBSCRIPTION run");
        return seconds;
    }
}
