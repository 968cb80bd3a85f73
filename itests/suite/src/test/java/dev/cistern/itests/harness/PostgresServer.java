package dev.cistern.itests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A real PostgreSQL server on a free loopback port. Its database overrides every setting that changes how values are
 * printed, to expose a reader that relies on the defaults.
 */
public final class PostgresServer implements AutoCloseable {
    /** Options that make the server stream even small transactions before they commit, and allow two-phase commits. */
    public static final List<String> TEST_OPTIONS =
            List.of("--logical_decoding_work_mem=64kB", "--max_prepared_transactions=5", "--fsync=off");

    private static final Map<Integer, PostgresServer> SHARED = new HashMap<>();

    private final ServerProcess process;
    private final Postgres client;

    public PostgresServer(String name, int version, List<String> options) {
        this(name, String.valueOf(version), options);
    }

    public PostgresServer(String name, String version, List<String> options) {
        process = new ServerProcess("postgres-" + version, name, options);
        client = new Postgres(process.port(), Postgres.USER);
        start();
        // Tests connect for every statement, so the default of 4,096 rounds of hashing would take much of their time.
        psql("postgres", "", """
                SELECT set_config(name, '16', false) FROM pg_settings WHERE name = 'scram_iterations';
                CREATE ROLE cdc LOGIN REPLICATION PASSWORD '%s';
                CREATE DATABASE app OWNER cdc;
                ALTER DATABASE app SET TimeZone = 'Asia/Kathmandu';
                ALTER DATABASE app SET DateStyle = 'German';
                ALTER DATABASE app SET IntervalStyle = 'iso_8601';
                ALTER DATABASE app SET bytea_output = 'escape';
                ALTER DATABASE app SET extra_float_digits = 0;
                """.formatted(Postgres.PASSWORD));
    }

    /** Starts a standby of a PostgreSQL 18, with a physical slot of the given name. */
    public PostgresServer(String name, PostgresServer primary) {
        process = new ServerProcess("postgres-18", name, TEST_OPTIONS);
        client = new Postgres(process.port(), Postgres.USER);
        Workspace.run(
                new ProcessBuilder(
                        process.program("pg_basebackup"),
                        "--pgdata=" + data(),
                        "--write-recovery-conf",
                        "--create-slot",
                        "--slot=" + name,
                        "--checkpoint=fast",
                        "--no-sync",
                        "--dbname=host=127.0.0.1 user=postgres dbname=postgres port=" + primary.client.port()),
                "");
        start();
    }

    /** Returns the server of a major version that all tests in this JVM share. */
    public static synchronized PostgresServer shared(int version) {
        return SHARED.computeIfAbsent(
                version, unused -> new PostgresServer("postgres-" + version, version, TEST_OPTIONS));
    }

    public Postgres client() {
        return client;
    }

    public String program(String name) {
        return process.program(name);
    }

    public Path data() {
        return process.data();
    }

    /** Drops the database {@code app} and creates it again with the given options of CREATE DATABASE. */
    public void recreateDatabase(String options) {
        psql("postgres", "", "DROP DATABASE app; CREATE DATABASE app OWNER cdc " + options);
    }

    public ProcessHandle process() {
        return process.handle();
    }

    public void start() {
        process.start(() -> psql("postgres", "", "SELECT 1"));
    }

    /** Runs a script with PostgreSQL's own client. */
    public void runScript(String schema, Path script) {
        psql("app", "-c search_path=" + schema + " -c role=cdc", Await.unchecked(() -> Files.readString(script)));
    }

    /** Ends all sessions and shuts the server down cleanly (PostgreSQL's fast shutdown). */
    public void stop() {
        process.signal("INT");
    }

    /** Stops the server at once, as a crash would. */
    public void stopImmediately() {
        process.signal("QUIT");
    }

    @Override
    public void close() {
        stopImmediately();
        process.close();
    }

    private String psql(String database, String options, String script) {
        ProcessBuilder psql = new ProcessBuilder(
                process.program("psql"),
                "-Xq",
                "-v",
                "ON_ERROR_STOP=1",
                "-h",
                "127.0.0.1",
                "-p",
                String.valueOf(client.port()),
                "-U",
                "postgres",
                database);
        psql.environment().putAll(Map.of("PGOPTIONS", options, "PGCLIENTENCODING", "UTF8"));
        return Workspace.run(psql, script);
    }
}
