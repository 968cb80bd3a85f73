package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Map;

/** MySQL 8.4 with its default binlog settings. */
final class MySqlSource implements BenchSource {
    private final MySqlServer server = new MySqlServer("bench-mysql", List.of());

    MySqlSource() {
        server.runScript("mysql", Workspace.resource("bench/mysql-setup.sql"));
    }

    @Override
    public Database client() {
        return server.client();
    }

    @Override
    public void prepare(DebeziumRunner debezium, int runs) {
        debezium.storeOffset(debeziumSettings(0));
    }

    @Override
    public Map<String, String> debeziumSettings(int run) {
        return Map.of(
                "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                "database.port", String.valueOf(server.client().port()),
                "database.user", "root",
                "database.server.id", "4242",
                "schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory",
                "schema.history.internal.file.filename", "history");
    }

    @Override
    public void write(String workload) {
        server.runScript("bench", Workspace.resource("bench/mysql-" + workload + ".sql"));
        server.stop();
        server.start();
    }

    @Override
    public void close() {
        server.close();
    }
}
