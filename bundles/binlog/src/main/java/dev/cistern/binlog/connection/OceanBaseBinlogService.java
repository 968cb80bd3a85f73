package dev.cistern.binlog.connection;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads server information from OceanBase's binlog service. It uses only the queries that the service documents, with
 * one value per query.
 */
final class OceanBaseBinlogService {
    private static final int GTID_COLUMN = 4;

    private OceanBaseBinlogService() {}

    /** The service is never a replica, and it logs all rows, including those that cascading foreign keys change. */
    static MySqlServerInfo readServerInfo(Connection connection) throws SQLException {
        List<String> status = status(connection);
        // gtid_mode describes the database, whereas SHOW MASTER STATUS describes the binlog service, so either can show
        // that there are GTIDs.
        boolean hasGtids = variable(connection, "gtid_mode").equals("ON")
                || (status.size() > GTID_COLUMN && !status.get(GTID_COLUMN).isEmpty());
        return new MySqlServerInfo(
                new ServerVersion(false, 5, 7),
                variable(connection, "server_uuid"),
                "ROW",
                !variable(connection, "lower_case_table_names").equals("0"),
                MySqlServerInfo.binlogFiles(connection),
                positionOf(status),
                hasGtids && status.size() > GTID_COLUMN ? parseGtids(status.get(GTID_COLUMN)) : null,
                parseGtids(value(connection, "SELECT @@GLOBAL.GTID_PURGED", 0)),
                List.of(),
                "",
                false,
                true,
                true,
                Set.of(),
                Instant.ofEpochSecond(Long.parseLong(value(connection, "SELECT UNIX_TIMESTAMP() + 1", 0))));
    }

    /**
     * Returns the end of the binlog that the service has generated so far, which lags behind the database's commits.
     */
    static BinlogOffset readBinlogEnd(Connection connection) throws SQLException {
        return positionOf(status(connection));
    }

    /** A new service reports the empty range 1-0, and can start a range at 0, which no transaction has. */
    static GtidPosition parseGtids(String text) {
        return GtidPosition.parse(Stream.of(text.split(",", -1))
                .map(member -> member.strip().replaceAll(":[01]-0\\b", "").replaceAll(":0-", ":1-"))
                .filter(member -> member.contains(":"))
                .collect(Collectors.joining(",")));
    }

    private static List<String> status(Connection connection) throws SQLException {
        return MySqlServerInfo.queryRows(connection, "SHOW MASTER STATUS").stream()
                .findFirst()
                .orElseThrow(
                        () -> CisternException.retry(
                                "SHOW MASTER STATUS returns no row, so the tenant has no binlog service running",
                                "Run CREATE BINLOG FOR TENANT on the service, and connect through OBProxy 4.2.1 or later with enable_binlog_service"));
    }

    private static BinlogOffset positionOf(List<String> status) {
        return new BinlogOffset(status.get(0), Long.parseLong(status.get(1)));
    }

    private static String variable(Connection connection, String name) throws SQLException {
        return value(connection, "SHOW GLOBAL VARIABLES LIKE '" + name + "'", 1);
    }

    private static String value(Connection connection, String query, int column) throws SQLException {
        List<List<String>> rows = MySqlServerInfo.queryRows(connection, query);
        return rows.isEmpty() ? "" : rows.get(0).get(column);
    }
}
