package dev.cistern.itests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real MySQL or MariaDB server on a free loopback port. Its capture account has only the documented privileges. */
public final class MySqlServer implements AutoCloseable {
    public static final String DEFAULT_VERSION = "mysql-8.4";
    public static final List<String> GTIDS = List.of("--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON");

    private static final List<String> OPTIONS =
            List.of("--sync-binlog=0", "--innodb-flush-log-at-trx-commit=2", "--max-allowed-packet=64M");
    private static final Map<String, MySqlServer> SHARED = new HashMap<>();

    private final String version;
    private final ServerProcess process;
    private final MySql client;

    public MySqlServer(String name, List<String> options) {
        this(DEFAULT_VERSION, name, options);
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

    /** Returns the versions to test: only the default version in a quick run, and all of them in a full run. */
    public static List<String> versions() {
        return System.getProperty("cistern.excluded", "").contains("slow")
                ? List.of(DEFAULT_VERSION)
                : List.of(System.getProperty("cistern.mysql", "mysql-8.4,mysql-5.7,mysql-8.0,mysql-9,mariadb-10.11")
                        .split(","));
    }

    public static MySqlServer plain() {
        return plain(DEFAULT_VERSION);
    }

    /** Returns the shared server of a version, with default settings and without MySQL's GTIDs. */
    public static synchronized MySqlServer plain(String version) {
        return SHARED.computeIfAbsent(
                version + "-plain", name -> new MySqlServer(version, name, List.of("--loose-gtid-mode=OFF")));
    }

    public static MySqlServer withGtids() {
        return withGtids(DEFAULT_VERSION);
    }

    /** Returns the shared server of a version that has GTIDs, and a time zone far from UTC. */
    public static synchronized MySqlServer withGtids(String version) {
        List<String> options = Stream.concat(GTIDS.stream(), Stream.of("--default-time-zone=+05:45"))
                .toList();
        return SHARED.computeIfAbsent(version + "-gtid", name -> new MySqlServer(version, name, options));
    }

    public String version() {
        return version;
    }

    /** Whether the server's version starts with the prefix, such as "mariadb", "8" or "5.7". */
    public boolean is(String prefix) {
        return version.startsWith(prefix) || version.startsWith("mysql-" + prefix);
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

    /** Shuts the server down cleanly, and starts it with further options. */
    public void restartWith(String... options) {
        process.signal("TERM");
        process.addOptions(List.of(options));
        start();
    }

    public String program(String name) {
        return process.program(name);
    }

    /** Returns a command that runs one of the server's client programs, logged in as root. */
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

    /** Makes this server a replica of the source, positioned by GTID. */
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

    /** Runs START REPLICA or STOP REPLICA, as the verb says, in the syntax of this version. */
    public void replication(String verb) {
        client.execute(verb + (client.hasNewCommands() ? " REPLICA" : " SLAVE"));
    }

    /** Returns the GTID set of all transactions that the server has logged. */
    public String executedGtids() {
        return client.value(is("mariadb") ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed");
    }

    /** Purges all binlogs, leaving only a new, empty file. */
    public void purge() {
        client.execute("FLUSH BINARY LOGS");
        String newest = client.logEnd().split(":")[0];
        // The server refuses to purge a file until it notices that the file's last reader has disconnected.
        Await.until("the purge", () -> {
            client.execute("PURGE BINARY LOGS TO '" + newest + "'");
            return client.query("SHOW BINARY LOGS").size() == 1;
        });
    }

    /** Shuts the server down cleanly. */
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
