package dev.cistern.itests.bench;

import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Map;

/** MySQL 8.4 with its default binlog settings. */
final class MySqlSource implements BenchSource {
    private final MySqlServer server =
            new MySqlServer("bench-mysql", List.of("--innodb-buffer-pool-size=1G", "--innodb-doublewrite=OFF"));

    MySqlSource() {
        server.runScript("mysql", Workspace.resource("bench/mysql-setup.sql"));
    }

    MySqlServer server() {
        return server;
    }

    @Override
    public MySql client() {
        return server.client();
    }

    @Override
    public void prepare(DebeziumRunner debezium) {
        debezium.storeOffset(debeziumSettings(0));
    }

    @Override
    public Map<String, String> debeziumSettings(int run) {
        return Map.of(
                "connector.class",
                "io.debezium.connector.mysql.MySqlConnector",
                "database.port",
                String.valueOf(server.client().port()),
                "database.user",
                "root",
                // Cistern does not use TLS on loopback either, so the comparison is fair.
                "database.ssl.mode",
                "disabled",
                "database.server.id",
                "4242",
                "schema.history.internal",
                "io.debezium.storage.file.history.FileSchemaHistory",
                "schema.history.internal.file.filename",
                "history");
    }

    @Override
    public void write(String... statements) {
        client().execute(statements);
        server.stop();
        server.start();
    }

    @Override
    public BenchTarget newTarget() {
        return new MySqlTarget(client());
    }

    @Override
    public void close() {
        server.close();
    }
}
