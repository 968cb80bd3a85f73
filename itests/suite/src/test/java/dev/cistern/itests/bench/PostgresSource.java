package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** PostgreSQL 18 with its default decoding settings. */
final class PostgresSource implements BenchSource {
    private static final String WRITER_SESSION =
            "SET search_path = bench; SET enable_seqscan = off; SET synchronous_commit = off";

    private final PostgresServer server =
            new PostgresServer("bench-postgres", 18, List.of("--autovacuum=off", "--max_replication_slots=40"));
    private final Postgres superuser = server.client().asSuperuser();

    private String backlogEnd;

    PostgresSource() {
        server.client().recreate("bench");
        server.runScript("bench", Workspace.resource("bench/postgres-setup.sql"));
    }

    @Override
    public Database client() {
        return server.client();
    }

    @Override
    public void prepare(DebeziumRunner debezium) {
        superuser.execute(
                "ALTER DATABASE app RESET ALL",
                "CREATE PUBLICATION debezium FOR TABLE bench.t",
                "SELECT pg_create_logical_replication_slot('discarded', 'pgoutput')");
        superuser.execute(
                "SELECT pg_create_logical_replication_slot('debezium' || run, 'pgoutput') FROM generate_series(0, "
                        + (Benchmark.RUNS - 1) + ") run");
    }

    @Override
    public Map<String, String> debeziumSettings(int run) {
        return Map.of(
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "database.port", String.valueOf(superuser.port()),
                "database.user", "postgres",
                "database.dbname", "app",
                "plugin.name", "pgoutput",
                "publication.name", "debezium",
                "slot.name", "debezium" + run);
    }

    @Override
    public void write(String... statements) {
        client().execute(Stream.concat(Stream.of(WRITER_SESSION), Stream.of(statements))
                .toArray(String[]::new));
        backlogEnd =
                superuser.query("SELECT pg_current_wal_insert_lsn()").get(0).get(0);
        superuser.execute("CHECKPOINT");
    }

    ProcessHandle process() {
        return server.process();
    }

    @Override
    public BenchTarget newTarget() {
        return new PostgresTarget(superuser);
    }

    @Override
    public OptionalDouble discardBacklog() {
        superuser.execute("SELECT pg_copy_logical_replication_slot('discarded', 'run')");
        ProcessBuilder receiver = new ProcessBuilder(
                server.program("pg_recvlogical"),
                "--dbname=host=127.0.0.1 user=postgres dbname=app port=" + superuser.port(),
                "--slot=run",
                "--start",
                "--no-loop",
                "--file=/dev/null",
                "--fsync-interval=0",
                "--option=proto_version=1",
                "--option=publication_names=debezium",
                "--endpos=" + backlogEnd);
        double seconds = Runs.seconds(() -> Workspace.run(receiver, ""));
        Await.until(
                "the slot to be free",
                () -> !superuser.query("SELECT pg_drop_replication_slot('run')").isEmpty());
        return OptionalDouble.of(seconds);
    }

    @Override
    public void close() {
        server.close();
    }
}
