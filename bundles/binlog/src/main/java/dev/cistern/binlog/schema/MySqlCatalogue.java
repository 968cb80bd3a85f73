package dev.cistern.binlog.schema;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.EnumLabels;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.mysql.sql.WireType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current table definitions from a server's {@code information_schema}. Each instance is one selection of
 * tables, given as an SQL condition and a filter on the results.
 */
public record MySqlCatalogue(
        Connection connection, String condition, List<String> parameters, Predicate<TableId> included) {
    private static final List<String> SYSTEM_DATABASES =
            List.of("mysql", "sys", "information_schema", "performance_schema");
    /** OceanBase ends a query after 10 seconds by default. Other servers ignore this hint. */
    private static final String LONG_TIMEOUT = "/*+ QUERY_TIMEOUT(600000000) */";

    private static final String USER_TABLES = "TABLE_SCHEMA NOT IN (?, ?, ?, ?)";
    /** The most excluded tables whose definitions a baseline keeps, and the most table names that a query lists. */
    private static final int MAX_LISTED_TABLES = 1000;

    private static final String NAMES =
            "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE IN ('VIEW', 'SEQUENCE') FROM information_schema.TABLES WHERE %s";
    private static final String COLUMN_NAMES =
            "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION";

    /** The error codes for an unknown database, column and table. */
    private static final Set<Integer> NOT_FOUND_ERRORS = Set.of(1049, 1054, 1146);

    public static final int TABLE_ACCESS_DENIED = 1142;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private static final String COLUMNS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, IS_NULLABLE,
                   COLUMN_DEFAULT, EXTRA,
              COALESCE(CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, -1) AS length,
                   COALESCE(NUMERIC_SCALE, DATETIME_PRECISION, -1) AS scale, @@version LIKE '%MariaDB%' AS maria
            FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION""";
    private static final String KEYS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, IF(INDEX_NAME = 'PRIMARY', COLUMN_NAME, '') AS part
            FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND %s ORDER BY SEQ_IN_INDEX""";
    private static final String TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, IF(TABLE_TYPE IN ('VIEW', 'SEQUENCE'), '', TABLE_COLLATION) AS sorting
            FROM information_schema.TABLES WHERE %s""";
    private static final String FOREIGN_KEYS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME FROM information_schema.KEY_COLUMN_USAGE
            WHERE REFERENCED_TABLE_NAME IS NOT NULL AND %s""";

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Whether a table is in a system database. System tables are never captured, because some hold credentials. */
    public static boolean isSystem(TableId table) {
        return SYSTEM_DATABASES.contains(table.database());
    }

    /** Lists the tables outside the system databases, without views and sequences. */
    public static List<TableId> tableNames(Connection connection) throws SQLException {
        return namesByIsView(connection).getOrDefault(false, List.of());
    }

    public static Map<TableId, List<String>> columnNames(Connection connection, Collection<TableId> tables)
            throws SQLException {
        return ofTables(connection, tables).query(COLUMN_NAMES, row -> row.getString(3));
    }

    /** Reads the definitions of all databases and tables. Excluded tables are omitted if there are many of them. */
    public static SchemaBaseline readBaseline(Connection connection, Predicate<TableId> included) throws SQLException {
        Map<String, MySqlCharset> databases = new HashMap<>();
        String query = "SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME FROM information_schema.SCHEMATA";
        for (List<String> row : MySqlServerInfo.queryRows(connection, query)) {
            databases.put(row.get(0), MySqlCharset.named(row.get(1)));
        }
        Map<Boolean, List<TableId>> byIncluded =
                tableNames(connection).stream().collect(Collectors.partitioningBy(included));
        List<TableId> excluded = byIncluded.getOrDefault(false, List.of());
        if (excluded.size() <= MAX_LISTED_TABLES) {
            return new SchemaBaseline(
                    databases, Set.of(), ofUserTables(connection, table -> true).readTableStates());
        }
        Map<TableId, TableState> tables =
                ofTables(connection, byIncluded.getOrDefault(true, List.of())).readTableStates();
        namesByIsView(connection)
                .getOrDefault(true, List.of())
                .forEach(view -> tables.put(view, TableState.NoTable.VIEW_OR_SEQUENCE));
        return new SchemaBaseline(
                databases, excluded.stream().map(TableId::database).collect(Collectors.toSet()), tables);
    }

    /**
     * Reads one table's layout. Returns empty if the table does not exist, and fails if the account may not read it.
     */
    public static Optional<TableLayout> readLayout(Connection connection, TableId table) throws SQLException {
        // Reading information_schema takes no metadata lock. This query does, so it waits for DDL that is already in
        // the binlog but not yet committed.
        firstValue(connection, "SELECT 1 FROM " + Identifiers.quote(table) + " LIMIT 0", 1);
        List<String> name = List.of(table.database(), table.table());
        MySqlCatalogue catalogue =
                new MySqlCatalogue(connection, "TABLE_SCHEMA = ? AND TABLE_NAME = ?", name, any -> true);
        return catalogue.readTableStates().values().stream()
                .filter(TableState.Known.class::isInstance)
                .map(known -> ((TableState.Known) known).layout())
                .findFirst();
    }

    /**
     * Waits for DDL that is committing, and keeps other DDL from committing until the transaction ends. Returns false if the
     * table does not exist, if the account may not read it, or if the wait times out.
     */
    public static boolean lockDefinition(Connection connection, TableId table) throws SQLException {
        try {
            return firstValue(connection, "SELECT COUNT(*) FROM " + Identifiers.quote(table) + " WHERE FALSE", 1)
                    .isPresent();
        } catch (SQLException e) {
            if (e.getErrorCode() == TABLE_ACCESS_DENIED || e.getErrorCode() == LOCK_WAIT_TIMEOUT) {
                return false;
            }
            throw e;
        }
    }

    /** Reads the label of an ENUM or SET member, whose index starts at 0, from any row that has that member. */
    public static Optional<String> readLabel(Connection connection, TableId table, Column column, int member)
            throws SQLException {
        String name = Identifiers.quote(column.name());
        // A SET value lists its members in order, so the label's index is the number of bits set up to this member.
        String query = column.type() == LogicalType.ENUM
                ? "SELECT " + name + " FROM " + Identifiers.quote(table) + " WHERE " + name + " + 0 = " + (member + 1)
                : "SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(" + name + ", ',', BIT_COUNT(" + name + " << " + (63 - member)
                        + ")), ',', -1) FROM " + Identifiers.quote(table) + " WHERE " + name + " >> " + member + " & 1";
        return firstValue(connection, query + " LIMIT 1", 1);
    }

    /** Lists the included tables that have a foreign key. */
    public static Set<TableId> referencingTables(Connection connection, Predicate<TableId> included)
            throws SQLException {
        return ofUserTables(connection, included)
                .query(FOREIGN_KEYS, row -> true)
                .keySet();
    }

    /** Returns a table's SHOW CREATE TABLE; empty if the table does not exist. It waits for DDL that is committing. */
    public static Optional<String> createStatement(Connection connection, TableId table) throws SQLException {
        return firstValue(connection, "SHOW CREATE TABLE " + Identifiers.quote(table), 2);
    }

    private static MySqlCatalogue ofUserTables(Connection connection, Predicate<TableId> included) {
        return new MySqlCatalogue(connection, USER_TABLES, SYSTEM_DATABASES, included);
    }

    /** Selects the given tables. Naming a few tables in the query saves the server from describing all of them. */
    private static MySqlCatalogue ofTables(Connection connection, Collection<TableId> tables) {
        Predicate<TableId> included = Set.copyOf(tables)::contains;
        if (tables.size() > MAX_LISTED_TABLES) {
            return ofUserTables(connection, included);
        }
        List<String> names = tables.stream().map(TableId::table).toList();
        return new MySqlCatalogue(connection, "TABLE_NAME IN (''" + ", ?".repeat(names.size()) + ")", names, included);
    }

    /** Lists the user databases' views and sequences under true, and their tables under false. */
    private static Map<Boolean, List<TableId>> namesByIsView(Connection connection) throws SQLException {
        Map<TableId, List<Boolean>> isView =
                ofUserTables(connection, table -> true).query(NAMES, row -> row.getBoolean(3));
        return isView.entrySet().stream()
                .collect(Collectors.partitioningBy(
                        entry -> entry.getValue().contains(true),
                        Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
    }

    private static Optional<String> firstValue(Connection connection, String query, int column) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? Optional.ofNullable(result.getString(column)) : Optional.empty();
        } catch (SQLException e) {
            if (NOT_FOUND_ERRORS.contains(e.getErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Map<TableId, TableState> readTableStates() throws SQLException {
        // Make generated invisible primary keys visible. OceanBase, which reports version 5.7, may ignore the version
        // in a versioned comment, so it is not sent this statement.
        if (connection.getMetaData().getDatabaseMajorVersion() > 5) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(
                        "SET @unused = 0 /*!80030 , SESSION show_gipk_in_create_table_and_information_schema = ON */");
            }
        }
        Map<TableId, List<DeclaredColumn>> columns = query(COLUMNS, MySqlCatalogue::readColumn);
        Map<TableId, List<String>> uniqueParts = query(KEYS, row -> row.getString("part"));
        Map<TableId, TableState> tables = new LinkedHashMap<>();
        query(TABLES, row -> requireNonNullElse(row.getString("sorting"), "unknown"))
                .forEach((table, collation) -> {
                    List<String> parts = uniqueParts.getOrDefault(table, List.of());
                    tables.put(table, describe(table, columns.getOrDefault(table, List.of()), parts, collation.get(0)));
                });
        return tables;
    }

    /**
     * {@code uniqueParts} has the primary key's column names, and an empty string for each column of another unique
     * key. The collation is empty for a view or a sequence.
     */
    private static TableState describe(
            TableId table, List<DeclaredColumn> declaredColumns, List<String> uniqueParts, String collation) {
        if (collation.isEmpty()) {
            return TableState.NoTable.VIEW_OR_SEQUENCE;
        }
        List<Column> columns =
                declaredColumns.stream().map(DeclaredColumn::column).toList();
        List<String> names = columns.stream().map(Column::name).toList();
        List<Integer> key = uniqueParts.stream()
                .filter(part -> !part.isEmpty())
                .map(names::indexOf)
                .toList();
        if (columns.isEmpty() || key.contains(-1)) {
            return new TableState.Unknown("the catalogue did not show all of its columns");
        }
        return new TableState.Known(LossyLabels.markUnconfirmed(new TableLayout(
                new TableDefinition(table, columns, key),
                declaredColumns.stream().map(DeclaredColumn::charset).toList(),
                DeclaredColumn.generatedIndexes(declaredColumns),
                MySqlCharset.ofCollation(collation),
                uniqueParts.contains(""))));
    }

    private <T> Map<TableId, List<T>> query(String sql, RowReader<T> reader) throws SQLException {
        Map<TableId, List<T>> byTable = new LinkedHashMap<>();
        try (PreparedStatement statement = connection.prepareStatement(
                sql.replace("%s", condition).replaceFirst("SELECT", "SELECT " + LONG_TIMEOUT))) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setString(i + 1, parameters.get(i));
            }
            statement.setFetchSize(1000);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    TableId table = TableId.of(rows.getString(1), rows.getString(2));
                    if (included.test(table)) {
                        byTable.computeIfAbsent(table, unused -> new ArrayList<>())
                                .add(reader.read(rows));
                    }
                }
            }
        }
        return byTable;
    }

    private static DeclaredColumn readColumn(ResultSet row) throws SQLException {
        String declaredType = row.getString("COLUMN_TYPE");
        MySqlCharset charset = MySqlCharset.named(requireNonNullElse(row.getString("CHARACTER_SET_NAME"), "binary"));
        // An unknown type matches no table map, so it stops the store only if its table is captured.
        WireType wire = WireType.ofSqlType(row.getString("DATA_TYPE")).orElse(WireType.BLOB);
        String defaultValue = row.getString("COLUMN_DEFAULT");
        Column column = new Column(
                row.getString("COLUMN_NAME"),
                wire.logicalType(declaredType.matches("[^']* unsigned.*"), charset, declaredType),
                null,
                declaredType,
                row.getLong("length"),
                row.getInt("scale"),
                row.getString("IS_NULLABLE").equals("YES"),
                defaultValue != null && row.getBoolean("maria") ? unquoted(defaultValue) : defaultValue,
                wire.hasLabels() ? EnumLabels.of(declaredType) : List.of());
        String extra = requireNonNullElse(row.getString("EXTRA"), "");
        return new DeclaredColumn(column, charset, extra.matches(".*(VIRTUAL|STORED|PERSISTENT).*"));
    }

    /** MariaDB prints a default value as an SQL literal, whereas MySQL prints the plain value. */
    private static @Nullable String unquoted(String literal) {
        return literal.startsWith("'")
                ? EnumLabels.of("enum(" + literal + ")").get(0)
                : literal.equals("NULL") ? null : literal;
    }
}
