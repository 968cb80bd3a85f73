package dev.cistern.reader.mysql.schema;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.sql.DeclaredLabels;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.WireType;
import dev.cistern.binlog.text.MySqlCharset;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads today's table definitions from {@code information_schema}. */
public final class Catalogue {
    private static final Set<String> SYSTEM_DATABASES =
            Set.of("mysql", "sys", "information_schema", "performance_schema");
    private static final int NO_SUCH_TABLE = 1146;
    private static final int NO_SUCH_DATABASE = 1049;

    private static final String COLUMNS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, IS_NULLABLE,
                   COLUMN_DEFAULT, COALESCE(CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, -1) AS length,
                   COALESCE(NUMERIC_SCALE, DATETIME_PRECISION, -1) AS scale
            FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION""";
    private static final String KEYS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.STATISTICS
            WHERE INDEX_NAME = 'PRIMARY' AND %s ORDER BY SEQ_IN_INDEX""";
    private static final String TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE' AND %s""";

    private record Declared(Column column, MySqlCharset charset) {}

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final String condition;
    private final List<String> parameters;

    private Catalogue(Connection connection, String condition, List<String> parameters) {
        this.connection = connection;
        this.condition = condition;
        this.parameters = parameters;
    }

    /** Whether a table is the server's own. Those are never captured: some hold credentials. */
    public static boolean isSystem(TableId table) {
        return SYSTEM_DATABASES.contains(table.database());
    }

    static List<TableLayout> userTables(Connection connection) throws SQLException {
        return new Catalogue(connection, "TABLE_SCHEMA NOT IN (?, ?, ?, ?)", List.copyOf(SYSTEM_DATABASES)).layouts();
    }

    /** Empty if the table does not exist; fails if the account may not read it. */
    static Optional<TableLayout> table(Connection connection, TableId table) throws SQLException {
        // The catalogue takes no lock. This waits for DDL that is already in the log and not yet committed.
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT * FROM " + quote(table) + " LIMIT 0");
        } catch (SQLException e) {
            if (e.getErrorCode() == NO_SUCH_TABLE || e.getErrorCode() == NO_SUCH_DATABASE) {
                return Optional.empty();
            }
            throw e;
        }
        return new Catalogue(
                        connection, "TABLE_SCHEMA = ? AND TABLE_NAME = ?", List.of(table.database(), table.table()))
                .layouts().stream().findFirst();
    }

    static String quote(TableId table) {
        return quote(table.database()) + "." + quote(table.table());
    }

    static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private List<TableLayout> layouts() throws SQLException {
        Map<TableId, List<Declared>> columns = query(COLUMNS, Catalogue::declared);
        Map<TableId, List<String>> keys = query(KEYS, row -> row.getString("COLUMN_NAME"));
        columns.keySet().retainAll(query(TABLES, row -> true).keySet());
        List<TableLayout> layouts = new ArrayList<>();
        columns.forEach((table, declared) -> {
            List<String> names =
                    declared.stream().map(each -> each.column.name()).toList();
            List<Integer> key = keys.getOrDefault(table, List.of()).stream()
                    .map(names::indexOf)
                    .toList();
            // A key column is missing if DDL ran between the queries.
            if (!key.contains(-1)) {
                layouts.add(new TableLayout(
                        new TableDefinition(
                                table, declared.stream().map(Declared::column).toList(), key),
                        declared.stream().map(Declared::charset).toList()));
            }
        });
        return layouts;
    }

    private <T> Map<TableId, List<T>> query(String sql, RowReader<T> reader) throws SQLException {
        Map<TableId, List<T>> byTable = new LinkedHashMap<>();
        try (PreparedStatement statement = connection.prepareStatement(sql.replace("%s", condition))) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setString(i + 1, parameters.get(i));
            }
            statement.setFetchSize(1000);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    byTable.computeIfAbsent(
                                    TableId.of(rows.getString(1), rows.getString(2)), table -> new ArrayList<>())
                            .add(reader.read(rows));
                }
            }
        }
        return byTable;
    }

    private static Declared declared(ResultSet row) throws SQLException {
        String declaredType = row.getString("COLUMN_TYPE");
        MySqlCharset charset = MySqlCharset.named(requireNonNullElse(row.getString("CHARACTER_SET_NAME"), "binary"));
        // An unknown type fits no row, so it stops the store only if its table is captured.
        WireType wire = WireType.ofSqlType(row.getString("DATA_TYPE")).orElse(WireType.BLOB);
        Column column = new Column(
                row.getString("COLUMN_NAME"),
                wire.logicalType(declaredType.matches("[^']* unsigned.*"), charset),
                null,
                declaredType,
                row.getLong("length"),
                row.getInt("scale"),
                row.getString("IS_NULLABLE").equals("YES"),
                row.getString("COLUMN_DEFAULT"),
                wire.hasLabels() ? DeclaredLabels.of(declaredType) : List.of());
        return new Declared(column, charset);
    }
}
