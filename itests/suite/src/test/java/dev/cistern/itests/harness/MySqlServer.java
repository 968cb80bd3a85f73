package dev.cistern.itests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real MySQL or MariaDB on a free loopback port, with an account that has only the documented privileges. */
public final class MySqlServer implements AutoCloseable {
    public static final String USUAL = "mysql-8.4";
    public static final List<String> GTIDS = List.of("--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON");

    private static final List<String> OPTIONS =
            List.of("--sync-binlog=0", "--innodb-flush-log-at-trx-commit=2", "--max-allowed-packet=64M");
    private static final Map<String, MySqlServer> SHARED = new HashMap<>();

    private final String version;
    private final ServerProcess process;
    private final MySql client;

    public MySqlServer(String name, List<String> options) {
        this(USUAL, name, options);
    }

    public MySqlServer(String version, String name, List<String> options) {
        this.version = version;
        process = new ServerProcess(
                version, name, Stream.concat(OPTIONS.stream(), options.stream()).toList());
        client = new MySql(process.port());
        start();
        client.execute(
                "SET sql_log_bin = 0",
                "CREATE USER " + MySql.USER + " IDENTIFIED BY '" + MySql.PASSWORD.replace("\\", "\\\\") + "'",
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + MySql.USER);
    }

    /** The usual version, and in a full run the others too. */
    public static List<String> versions() {
        return System.getProperty("cistern.excluded", "").contains("slow")
                ? List.of(USUAL)
                : List.of(System.getProperty("cistern.mysql", "mysql-8.4,mysql-5.7,mysql-8.0,mysql-9,mariadb-10.11")
                        .split(","));
    }

    public static MySqlServer plain() {
        return plain(USUAL);
    }

    /** One with its version's defaults and without MySQL's GTIDs, that the tests share. */
    public static synchronized MySqlServer plain(String version) {
        return SHARED.computeIfAbsent(
                version + "-plain", name -> new MySqlServer(version, name, List.of("--loose-gtid-mode=OFF")));
    }

    public static MySqlServer withGtids() {
        return withGtids(USUAL);
    }

    /** One with GTIDs, in a zone far from UTC, that the tests share. */
    public static synchronized MySqlServer withGtids(String version) {
        List<String> options = Stream.concat(GTIDS.stream(), Stream.of("--default-time-zone=+05:45"))
                .toList();
        return SHARED.computeIfAbsent(version + "-gtid", name -> new MySqlServer(version, name, options));
    }

    public String version() {
        return version;
    }

    /** Whether its version starts with a name or a number, such as mariadb, 8 or 5.7. */
    public boolean is(String start) {
        return version.startsWith(start) || version.startsWith("mysql-" + start);
    }

    public MySql client() {
        return client;
    }

    public Path binlog(String file) {
        return process.data().resolve(file);
    }

    public ProcessHandle process() {
        return process.handle();
    }

    public void start() {
        process.start(() -> client.query("SELECT 1"));
    }

    public String program(String name) {
        return process.program(name);
    }

    /** One of the server's own client programs, logged in. */
    public ProcessBuilder clientCommand(String program, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(
                process.program(program),
                "--no-defaults",
                "--user=root",
                "--host=127.0.0.1",
                "--port=" + client.port(),
                "--default-character-set=utf8mb4");
        command.command().addAll(List.of(arguments));
        return command;
    }

    /** Runs a script with the server's own client. */
    public void runScript(String database, Path script) {
        Workspace.run(
                clientCommand(is("mariadb") ? "mariadb" : "mysql", database),
                Await.unchecked(() -> Files.readString(script)));
    }

    /** Makes it a replica that follows by GTID. */
    public void replicate(MySqlServer source) {
        String change = "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_PORT = "
                + source.client.port()
                + (is("mariadb") ? ", MASTER_USE_GTID = slave_pos" : ", MASTER_AUTO_POSITION = 1");
        client.execute(
                client.hasNewCommands()
                        ? change.replace("CHANGE MASTER", "CHANGE REPLICATION SOURCE")
                                .replace("MASTER", "SOURCE")
                        : change);
        replication("START");
    }

    /** Runs START or STOP on its replication. */
    public void replication(String verb) {
        client.execute(verb + (client.hasNewCommands() ? " REPLICA" : " SLAVE"));
    }

    /** All that it has logged, as a GTID set. */
    public String executed() {
        return client.value(is("mariadb") ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed");
    }

    /** Leaves only a new, empty binlog. */
    public void purge() {
        client.execute("FLUSH BINARY LOGS");
        String newest = client.logEnd().split(":")[0];
        // The server keeps a file for as long as it has not noticed that a reader of it has gone.
        Await.until("the purge", () -> {
            client.execute("PURGE BINARY LOGS TO '" + newest + "'");
            return client.query("SHOW BINARY LOGS").size() == 1;
        });
    }

    /** Shuts the server down in good order. */
    public void stop() {
        process.signal("TERM");
    }

    public void crash() {
        process.signal("KILL");
    }

    @Override
    public void close() {
        process.close();
    }
}
