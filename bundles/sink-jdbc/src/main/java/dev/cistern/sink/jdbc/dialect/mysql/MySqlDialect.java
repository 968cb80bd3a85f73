package dev.cistern.sink.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.mysql.connection.MariaDbDriver;
import dev.cistern.mysql.connection.TlsNegotiator;
import dev.cistern.mysql.connection.TlsOptions;
import dev.cistern.sink.jdbc.connection.TargetAddress;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.connection.TargetProduct;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.ColumnValues;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableDelta;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetPrivileges;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The dialect of MySQL 8.0.17 and later, and of MariaDB. {@link #initSession} detects the server's collation and packet
 * limit. Only the sink's thread uses it, except for {@link #abort}.
 */
public final class MySqlDialect implements Dialect {
    private static final TargetProduct PRODUCT = new TargetProduct(
            "MySQL",
            3306,
            /* hasSchemas= */ false,
            /* commitsAtDdl= */ true,
            /* supportsZeroDates= */ true,
            /* indexesRowComparisons= */ false,
            /* nestsSavepoints= */ false,
            /* pipelinesStatements= */ false);
    private static final int PRIVILEGE_MISSING = 1227;
    private static final int SQL_TEXT_BYTES = 64 << 10;
    /** KILL fails with these codes if the session has already ended or belongs to another account. */
    private static final Set<Integer> IGNORED_KILL_ERRORS = Set.of(1094, 1095);

    private static final String SESSION = "SET time_zone = '+00:00', lock_wait_timeout = 30,"
            + " sql_mode = 'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'";

    /** Finds a binary collation without padding. Under any other, two distinct source keys could compare equal. */
    private static final String EXACT_COLLATION = "SELECT COLLATION_NAME FROM information_schema.COLLATIONS"
            + " WHERE COLLATION_NAME IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin') ORDER BY 1 DESC";

    private static final String KEY_DEMANDS =
            "SHOW VARIABLES WHERE Value = 'ON' AND Variable_name IN ('sql_require_primary_key', 'sql_generate_invisible_primary_key', 'innodb_force_primary_key')";
    private static final String ROW_ID_COLUMN =
            MySqlTargetCatalogue.ROW_ID + " bigint unsigned NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY";

    private final TargetAddress address;
    private final TlsOptions tls;
    private String collation = "";
    private boolean mariaDb;
    private boolean demandsPrimaryKey;
    private long maxPacketBytes = Integer.MAX_VALUE;

    public MySqlDialect(SourceUrl url, SinkTarget target) {
        address = TargetAddress.of(url, PRODUCT.defaultPort(), target);
        tls = TlsOptions.of(url.options());
    }

    @Override
    public TargetProduct product() {
        return PRODUCT;
    }

    @Override
    public TargetAddress address() {
        return address;
    }

    @Override
    public TargetPrivileges privileges() {
        return new MySqlPrivileges(this);
    }

    @Override
    public String defaultNamespace() {
        return address.database();
    }

    @Override
    public Connection connect() throws SQLException {
        return new TlsNegotiator(tls, address.host()).negotiate(this::connect);
    }

    private Connection connect(Map<String, String> tlsOptions) throws SQLException {
        Map<String, String> options = new HashMap<>(tlsOptions);
        options.putAll(Map.of("connectTimeout", "5000", "tcpKeepAlive", "true"));
        return MariaDbDriver.connect(address.server(), address.user(), address.password(), options);
    }

    @Override
    public void abort(Connection connection) throws SQLException {
        MariaDbDriver.abort(connection);
    }

    @Override
    public void initSession(TargetConnection connection) throws SQLException {
        connection.execute(SESSION);
        try {
            // In strict mode InnoDB refuses a table of about 200 text columns, because its rows might not fit a page.
            // Without strict mode, it still refuses a row that really does not fit.
            connection.execute("SET innodb_strict_mode = OFF");
        } catch (SQLException e) {
            if (e.getErrorCode() != PRIVILEGE_MISSING) {
                throw e;
            }
        }
        connection.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
        collation = connection.query(EXACT_COLLATION, row -> row.getString(1)).stream()
                .findFirst()
                .orElseThrow(() -> CisternException.fatal(
                        "MySQL at " + address + " has no binary NO PAD collation, so distinct keys could compare equal",
                        "Copy to MySQL 8.0.17 or later, or to MariaDB"));
        mariaDb = collation.contains("nopad");
        demandsPrimaryKey = connection.exists(KEY_DEMANDS);
        maxPacketBytes = connection.queryOne("SELECT @@max_allowed_packet", row -> row.getLong(1));
        createNamespaceIfMissing(connection, address.database());
        connection.execute("USE " + quote(address.database()));
    }

    @Override
    public String instanceName(TargetConnection connection) throws SQLException {
        return MariaDbDriver.instanceName(connection.jdbc());
    }

    @Override
    public boolean isOrderSensitive(TargetConnection connection, TableName table) throws SQLException {
        return MySqlTargetCatalogue.isOrderSensitive(connection, table);
    }

    @Override
    public void takeOverLock(TargetConnection connection, UUID lock) throws SQLException {
        String name = "cistern " + lock;
        long holder = connection.queryOne("SELECT IS_USED_LOCK(?)", row -> row.getLong(1), name);
        try {
            if (holder != 0) {
                connection.execute("KILL " + holder);
            }
        } catch (SQLException e) {
            if (!IGNORED_KILL_ERRORS.contains(e.getErrorCode())) {
                throw e;
            }
        }
        if (connection.queryOne("SELECT GET_LOCK(?, 30)", row -> row.getInt(1), name) != 1) {
            throw CisternException.retry(
                    "The session " + holder + " in MySQL at " + address + " still writes for this sink",
                    "End it with KILL; Cistern keeps trying");
        }
    }

    @Override
    public String currentNamespace(TargetConnection connection) {
        return address.database();
    }

    @Override
    public Optional<TargetTable> describe(TargetConnection connection, TableName table) throws SQLException {
        return MySqlTargetCatalogue.describe(connection, table);
    }

    @Override
    public List<ColumnType> typesOf(TableDefinition table) {
        return MySqlTypes.of(table, mariaDb);
    }

    @Override
    public String tableOptions() {
        return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4 COLLATE " + collation;
    }

    @Override
    public List<String> create(TableName table, List<TableDelta.ColumnSpec> columns, List<String> key, String comment) {
        String elements = tableElements(
                Stream.concat(
                        columns.stream().map(this::definition),
                        Stream.of(ROW_ID_COLUMN).filter(column -> key.isEmpty() && demandsPrimaryKey)),
                key);
        return List.of("CREATE TABLE IF NOT EXISTS " + quote(table) + " " + elements + tableOptions() + " COMMENT "
                + literal(comment));
    }

    @Override
    public List<String> createKeyTable(TableName original, List<String> key, TableName table, String comment) {
        return List.of("CREATE TABLE " + quote(table) + " (PRIMARY KEY " + quote(key) + ")" + tableOptions()
                + " COMMENT " + literal(comment) + " SELECT "
                + key.stream().map(this::quote).collect(Collectors.joining(", ")) + " FROM " + quote(original)
                + " LIMIT 0");
    }

    /** Returns a single statement, so that a crash cannot leave the table partly altered. */
    @Override
    public List<String> alter(TableDelta delta) {
        List<String> clauses = new ArrayList<>();
        Optional<String> surrogate = delta.table.surrogateKey().filter(column -> delta.changesKey());
        if (surrogate.isPresent() || (delta.changesKey() && !delta.table.key().isEmpty())) {
            clauses.add("DROP PRIMARY KEY");
        }
        surrogate.ifPresent(column -> clauses.add("DROP COLUMN " + quote(column)));
        delta.dropped.forEach(name -> clauses.add("DROP COLUMN " + quote(name)));
        delta.renamed.forEach(
                (previous, name) -> clauses.add("RENAME COLUMN " + quote(previous) + " TO " + quote(name)));
        delta.redefined.forEach(column -> clauses.add("MODIFY COLUMN " + definition(column)));
        delta.added.forEach(column -> clauses.add("ADD COLUMN " + definition(column)));
        if (delta.changesKey() && !delta.key.isEmpty()) {
            clauses.add("ADD PRIMARY KEY " + quote(delta.key));
        } else if (delta.changesKey() && demandsPrimaryKey) {
            clauses.add("ADD COLUMN " + ROW_ID_COLUMN);
        }
        String table = quote(delta.table.name());
        return Stream.concat(
                        delta.cleared.stream().map(name -> "UPDATE " + table + " SET " + quote(name) + " = NULL"),
                        Stream.of("ALTER TABLE " + table + " " + String.join(", ", clauses)))
                .toList();
    }

    @Override
    public List<String> rename(TableName previous, TableName table, String comment) {
        return List.of(
                "ALTER TABLE " + quote(previous) + " COMMENT " + literal(comment) + ", RENAME TO " + quote(table));
    }

    @Override
    public List<String> widenKey(
            TargetConnection connection,
            TargetTable table,
            Map<String, Integer> lengths,
            Optional<TargetTable> seenKeys)
            throws SQLException {
        String clauses = MySqlKeyWidths.redistribute(connection, this, table, lengths).entrySet().stream()
                .map(column -> "MODIFY COLUMN " + quote(column.getKey().name()) + " " + column.getValue() + " COMMENT "
                        + literal(column.getKey().comment()))
                .collect(Collectors.joining(", "));
        return clauses.isEmpty()
                ? List.of()
                : Stream.concat(Stream.of(table), seenKeys.stream())
                        .map(each -> "ALTER TABLE " + quote(each.name()) + " " + clauses)
                        .toList();
    }

    @Override
    public void prepareTableName(TargetConnection connection, TableName table) throws SQLException {
        createNamespaceIfMissing(connection, table.namespace());
    }

    private void createNamespaceIfMissing(TargetConnection connection, String namespace) throws SQLException {
        if (!connection.exists("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?", namespace)) {
            connection.execute("CREATE DATABASE IF NOT EXISTS " + quote(namespace));
        }
    }

    /** Does nothing, because the driver prepares statements on the client side. */
    @Override
    public void discardPreparedStatements(TargetConnection connection) {}

    @Override
    public String insertInto(TableName table, List<String> columns) {
        return "INSERT INTO " + quote(table) + " " + quote(columns) + " VALUES ";
    }

    @Override
    public String onConflict(List<String> key, List<String> others) {
        return (others.isEmpty() ? key : others)
                .stream()
                        .map(name -> quote(name) + " = VALUES(" + quote(name) + ")")
                        .collect(Collectors.joining(", ", " ON DUPLICATE KEY UPDATE ", ""));
    }

    @Override
    public String equalTo(TargetColumn column) {
        return quote(column.name()) + (column.type().equals("json") ? " = CAST(? AS JSON)" : " = ?");
    }

    @Override
    public String binaryEqualTo(TargetColumn column) {
        return "CONVERT(" + quote(column.name()) + " USING utf8mb4) COLLATE " + collation + " = ?";
    }

    @Override
    public ColumnValues valuesOf(TargetColumn column) {
        return new MySqlValues(quote(column.name()), column.type());
    }

    @Override
    public String limitToOneRow(TableName table, String condition) {
        return condition + " LIMIT 1";
    }

    @Override
    public void bind(PreparedStatement statement, List<Object> values) throws SQLException {
        refuseOversized(values);
        int index = 0;
        for (Object value : values) {
            if (value == TargetValues.NULL) {
                statement.setNull(++index, Types.NULL);
            } else if (value instanceof BinaryValue bytes) {
                statement.setBytes(++index, bytes.array);
            } else if (value instanceof Long number) {
                statement.setLong(++index, number);
            } else if (value instanceof BigDecimal number) {
                statement.setBigDecimal(++index, number);
            } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
                // Bind floats as doubles. The server compares as doubles, so a float's shortest digits would not equal
                // the stored value.
                statement.setDouble(++index, number.doubleValue());
            } else {
                statement.setString(++index, value.toString());
            }
        }
    }

    /**
     * Refuses a statement beyond max_allowed_packet. The server would close the connection instead, which looks like a
     * transient error and would be retried forever.
     */
    private void refuseOversized(List<Object> values) throws SQLException {
        long upperBoundBytes = SQL_TEXT_BYTES;
        for (Object value : values) {
            upperBoundBytes += value instanceof String text
                    ? 3L * text.length()
                    : value instanceof BinaryValue bytes ? 2L * bytes.array.length : 0;
        }
        if (upperBoundBytes <= maxPacketBytes) {
            return;
        }
        long size = SQL_TEXT_BYTES;
        for (Object value : values) {
            for (byte octet : value instanceof BinaryValue bytes
                    ? bytes.array
                    : value.toString().getBytes(UTF_8)) {
                size += octet == 0 || octet == '\'' || octet == '"' || octet == '\\' ? 2 : 1;
            }
        }
        if (size > maxPacketBytes) {
            throw new SQLDataException(
                    "The statement needs a max_allowed_packet of " + size + ", and the server's is " + maxPacketBytes,
                    "22001");
        }
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    private String definition(TableDelta.ColumnSpec column) {
        String type = column.type().sql();
        String backfill = column.backfill();
        // MySQL accepts a default for LONGTEXT, LONGBLOB and JSON only as an expression, in parentheses.
        String clause = type.matches("long.*|json") ? " DEFAULT (%s)" : " DEFAULT %s";
        String value = backfill == null ? "" : clause.formatted(literal(backfill));
        return quote(column.name()) + " " + type + value + " COMMENT "
                + literal(column.type().comment());
    }

    private static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
