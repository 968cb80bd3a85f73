package dev.cistern.itests.oceanbase;

import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands in for OceanBase's binlog service. It is a real MySQL 5.7, which that service imitates, reached through the
 * service's URL scheme and login format.
 */
public record BinlogService(MySql client) implements Database {
    private static final String USER = "cdc@sales#east";

    public static BinlogService shared() {
        MySql client = MySqlServer.withGtids("mysql-5.7").client();
        client.execute(
                "SET sql_log_bin = 0",
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '" + USER + "' IDENTIFIED BY 'pw'");
        return new BinlogService(client);
    }

    @Override
    public int port() {
        return client.port();
    }

    @Override
    public Connection connect() throws SQLException {
        return client.connect();
    }

    @Override
    public Map<String, String> storeSettings(String namespace) {
        return new HashMap<>(Map.of(
                "url",
                "oceanbase-binlog://127.0.0.1:" + port(),
                "user",
                USER,
                "password",
                "pw",
                "include",
                namespace + ".*"));
    }

    @Override
    public void recreate(String namespace) {
        client.recreate(namespace);
    }

    @Override
    public List<String> tables(String namespace) {
        return client.tables(namespace);
    }

    @Override
    public List<Map<String, Object>> select(String namespace, String table) {
        return client.select(namespace, table);
    }
}
