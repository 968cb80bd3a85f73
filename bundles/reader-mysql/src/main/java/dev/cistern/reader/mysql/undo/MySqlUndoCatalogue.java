package dev.cistern.reader.mysql.undo;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.undo.LiveTable;
import dev.cistern.api.undo.LiveTable.ColumnKind;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.mysql.sql.ForeignKeyClause;
import dev.cistern.mysql.sql.SqlMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes a server's tables for an undo. Not thread-safe. */
final class MySqlUndoCatalogue {
    private static final String FOREIGN_KEYS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME,
                   REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
            FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION""";
    private static final String COLUMNS = """
            SELECT COLUMN_NAME, EXTRA, COLLATION_NAME FROM information_schema.COLUMNS
            WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";
    private static final String TABLE = """
            SELECT t.TABLE_TYPE, t.ENGINE, e.TRANSACTIONS FROM information_schema.TABLES t
            LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE WHERE t.TABLE_SCHEMA = ? AND t.TABLE_NAME = ?""";

    private record ColumnRow(String name, String extra, String collation) {}

    private final MySqlConnections server;

    /** The rows of {@link #FOREIGN_KEYS}, by constraint. */
    private final Collection<List<List<String>>> constraints;

    MySqlUndoCatalogue(MySqlConnections server) {
        this.server = server;
        constraints = server.queryRows(FOREIGN_KEYS).stream()
                .collect(Collectors.groupingBy(row -> row.subList(0, 3), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    Optional<LiveTable> describe(TableId table) {
        return server.call(connection -> {
            JdbcSession session = new JdbcSession(
                    connection,
                    failure -> CisternException.retry(
                            "The catalogue of " + table + " cannot be read: " + failure.getMessage(), "Try again"));
            session.executeText("SET sql_mode = '', sql_quote_show_create = 1");
            Map<String, ColumnKind> columns = new LinkedHashMap<>();
            columnsOf(session, table)
                    .forEach(column -> columns.put(column.name, kindOf(column.extra.toUpperCase(Locale.ROOT))));
            List<ReferentialConstraint> keys = constraints.stream()
                    .filter(rows ->
                            childOf(rows).equals(table) || parentOf(rows).equals(table))
                    .map(rows -> constraintOf(session, rows))
                    .toList();
            return session.queryFirst(
                    TABLE, row -> new LiveTable(columns, keys, obstacleIn(row)), table.database(), table.table());
        });
    }

    private static @Nullable String obstacleIn(ResultSet row) throws SQLException {
        if (!row.getString(1).equals("BASE TABLE")) {
            return "is of the type " + row.getString(1);
        }
        return "YES".equals(row.getString(3))
                ? null
                : "has the engine " + row.getString(2) + ", which cannot roll back";
    }

    private static ColumnKind kindOf(String extra) {
        if (extra.matches(".*(VIRTUAL|STORED|PERSISTENT).*")) {
            return ColumnKind.GENERATED;
        }
        return extra.contains("ON UPDATE") ? ColumnKind.SET_ON_UPDATE : ColumnKind.PLAIN;
    }

    /** The view with a foreign key's actions needs more than the SELECT privilege, so they come from SHOW CREATE TABLE. */
    private static ReferentialConstraint constraintOf(JdbcSession session, List<List<String>> rows) {
        TableId child = childOf(rows);
        List<String> columns = rows.stream().map(row -> row.get(3)).toList();
        String create = session.call(connection -> MySqlCatalogue.createStatement(connection, child))
                .orElse("");
        Optional<ForeignKeyClause> clause = ForeignKeyClause.cascadingIn(create, SqlMode.PLAIN, child).stream()
                .filter(declared ->
                        declared.columns().equals(columns) && declared.parent().equals(parentOf(rows)))
                .findAny();
        Map<String, String> collations =
                columnsOf(session, child).stream().collect(Collectors.toMap(ColumnRow::name, ColumnRow::collation));
        return new ReferentialConstraint(
                child,
                columns,
                parentOf(rows),
                rows.stream().map(row -> row.get(6)).toList(),
                actionOf(clause.map(ForeignKeyClause::onDelete)),
                actionOf(clause.map(ForeignKeyClause::onUpdate)),
                columns.stream()
                        .map(column -> collations.getOrDefault(column, ""))
                        .toList());
    }

    private static Action actionOf(Optional<ForeignKeyClause.Action> declared) {
        return switch (declared.orElse(ForeignKeyClause.Action.RESTRICT)) {
            case RESTRICT -> Action.RESTRICT;
            case CASCADE -> Action.CASCADE;
            case SET_NULL -> Action.RESET;
        };
    }

    private static List<ColumnRow> columnsOf(JdbcSession session, TableId table) {
        return session.queryRows(
                COLUMNS,
                row -> new ColumnRow(
                        row.getString(1), JdbcSession.textOrEmpty(row, 2), JdbcSession.textOrEmpty(row, 3)),
                table.database(),
                table.table());
    }

    private static TableId childOf(List<List<String>> rows) {
        return TableId.of(rows.get(0).get(0), rows.get(0).get(1));
    }

    private static TableId parentOf(List<List<String>> rows) {
        return TableId.of(rows.get(0).get(4), rows.get(0).get(5));
    }
}
