package dev.cistern.reader.mysql.cascade;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.mysql.sql.ForeignKeyClause;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.mysql.sql.SqlMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Reads a server's cascading foreign keys. It parses SHOW CREATE TABLE, because the {@code information_schema} view with
 * their actions needs more than the SELECT privilege.
 */
public record ForeignKeyCatalogue(MySqlConnections server) {

    private static final String COLUMNS =
            "SELECT COLUMN_NAME, COALESCE(COLLATION_NAME, ''), COLUMN_KEY = 'PRI' FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

    private record ColumnInfo(String collation, boolean inPrimaryKey) {}

    /** Lists the included tables whose rows a foreign key can change. */
    public Set<TableId> cascadingTables(Predicate<TableId> included) {
        return readAll(included).stream().map(ForeignKey::child).collect(Collectors.toSet());
    }

    List<ForeignKey> readAll(Predicate<TableId> included) {
        return server.call(connection -> read(connection, MySqlCatalogue.referencingTables(connection, included)));
    }

    List<ForeignKey> read(Collection<TableId> tables) {
        return server.call(connection -> read(connection, tables));
    }

    private static List<ForeignKey> read(Connection connection, Collection<TableId> tables) throws SQLException {
        List<ForeignKey> keys = new ArrayList<>();
        MySqlServerInfo.queryRows(connection, "SET sql_mode = '', sql_quote_show_create = 1");
        for (TableId table : tables) {
            String sql = createStatement(connection, table);
            for (ForeignKeyClause clause : ForeignKeyClause.cascadingIn(sql, SqlMode.PLAIN, table)) {
                Map<String, ColumnInfo> own = columnsOf(connection, table);
                Map<String, ColumnInfo> parent = columnsOf(connection, clause.parent());
                ColumnInfo unknown = new ColumnInfo("", false);
                keys.add(new ForeignKey(
                        table,
                        clause,
                        new ForeignKey.Details(
                                clause.columns().stream()
                                        .map(name -> own.getOrDefault(name, unknown).collation)
                                        .toList(),
                                clause.parentColumns().stream()
                                        .allMatch(name -> parent.getOrDefault(name, unknown).inPrimaryKey),
                                feedsGeneratedColumn(sql, clause))));
            }
        }
        return keys;
    }

    private static String createStatement(Connection connection, TableId table) throws SQLException {
        try {
            return MySqlCatalogue.createStatement(connection, table).orElse("");
        } catch (SQLException e) {
            if (e.getErrorCode() == MySqlCatalogue.TABLE_ACCESS_DENIED) {
                return "";
            }
            throw e;
        }
    }

    /** The server prints each column on a line of its own, and quotes the names in its expression. */
    private static boolean feedsGeneratedColumn(String createStatement, ForeignKeyClause clause) {
        return createStatement
                .lines()
                .map(line -> line.toLowerCase(Locale.ROOT))
                .filter(line -> line.contains(" generated always as "))
                .anyMatch(line -> clause.columns().stream()
                        .anyMatch(name -> line.contains(Identifiers.quote(name.toLowerCase(Locale.ROOT)))));
    }

    private static Map<String, ColumnInfo> columnsOf(Connection connection, TableId table) throws SQLException {
        Map<String, ColumnInfo> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try (PreparedStatement statement = connection.prepareStatement(COLUMNS)) {
            statement.setString(1, table.database());
            statement.setString(2, table.table());
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    columns.put(rows.getString(1), new ColumnInfo(rows.getString(2), rows.getBoolean(3)));
                }
            }
        }
        return columns;
    }
}
