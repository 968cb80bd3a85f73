package dev.cistern.itests.bench;

import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** MySQL 8.4, which as a replica has its default of four workers. */
final class MySqlTarget implements BenchTarget {
    private final MySqlServer server = new MySqlServer(
            "bench-mysql-copy",
            List.of(
                    "--innodb-buffer-pool-size=1G",
                    "--innodb-redo-log-capacity=1G",
                    "--server-id=2",
                    "--sync-binlog=1",
                    "--innodb-flush-log-at-trx-commit=1"));
    private final MySql source;
    private String start;

    MySqlTarget(MySql source) {
        this.source = source;
    }

    @Override
    public MySql client() {
        return server.client();
    }

    @Override
    public void prepare() {
        start = source.logEnd();
    }

    @Override
    public Map<String, DoubleSupplier> replications() {
        return Map.of("A MySQL replica", this::replicate);
    }

    @Override
    public void close() {
        server.close();
    }

    private double replicate() {
        server.runScript("mysql", Workspace.resource("bench/mysql-setup.sql"));
        String[] from = start.split(":");
        String[] to = source.logEnd().split(":");
        client().execute(
                        "RESET REPLICA ALL",
                        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root', SOURCE_PORT = %d, SOURCE_LOG_FILE = '%s', SOURCE_LOG_POS = %s"
                                .formatted(source.port(), from[0], from[1]));
        double seconds = Runs.seconds(
                () -> client().execute("START REPLICA", "SELECT SOURCE_POS_WAIT('%s', %s)".formatted(to[0], to[1])));
        client().execute("STOP REPLICA");
        return seconds;
    }
}
