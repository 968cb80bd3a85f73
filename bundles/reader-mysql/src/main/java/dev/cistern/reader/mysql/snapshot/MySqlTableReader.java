package dev.cistern.reader.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.connection.QueryConnection;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables for snapshots, from the server whose binlog the store reads. The snapshot thread uses it, and any thread
 * may close it.
 */
public final class MySqlTableReader implements TableReader {
    /**
     * Makes the server send values in their stored character set and in UTC, and overrides the server settings that
     * could truncate a result or keep an old read view open.
     */
    private static final String SESSION_SETUP = """
            SET NAMES utf8mb4, character_set_results = binary, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', autocommit = 1,
            sql_select_limit = 18446744073709551615, sql_big_selects = 1, max_sort_length = 16384, lock_wait_timeout = 5,
            wait_timeout = 3600 /*!50708 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */
            /*!80003 , information_schema_stats_expiry = 0 */""";

    private static final String LIST_TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COALESCE(TABLE_ROWS, 0) FROM information_schema.TABLES
            WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')
            AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')""";

    private static final String IS_SYSTEM_VERSIONED =
            "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND TABLE_TYPE = 'SYSTEM VERSIONED'";

    private final MySqlConnections server;
    private final MySqlServerInfo info;
    private final BinlogProgress progress;
    private @Nullable QueryConnection connection;

    /** Takes ownership of {@code server}, and closes it in {@link #close}. */
    public MySqlTableReader(MySqlConnections server, MySqlServerInfo info, BinlogProgress progress) {
        this.server = server;
        this.info = info;
        this.progress = progress;
    }

    @Override
    public List<ListedTable> tables() {
        return connection().queryRows(LIST_TABLES).stream()
                .map(row -> new ListedTable(TableId.of(row.get(0), row.get(1)), "", Long.parseLong(row.get(2))))
                .toList();
    }

    @Override
    public Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection) {
        return server.call(open -> {
            Optional<TableLayout> layout = MySqlCatalogue.readLayout(open, table);
            if (isMariaDb()) {
                refuseVersioned(open, table);
            }
            if (layout.isEmpty()) {
                return Optional.empty();
            }
            TableDefinition projected = projection.apply(layout.get().definition());
            return Optional.of(new KeyRangeScan(this, layout.get(), projected, KeyColumn.of(open, layout.get())));
        });
    }

    @Override
    public BinlogView view() {
        if (isMariaDb()) {
            // MariaDB reports the binlog coordinates up to which transactions are visible.
            List<List<String>> committed = connection().queryRows("SHOW STATUS LIKE 'binlog_snapshot_%'");
            Map<String, String> byName = committed.stream()
                    .collect(Collectors.toMap(row -> row.get(0).toLowerCase(Locale.ROOT), row -> row.get(1)));
            String file = requireNonNull(byName.get("binlog_snapshot_file"));
            long offset = Long.parseLong(byName.get("binlog_snapshot_position"));
            return new BinlogView(progress, new BinlogOffset(file, offset), 0, null);
        }
        // Query the binlog's end first. Each transaction before it has then either committed or is counted below.
        BinlogOffset binlogEnd = binlogEnd();
        long anonymous = Long.parseLong(firstRow("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
                .get(1));
        List<String> state =
                firstRow("SELECT @@global.gtid_owned, @@binlog_order_commits, @@gtid_mode, @@global.gtid_executed");
        // gtid_owned has one '#' for each owner of a GTID that is not yet committed. With binlog_order_commits off, any
        // earlier transaction may be the one that is still committing, so all of them are in doubt.
        long committing =
                anonymous + state.get(0).chars().filter(mark -> mark == '#').count();
        long inDoubt = committing == 0 || state.get(1).equals("1") ? committing : Integer.MAX_VALUE;
        GtidPosition executed = state.get(2).equals("ON") ? GtidPosition.parse(state.get(3)) : null;
        return new BinlogView(progress, binlogEnd, inDoubt, executed);
    }

    @Override
    public BooleanSupplier horizon() {
        BinlogOffset binlogEnd = binlogEnd();
        return () -> progress.hasDelivered(binlogEnd);
    }

    @Override
    public void close() {
        server.close();
    }

    boolean isMariaDb() {
        return info.version().mariaDb();
    }

    /** A wait until every transaction that the reader has seen so far is visible to queries. */
    Supplier<Optional<String>> barrier() {
        MySqlPosition latest = progress.latest();
        return () -> view().shows(latest)
                ? Optional.empty()
                : Optional.of("The server has yet to commit what it has logged up to " + latest.coordinates());
    }

    QueryConnection connection() {
        QueryConnection open = connection;
        if (open == null || !open.isOpen()) {
            open = server.openQueryConnection();
            open.queryRows(SESSION_SETUP);
            open.queryRows("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            String identity = isMariaDb() ? "CONCAT('mariadb-', @@server_id)" : "@@server_uuid";
            // Binlog coordinates from another server could not be compared with the reader's.
            if (!open.queryRows("SELECT " + identity).get(0).get(0).equals(info.identity())) {
                throw CisternException.retry(
                        "The url leads to another server than the one whose binlog the store reads",
                        "Point url at a single server, not at a load balancer");
            }
            connection = open;
        }
        return open;
    }

    /** For a system-versioned table the binlog holds history rows and hidden columns that SELECT does not return. */
    private static void refuseVersioned(Connection open, TableId table) throws SQLException {
        try (PreparedStatement statement = open.prepareStatement(IS_SYSTEM_VERSIONED)) {
            statement.setString(1, table.database());
            statement.setString(2, table.table());
            try (ResultSet found = statement.executeQuery()) {
                if (found.next()) {
                    throw CisternException.fatal(
                            "The table is system-versioned, and a snapshot would lack the history rows that its changes include",
                            "Load it with mariadb-dump --dump-history, or exclude it");
                }
            }
        }
    }

    private BinlogOffset binlogEnd() {
        List<String> status =
                firstRow(info.version().isMySqlAtLeast(8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
        return new BinlogOffset(status.get(0), Long.parseLong(status.get(1)));
    }

    private List<String> firstRow(String sql) {
        return connection().queryRows(sql).get(0);
    }
}
