package dev.cistern.binlog.schema;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads today's definitions from a server's {@code information_schema}. */
public final class MySqlCatalogue {
    private static final List<String> SYSTEM_DATABASES =
            List.of("mysql", "sys", "information_schema", "performance_schema");
    private static final String USER_TABLES = "TABLE_SCHEMA NOT IN (?, ?, ?, ?)";
    /** On a larger server, a store keeps only the definitions of the tables that it captures. */
    private static final int MAX_UNWANTED_TABLES = 1000;

    private static final String NAMES =
            "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE IN ('VIEW', 'SEQUENCE') FROM information_schema.TABLES WHERE %s";
    private static final String COLUMN_NAMES =
            "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION";

    /** No such database, column or table. */
    private static final Set<Integer> GONE = Set.of(1049, 1054, 1146);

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
    private static final String CASCADES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME FROM information_schema.KEY_COLUMN_USAGE
            WHERE REFERENCED_TABLE_NAME IS NOT NULL AND %s""";
    private static final Pattern CASCADE =
            Pattern.compile("^  CONSTRAINT .* FOREIGN KEY .* ON (DELETE|UPDATE) (CASCADE|SET NULL)", Pattern.MULTILINE);

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final String condition;
    private final List<String> parameters;

    private final Predicate<TableId> wanted;

    private MySqlCatalogue(
            Connection connection, String condition, List<String> parameters, Predicate<TableId> wanted) {
        this.wanted = wanted;
        this.connection = connection;
        this.condition = condition;
        this.parameters = parameters;
    }

    /** Whether a table is the server's own. Those are never captured: some hold credentials. */
    public static boolean isSystem(TableId table) {
        return SYSTEM_DATABASES.contains(table.database());
    }

    /** The users' tables, without views. */
    public static List<TableId> tableNames(Connection connection) throws SQLException {
        return names(connection, false);
    }

    public static Map<TableId, List<String>> columnNames(Connection connection, Collection<TableId> tables)
            throws SQLException {
        return of(connection, tables).query(COLUMN_NAMES, row -> row.getString(3));
    }

    /** Tables that are not wanted may be left out. */
    public static SchemaBaseline all(Connection connection, Predicate<TableId> wanted) throws SQLException {
        Map<String, MySqlCharset> databases = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME FROM information_schema.SCHEMATA")) {
            while (rows.next()) {
                databases.put(rows.getString(1), MySqlCharset.named(rows.getString(2)));
            }
        }
        Map<Boolean, List<TableId>> byWanted =
                tableNames(connection).stream().collect(Collectors.partitioningBy(wanted));
        List<TableId> unwanted = byWanted.getOrDefault(false, List.of());
        if (unwanted.size() <= MAX_UNWANTED_TABLES) {
            return new SchemaBaseline(
                    databases, Set.of(), ofUsers(connection, table -> true).tables());
        }
        Map<TableId, TableState> tables =
                of(connection, byWanted.getOrDefault(true, List.of())).tables();
        names(connection, true).forEach(view -> tables.put(view, TableState.NoTable.VIEW_OR_SEQUENCE));
        return new SchemaBaseline(
                databases, unwanted.stream().map(TableId::database).collect(Collectors.toSet()), tables);
    }

    /** Empty if the table does not exist; fails if the account may not read it. */
    public static Optional<TableLayout> table(Connection connection, TableId table) throws SQLException {
        // The catalogue takes no lock. This waits for DDL that is already in the log and not yet committed.
        firstValue(connection, "SELECT 1 FROM " + Identifiers.quote(table) + " LIMIT 0", 1);
        return new MySqlCatalogue(
                        connection,
                        "TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        List.of(table.database(), table.table()),
                        any -> true)
                .tables().values().stream()
                        .filter(TableState.Known.class::isInstance)
                        .map(known -> ((TableState.Known) known).layout())
                        .findFirst();
    }

    /** A member of an ENUM or SET, counted from 0, as some row shows it. */
    public static Optional<String> label(Connection connection, TableId table, Column column, int member)
            throws SQLException {
        String name = Identifiers.quote(column.name());
        // A SET shows its members in order, so count the earlier ones that the row has too.
        String query = column.type() == LogicalType.ENUM
                ? "SELECT " + name + " FROM " + Identifiers.quote(table) + " WHERE " + name + " + 0 = " + (member + 1)
                : "SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(" + name + ", ',', BIT_COUNT(" + name + " << " + (63 - member)
                        + ")), ',', -1) FROM " + Identifiers.quote(table) + " WHERE " + name + " >> " + member + " & 1";
        return firstValue(connection, query + " LIMIT 1", 1);
    }

    /** The wanted tables whose rows a foreign key can change. The view that lists the rules needs more than SELECT. */
    public static List<TableId> cascadingTables(Connection connection, Predicate<TableId> wanted) throws SQLException {
        List<TableId> cascading = new ArrayList<>();
        for (TableId table :
                ofUsers(connection, wanted).query(CASCADES, row -> true).keySet()) {
            if (firstValue(connection, "SHOW CREATE TABLE " + Identifiers.quote(table), 2)
                    .filter(CASCADE.asPredicate())
                    .isPresent()) {
                cascading.add(table);
            }
        }
        return cascading;
    }

    private static MySqlCatalogue ofUsers(Connection connection, Predicate<TableId> wanted) {
        return new MySqlCatalogue(connection, USER_TABLES, SYSTEM_DATABASES, wanted);
    }

    /** Naming a few tables saves the server from describing all. */
    private static MySqlCatalogue of(Connection connection, Collection<TableId> tables) {
        Predicate<TableId> wanted = Set.copyOf(tables)::contains;
        return tables.size() > MAX_UNWANTED_TABLES
                ? ofUsers(connection, wanted)
                : new MySqlCatalogue(
                        connection,
                        "TABLE_NAME IN (''" + ", ?".repeat(tables.size()) + ")",
                        tables.stream().map(TableId::table).toList(),
                        wanted);
    }

    private static List<TableId> names(Connection connection, boolean views) throws SQLException {
        return ofUsers(connection, table -> true).query(NAMES, row -> row.getBoolean(3)).entrySet().stream()
                .filter(table -> table.getValue().contains(views))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static Optional<String> firstValue(Connection connection, String query, int column) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? Optional.ofNullable(result.getString(column)) : Optional.empty();
        } catch (SQLException e) {
            if (GONE.contains(e.getErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Map<TableId, TableState> tables() throws SQLException {
        // OceanBase, which calls itself 5.7, may not heed the version in a comment.
        if (connection.getMetaData().getDatabaseMajorVersion() > 5) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(
                        "SET @unused = 0 /*!80030 , SESSION show_gipk_in_create_table_and_information_schema = ON */");
            }
        }
        Map<TableId, List<DeclaredColumn>> columns = query(COLUMNS, MySqlCatalogue::declared);
        Map<TableId, List<String>> uniqueParts = query(KEYS, row -> row.getString("part"));
        Map<TableId, TableState> tables = new LinkedHashMap<>();
        query(TABLES, row -> requireNonNullElse(row.getString("sorting"), "unknown"))
                .forEach((table, collation) -> tables.put(
                        table,
                        collation.get(0).isEmpty()
                                ? TableState.NoTable.VIEW_OR_SEQUENCE
                                : describe(
                                        table,
                                        columns.getOrDefault(table, List.of()),
                                        uniqueParts.getOrDefault(table, List.of()),
                                        collation.get(0))));
        return tables;
    }

    /** The parts of unique keys other than the primary one have no names. */
    private static TableState describe(
            TableId table, List<DeclaredColumn> declared, List<String> uniqueParts, String collation) {
        List<Column> columns = declared.stream().map(DeclaredColumn::column).toList();
        List<String> names = columns.stream().map(Column::name).toList();
        List<Integer> key = uniqueParts.stream()
                .filter(part -> !part.isEmpty())
                .map(names::indexOf)
                .toList();
        if (columns.isEmpty() || key.contains(-1)) {
            return new TableState.Unknown("the catalogue did not show all of its columns");
        }
        return new TableState.Known(LossyLabels.doubt(new TableLayout(
                new TableDefinition(table, columns, key),
                declared.stream().map(DeclaredColumn::charset).toList(),
                DeclaredColumn.generatedAmong(declared),
                MySqlCharset.ofCollation(collation),
                uniqueParts.contains(""))));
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
                    TableId table = TableId.of(rows.getString(1), rows.getString(2));
                    if (wanted.test(table)) {
                        byTable.computeIfAbsent(table, unused -> new ArrayList<>())
                                .add(reader.read(rows));
                    }
                }
            }
        }
        return byTable;
    }

    private static DeclaredColumn declared(ResultSet row) throws SQLException {
        String declaredType = row.getString("COLUMN_TYPE");
        MySqlCharset charset = MySqlCharset.named(requireNonNullElse(row.getString("CHARACTER_SET_NAME"), "binary"));
        // An unknown type fits no row, so it stops the store only if its table is captured.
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
        return new DeclaredColumn(
                column,
                charset,
                requireNonNullElse(row.getString("EXTRA"), "").matches(".*(VIRTUAL|STORED|PERSISTENT).*"));
    }

    /** MariaDB shows a default as SQL. */
    private static @Nullable String unquoted(String literal) {
        return literal.startsWith("'")
                ? EnumLabels.of("enum(" + literal + ")").get(0)
                : literal.equals("NULL") ? null : literal;
    }
}
