package dev.cistern.sink.jdbc.dialect.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.common.jdbc.PostgresJdbc;
import dev.cistern.common.url.SourceUrl;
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
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetPrivileges;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/** The dialect of PostgreSQL 12 and later. */
public final class PostgresDialect implements Dialect {

    private static final TargetProduct PRODUCT = new TargetProduct(
            "PostgreSQL",
            PostgresJdbc.DEFAULT_PORT,
            /* hasSchemas= */ true,
            /* commitsAtDdl= */ false,
            /* supportsZeroDates= */ false,
            /* indexesRowComparisons= */ true,
            /* nestsSavepoints= */ true,
            /* pipelinesStatements= */ true);
    private static final int MAX_NAME_BYTES = 63;

    /** PostgreSQL reserves these column names, so the sink writes them in upper case. */
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    /**
     * Settings for each transaction. They are local because a pooler shares sessions with applications. Sequential
     * scans are off because a plan cached while a table is small would keep scanning it after it has grown.
     */
    private static final String SETTINGS =
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;" + PostgresJdbc.setConfigQuery("""
            ('TimeZone', 'UTC'), ('IntervalStyle', 'postgres'), ('standard_conforming_strings', 'on'), ('array_nulls', 'on'),
            ('extra_float_digits', '3'), ('enable_seqscan', 'off'), ('jit', 'off'), ('lock_timeout', '30s'),
            ('statement_timeout', '0'), ('transaction_timeout', '0')""", true);

    private static final String TERMINATE_LOCK_HOLDER = """
            SELECT pg_terminate_backend(l.pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
            WHERE l.locktype = 'advisory' AND l.granted AND l.classid = ? AND l.objid = ? AND l.objsubid = 2
              AND a.usename = session_user AND a.datname = current_database()""";

    /** The types whose = operator is exact and can use an index. Other types are compared as text. */
    private static final Pattern COMPARABLE = Pattern.compile(
            "(smallint|integer|bigint|boolean|text|bytea|uuid|date|timestamp|character varying)[^\\[]*");

    private final TargetAddress address;
    private final Map<String, String> tls;

    public PostgresDialect(SourceUrl url, SinkTarget target) {
        address = TargetAddress.of(url, PostgresJdbc.DEFAULT_PORT, target);
        tls = PostgresJdbc.tlsOptions(url.options());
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
        return new PostgresPrivileges(this);
    }

    @Override
    public String defaultNamespace() {
        String searchPath = address.options().getOrDefault("currentSchema", "*");
        return searchPath.split(",", 2)[0].strip();
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = PostgresJdbc.properties("cistern-sink", address.user(), address.password(), tls);
        Optional.ofNullable(address.options().get("currentSchema"))
                .ifPresent(schema -> properties.put("currentSchema", schema));
        // With this option the server parses each string parameter as the type of its column.
        properties.put("stringtype", "unspecified");
        // A comparison needs values as the server prints them, and the driver prints binary values in its own way.
        properties.put("binaryTransfer", "false");
        return requireNonNull(new Driver().connect(PostgresJdbc.url(address.server(), address.database()), properties));
    }

    @Override
    public void abort(Connection connection) throws SQLException {
        connection.abort(Runnable::run);
    }

    @Override
    public void initSession(TargetConnection connection) throws SQLException {
        PGConnection driver = connection.jdbc().unwrap(PGConnection.class);
        connection.setPooled(
                connection.queryOne("SELECT pg_backend_pid()", row -> row.getInt(1)) != driver.getBackendPID());
        if (connection.isPooled()) {
            driver.setPrepareThreshold(0);
        }
        connection.addToPrologue(SETTINGS);
    }

    @Override
    public String instanceName(TargetConnection connection) throws SQLException {
        return connection.queryOne(
                "SELECT current_database() || ' ' || extract(epoch FROM pg_postmaster_start_time())",
                row -> row.getString(1));
    }

    @Override
    public boolean isOrderSensitive(TargetConnection connection, TableName table) throws SQLException {
        return PostgresTargetCatalogue.isOrderSensitive(connection, table);
    }

    @Override
    public void takeOverLock(TargetConnection connection, UUID lock) throws SQLException {
        Object[] key = {lock.getMostSignificantBits() >>> 33, lock.getLeastSignificantBits() & Integer.MAX_VALUE};
        connection.query(TERMINATE_LOCK_HOLDER, row -> true, key);
        String acquire = "SELECT pg_advisory_xact_lock(" + key[0] + ", " + key[1] + ");";
        connection.execute(acquire);
        connection.addToPrologue(acquire);
    }

    @Override
    public String currentNamespace(TargetConnection connection) throws SQLException {
        if (address.options().containsKey("currentSchema")) {
            createNamespaceIfMissing(connection, defaultNamespace());
        }
        return connection.queryOne("SELECT coalesce(current_schema(), '')", row -> row.getString(1));
    }

    @Override
    public Optional<TargetTable> describe(TargetConnection connection, TableName table) throws SQLException {
        return PostgresTargetCatalogue.describe(connection, table);
    }

    @Override
    public List<ColumnType> typesOf(TableDefinition table) {
        return PostgresTypes.of(table);
    }

    @Override
    public String tableOptions() {
        return "";
    }

    @Override
    public List<String> create(TableName table, List<TableDelta.ColumnSpec> columns, List<String> key, String comment) {
        String elements = tableElements(columns.stream().map(this::definition), key);
        List<String> statements = new ArrayList<>(
                List.of("CREATE TABLE " + quote(table) + " " + elements, commentOnTable(table, comment)));
        columns.forEach(column -> statements.add(commentOnColumn(table, column)));
        if (key.isEmpty()) {
            // If the target publishes all tables, a table without a replica identity would refuse updates.
            statements.add("ALTER TABLE " + quote(table) + " REPLICA IDENTITY FULL");
        }
        return statements;
    }

    @Override
    public List<String> createKeyTable(TableName original, List<String> key, TableName table, String comment) {
        return List.of(
                "CREATE TABLE " + quote(table) + " AS SELECT "
                        + key.stream().map(this::quote).collect(Collectors.joining(", ")) + " FROM " + quote(original)
                        + " WITH NO DATA",
                "ALTER TABLE " + quote(table) + " ADD PRIMARY KEY " + quote(key),
                commentOnTable(table, comment));
    }

    @Override
    public List<String> alter(TableDelta delta) {
        TargetTable table = delta.table;
        List<String> clauses = new ArrayList<>();
        if (delta.changesKey() && !table.key().isEmpty()) {
            clauses.add("DROP CONSTRAINT " + quote(table.keyName()));
        }
        delta.dropped.forEach(name -> clauses.add("DROP COLUMN " + quote(name)));
        delta.renamed.forEach(
                (previous, name) -> clauses.add("RENAME COLUMN " + quote(previous) + " TO " + quoteColumn(name)));
        for (TableDelta.ColumnSpec column : delta.redefined) {
            String alter = "ALTER COLUMN " + quote(column.name());
            clauses.add(
                    alter + " DROP DEFAULT, " + alter + " TYPE " + column.type().sql()
                            + (delta.tableIsEmpty || delta.cleared.contains(column.name()) ? " USING NULL" : "")
                            + (delta.key.contains(column.name()) ? "" : ", " + alter + " DROP NOT NULL"));
        }
        delta.added.forEach(column -> clauses.add("ADD COLUMN " + definition(column)));
        if (delta.changesKey() && !delta.key.isEmpty()) {
            clauses.add("ADD PRIMARY KEY " + quote(delta.key));
        }
        return Stream.concat(
                        clauses.stream().map(clause -> "ALTER TABLE " + quote(table.name()) + " " + clause),
                        Stream.concat(delta.redefined.stream(), delta.added.stream())
                                .map(column -> commentOnColumn(table.name(), column)))
                .toList();
    }

    @Override
    public List<String> rename(TableName previous, TableName table, String comment) {
        List<String> statements = new ArrayList<>();
        TableName current = previous;
        if (!previous.namespace().equals(table.namespace())) {
            // Move the table under a temporary name. The old name may be taken in the new schema, and the new name in
            // the old schema.
            current = new TableName(table.namespace(), "cistern_moving");
            statements.add("ALTER TABLE " + quote(previous) + " RENAME TO cistern_moving");
            statements.add("ALTER TABLE " + quote(previous.namespace()) + ".cistern_moving SET SCHEMA "
                    + quote(table.namespace()));
        }
        if (!current.equals(table)) {
            statements.add("ALTER TABLE " + quote(current) + " RENAME TO " + quote(table.table()));
        }
        statements.add(commentOnTable(table, comment));
        return statements;
    }

    @Override
    public void prepareTableName(TargetConnection connection, TableName table) throws SQLException {
        createNamespaceIfMissing(connection, table.namespace());
        if (PostgresTargetCatalogue.isSinkIndex(connection, table)) {
            connection.execute("ALTER INDEX " + quote(table) + " RENAME TO " + quote("cistern_" + UUID.randomUUID()));
        }
    }

    private void createNamespaceIfMissing(TargetConnection connection, String namespace) throws SQLException {
        if (!connection.exists("SELECT 1 FROM pg_namespace WHERE nspname = ?", namespace)) {
            connection.execute("CREATE SCHEMA " + quote(namespace));
        }
    }

    @Override
    public void discardPreparedStatements(TargetConnection connection) throws SQLException {
        if (!connection.isPooled()) {
            connection.execute("DEALLOCATE ALL");
        }
    }

    @Override
    public String insertInto(TableName table, List<String> columns) {
        return "INSERT INTO " + quote(table) + " " + quote(columns) + " OVERRIDING SYSTEM VALUE VALUES ";
    }

    @Override
    public boolean load(
            TargetConnection connection, TableName table, List<TargetColumn> columns, List<List<Object>> rows)
            throws SQLException {
        if (!PostgresCopy.accepts(columns, rows)) {
            return false;
        }
        PostgresCopy.run(
                connection.jdbc(),
                quote(table) + " "
                        + quote(columns.stream().map(TargetColumn::name).toList()),
                rows);
        return true;
    }

    @Override
    public String onConflict(List<String> key, List<String> others) {
        String update = others.stream()
                .map(name -> quote(name) + " = excluded." + quote(name))
                .collect(Collectors.joining(", "));
        return " ON CONFLICT " + quote(key) + (others.isEmpty() ? " DO NOTHING" : " DO UPDATE SET " + update);
    }

    @Override
    public String equalTo(TargetColumn column) {
        return COMPARABLE.matcher(column.type()).matches()
                ? quote(column.name()) + " = ?"
                : quote(column.name()) + "::text = CAST(? AS " + column.type() + ")::text";
    }

    @Override
    public String binaryEqualTo(TargetColumn column) {
        return quote(column.name()) + "::text COLLATE \"C\" = ?";
    }

    @Override
    public ColumnValues valuesOf(TargetColumn column) {
        return new PostgresValues(quote(column.name()), column.type());
    }

    @Override
    public String limitToOneRow(TableName table, String condition) {
        return "(tableoid, ctid) = (SELECT tableoid, ctid FROM " + quote(table) + " WHERE " + condition + " LIMIT 1)";
    }

    @Override
    public void bind(PreparedStatement statement, List<Object> values) throws SQLException {
        int index = 0;
        for (Object value : values) {
            if (value == TargetValues.NULL) {
                statement.setNull(++index, Types.OTHER);
            } else if (value instanceof BinaryValue bytes) {
                statement.setBytes(++index, bytes.array);
            } else {
                statement.setString(++index, TargetValues.textOf(value));
            }
        }
    }

    /** Refuses a name that is too long. The server would truncate it silently, so two names could collide. */
    @Override
    public String quote(String name) {
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new TargetMismatchException(
                    "the name " + name + " is longer than PostgreSQL's " + MAX_NAME_BYTES + " bytes",
                    "Shorten it in the source, or exclude the table from the sink");
        }
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public String quote(List<String> columns) {
        return columns.stream().map(this::quoteColumn).collect(Collectors.joining(", ", "(", ")"));
    }

    private String quoteColumn(String name) {
        return quote(SYSTEM_COLUMNS.contains(name) ? name.toUpperCase(Locale.ROOT) : name);
    }

    private String definition(TableDelta.ColumnSpec column) {
        String backfill = column.backfill();
        return quoteColumn(column.name()) + " " + column.type().sql()
                + (backfill == null ? "" : " DEFAULT " + literal(backfill));
    }

    private String commentOnTable(TableName table, String comment) {
        return "COMMENT ON TABLE " + quote(table) + " IS " + literal(comment);
    }

    private String commentOnColumn(TableName table, TableDelta.ColumnSpec column) {
        return "COMMENT ON COLUMN " + quote(table) + "." + quoteColumn(column.name()) + " IS "
                + literal(column.type().comment());
    }

    private static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
