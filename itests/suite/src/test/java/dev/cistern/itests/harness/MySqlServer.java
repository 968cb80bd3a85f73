package dev.cistern.itests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real MySQL 8.4 on a free loopback port, with an account that has only the documented privileges. */
public final class MySqlServer implements AutoCloseable {
    public static final List<String> GTIDS = List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON");

    private static final Map<String, MySqlServer> SHARED = new HashMap<>();

    private final ServerProcess process;
    private final MySql client;

    public MySqlServer(String name, List<String> options) {
        Stream<String> quickCommits = Stream.of("--sync-binlog=0", "--innodb-flush-log-at-trx-commit=2");
        process = new ServerProcess(
                "mysql-8.4", name, Stream.concat(quickCommits, options.stream()).toList());
        client = new MySql(process.port());
        start();
        client.execute(
                "CREATE USER " + MySql.USER + " IDENTIFIED BY '" + MySql.PASSWORD.replace("\\", "\\\\") + "'",
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + MySql.USER);
    }

    /** One with MySQL's defaults, so without GTIDs, that the tests share. */
    public static synchronized MySqlServer plain() {
        return SHARED.computeIfAbsent("mysql-plain", name -> new MySqlServer(name, List.of()));
    }

    /** One with GTIDs, in a zone far from UTC, that the tests share. */
    public static synchronized MySqlServer withGtids() {
        List<String> options = Stream.concat(GTIDS.stream(), Stream.of("--default-time-zone=+05:45"))
                .toList();
        return SHARED.computeIfAbsent("mysql-gtid", name -> new MySqlServer(name, options));
    }

    public MySql client() {
        return client;
    }

    public Path binlog(String file) {
        return process.data().resolve(file);
    }

    public void start() {
        process.start(() -> client.query("SELECT 1"));
    }

    /** Runs a script with MySQL's own client. */
    public void runScript(String database, Path script) {
        ProcessBuilder mysql = new ProcessBuilder(
                process.program("mysql"),
                "--no-defaults",
                "--user=root",
                "--host=127.0.0.1",
                "--port=" + client.port(),
                "--default-character-set=utf8mb4",
                database);
        Workspace.run(mysql, Await.unchecked(() -> Files.readString(script)));
    }

    /** Shuts the server down in good order. */
    public void stop() {
        process.signal("TERM");
    }

    @Override
    public void close() {
        process.close();
    }
}
