package dev.cistern.binlog.connection;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Asks OceanBase's binlog service only what it is documented to answer, one thing at a time. */
final class OceanBaseBinlogService {
    private static final int GTID_COLUMN = 4;

    private OceanBaseBinlogService() {}

    /** It is no replica, and logs all rows, also those that a foreign key changes. */
    static MySqlServerInfo facts(Connection connection) throws SQLException {
        List<String> status = status(connection);
        // The variable is the database's, while the status is the service's own.
        boolean hasGtids = variable(connection, "gtid_mode").equals("ON")
                || (status.size() > GTID_COLUMN && !status.get(GTID_COLUMN).isEmpty());
        return new MySqlServerInfo(
                new ServerVersion(false, 5, 7),
                variable(connection, "server_uuid"),
                "ROW",
                !variable(connection, "lower_case_table_names").equals("0"),
                MySqlServerInfo.files(connection),
                pointOf(status),
                hasGtids && status.size() > GTID_COLUMN ? GtidPosition.parse(status.get(GTID_COLUMN)) : null,
                GtidPosition.parse(value(connection, "SELECT @@GLOBAL.GTID_PURGED", 0)),
                List.of(),
                "",
                false,
                true,
                true,
                Set.of(),
                Instant.ofEpochSecond(Long.parseLong(value(connection, "SELECT UNIX_TIMESTAMP() + 1", 0))));
    }

    /** How far it has converted, which trails the commits. */
    static BinlogOffset end(Connection connection) throws SQLException {
        return pointOf(status(connection));
    }

    private static List<String> status(Connection connection) throws SQLException {
        return MySqlServerInfo.rows(connection, "SHOW MASTER STATUS").stream()
                .findFirst()
                .orElseThrow(
                        () -> CisternException.retry(
                                "SHOW MASTER STATUS gives nothing, so the tenant has no binlog service running",
                                "Run CREATE BINLOG FOR TENANT on the service, and connect through OBProxy 4.2.1 or later with enable_binlog_service"));
    }

    private static BinlogOffset pointOf(List<String> status) {
        return new BinlogOffset(status.get(0), Long.parseLong(status.get(1)));
    }

    private static String variable(Connection connection, String name) throws SQLException {
        return value(connection, "SHOW GLOBAL VARIABLES LIKE '" + name + "'", 1);
    }

    private static String value(Connection connection, String query, int column) throws SQLException {
        return MySqlServerInfo.rows(connection, query).stream()
                .findFirst()
                .map(row -> row.get(column))
                .orElse("");
    }
}
