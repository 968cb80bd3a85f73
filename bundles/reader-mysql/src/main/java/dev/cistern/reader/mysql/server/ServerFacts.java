package dev.cistern.reader.mysql.server;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server says of itself and its binlog.
 *
 * @param executed null unless every transaction has a GTID, like {@code purged}
 * @param logFilters its binlog-do-db and binlog-ignore-db; empty if it logs all
 */
public record ServerFacts(
        String uuid,
        boolean ignoresNameCase,
        LogPoint earliest,
        LogPoint end,
        @Nullable GtidSet executed,
        @Nullable GtidSet purged,
        String logFilters) {
    /** Reads the facts, and refuses a server whose log cannot be captured. */
    public static ServerFacts read(Connection connection) throws SQLException {
        List<String> general =
                firstRow(connection, "SELECT @@version, @@log_bin, @@global.binlog_format, @@lower_case_table_names");
        String version = general.get(0);
        requireRowLog(version, general.get(1).equals("1"), general.get(2));
        List<String> identity = firstRow(connection, "SELECT @@server_uuid, @@global.gtid_mode, @@global.gtid_purged");
        boolean gtids = identity.get(1).equals("ON");
        // 8.2 renamed the command, and 8.4 dropped the old name.
        boolean oldName = version.matches("(5\\.|8\\.[01]\\.).*");
        List<String> status = firstRow(connection, oldName ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
        return new ServerFacts(
                identity.get(0),
                !general.get(3).equals("0"),
                new LogPoint(firstRow(connection, "SHOW BINARY LOGS").get(0), LogPoint.FILE_START),
                new LogPoint(status.get(0), Long.parseLong(status.get(1))),
                gtids ? GtidSet.parse(status.get(4)) : null,
                gtids ? GtidSet.parse(identity.get(2)) : null,
                ((status.get(2).isEmpty() ? "" : "binlog-do-db=" + status.get(2))
                                + (status.get(3).isEmpty() ? "" : " binlog-ignore-db=" + status.get(3)))
                        .strip());
    }

    private static void requireRowLog(String version, boolean logs, String format) {
        if (version.contains("MariaDB") || version.matches("5\\.[0-6]\\..*")) {
            throw CisternException.fatal("The MySQL reader cannot read the server " + version, "Use MySQL 8.4");
        }
        if (!logs) {
            throw CisternException.fatal(
                    "The server writes no binlog (log_bin is OFF)",
                    "Restart it with log_bin and binlog_format=ROW, without skip-log-bin; then start the store");
        }
        if (!format.equals("ROW")) {
            throw CisternException.fatal(
                    "The server's binlog_format is " + format + ", so its log does not hold the changed rows",
                    "Run SET PERSIST binlog_format = 'ROW' and let applications reconnect; then start the store");
        }
    }

    private static List<String> firstRow(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            if (!result.next()) {
                throw new SQLException(sql + " returned nothing");
            }
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(requireNonNullElse(result.getString(i), ""));
            }
            return row;
        }
    }
}
