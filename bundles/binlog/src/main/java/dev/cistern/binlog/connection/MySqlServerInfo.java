package dev.cistern.binlog.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.gtid.MariaDbGtidPosition;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A server's settings and binlog status at one moment.
 *
 * @param identity the server's UUID, or for MariaDB, which has none, a name based on its {@code server_id}
 * @param executedGtids the executed GTIDs; null unless every transaction has a GTID
 * @param lastGtidsByServer in MariaDB, the last GTID of each server in each replication domain
 * @param logFilters the {@code binlog-do-db} and {@code binlog-ignore-db} options; empty if every database is logged
 * @param logsCascades whether the binlog has the rows that cascading foreign keys change
 * @param serverIds the ids of the server and, if the account may list them, of its replicas
 * @param serverTime the server's time, rounded up to the next second
 */
public record MySqlServerInfo(
        ServerVersion version,
        String identity,
        String binlogFormat,
        boolean ignoresNameCase,
        List<String> binlogFiles,
        BinlogOffset binlogEnd,
        @Nullable GtidPosition executedGtids,
        GtidPosition purgedGtids,
        List<String> lastGtidsByServer,
        String logFilters,
        boolean replicating,
        boolean logsReplicaUpdates,
        boolean logsCascades,
        Set<Long> serverIds,
        Instant serverTime) {
    private static final String VARIABLES = """
            SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'log_bin', 'binlog_format', 'lower_case_table_names',
              'server_id', 'server_uuid', 'gtid_mode', 'log_slave_updates', 'log_replica_updates', 'innodb_native_foreign_keys', 'innodb_read_only')""";

    /** Queries the server, and fails if its binlog is disabled. */
    public static MySqlServerInfo read(Connection connection) throws SQLException {
        Map<String, String> variables = new HashMap<>();
        queryRows(connection, VARIABLES).forEach(row -> variables.put(row.get(0), row.get(1)));
        UnaryOperator<String> variable = name -> variables.getOrDefault(name, "");
        Predicate<String> isOn = name -> variable.apply(name).equals("ON");
        ServerVersion version = ServerVersion.parse(variable.apply("version"));
        if (isOn.test("innodb_read_only")) {
            throw CisternException.retry(
                    "The server is a read-only instance with no binlog, as an Aurora reader is",
                    "Point url at the cluster's writer endpoint. After a failover its DNS name needs a moment; Cistern keeps trying");
        }
        if (!isOn.test("log_bin")) {
            throw CisternException.fatal(
                    "The server writes no binlog (log_bin is OFF)",
                    "Restart it with log_bin and binlog_format=ROW, without skip-log-bin (for a managed service, see cdc:check); then start the store");
        }
        // MySQL 8.2 renamed these commands, and 8.4 removed the old names.
        boolean newNames = version.isMySqlAtLeast(8, 2);
        List<String> status = queryRows(connection, newNames ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .get(0);
        // SHOW VARIABLES truncates long values, so the GTID variables are read with SELECT.
        String gtidVariables = version.mariaDb() ? "@@gtid_binlog_pos, @@gtid_binlog_state" : "@@global.gtid_purged";
        String stateQuery = "SELECT UNIX_TIMESTAMP() + 1, " + gtidVariables;
        List<String> state = queryRows(connection, stateQuery).get(0);
        Set<Long> serverIds = new HashSet<>(Set.of(Long.valueOf(variable.apply("server_id"))));
        queryRowsIfAllowed(connection, newNames ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS")
                .forEach(row -> serverIds.add(Long.valueOf(row.get(0))));
        return new MySqlServerInfo(
                version,
                version.mariaDb() ? "mariadb-" + variable.apply("server_id") : variable.apply("server_uuid"),
                variable.apply("binlog_format"),
                !variable.apply("lower_case_table_names").equals("0"),
                binlogFiles(connection),
                new BinlogOffset(status.get(0), Long.parseLong(status.get(1))),
                version.mariaDb()
                        ? GtidPosition.parse(state.get(1))
                        : isOn.test("gtid_mode") ? GtidPosition.parse(status.get(4)) : null,
                version.mariaDb() ? MySqlGtidSet.EMPTY : GtidPosition.parse(state.get(1)),
                version.mariaDb() ? List.of(state.get(2).split(",", -1)) : List.of(),
                ((status.get(2).isEmpty() ? "" : "binlog-do-db=" + status.get(2))
                                + (status.get(3).isEmpty() ? "" : " binlog-ignore-db=" + status.get(3)))
                        .strip(),
                isReplicating(connection, version),
                isOn.test("log_slave_updates") || isOn.test("log_replica_updates"),
                variable.apply("innodb_native_foreign_keys").equals("OFF"),
                serverIds,
                Instant.ofEpochSecond(Long.parseLong(state.get(0))));
    }

    /** Lists the binlog's file names, oldest first. */
    public static List<String> binlogFiles(Connection connection) throws SQLException {
        return queryRows(connection, "SHOW BINARY LOGS").stream()
                .map(row -> row.get(0))
                .toList();
    }

    /**
     * Whether the server has executed all the given transactions. In MariaDB each GTID is compared with the last one
     * from the same server, because a higher sequence number from another server may belong to a diverged history.
     */
    public boolean hasExecuted(GtidPosition wanted) {
        if (wanted instanceof MariaDbGtidPosition domains) {
            return domains.lastByDomain().values().stream()
                    .allMatch(gtid -> lastGtidsByServer.stream()
                            .anyMatch(last -> last.startsWith(gtid.source() + "-")
                                    && GtidPosition.parse(last).contains(gtid)));
        }
        return executedGtids != null && executedGtids.containsAll(wanted);
    }

    private static boolean isReplicating(Connection connection, ServerVersion version) throws SQLException {
        if (version.mariaDb()) {
            // In MariaDB, SHOW SLAVE STATUS needs an extra privilege.
            return queryRows(connection, "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_running'").stream()
                    .anyMatch(row -> !row.get(1).equals("0"));
        }
        int sqlRunningColumn = 11;
        String query = version.isMySqlAtLeast(8, 2) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
        return queryRows(connection, query).stream()
                .anyMatch(row -> row.get(sqlRunningColumn).equals("Yes"));
    }

    private static List<List<String>> queryRowsIfAllowed(Connection connection, String sql) throws SQLException {
        try {
            return queryRows(connection, sql);
        } catch (SQLException e) {
            if (e.getErrorCode() == MySqlErrors.PRIVILEGE_MISSING) {
                return List.of();
            }
            throw e;
        }
    }

    /** Runs a query and returns its rows as text, with NULL as the empty string. */
    public static List<List<String>> queryRows(Connection connection, String sql) throws SQLException {
        // OceanBase's binlog service responds to an unsupported query with OK and no result set.
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.execute(sql) ? statement.getResultSet() : null) {
            List<List<String>> rows = new ArrayList<>();
            while (result != null && result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(requireNonNullElse(result.getString(i), ""));
                }
                rows.add(row);
            }
            return rows;
        }
    }
}
