package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.sink.jdbc.connection.TargetAddress;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.mysql.MySqlDialect;
import dev.cistern.sink.jdbc.dialect.postgres.PostgresDialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** One kind of target. */
public interface Dialect {
    /** Refuses a URL that cannot work, without reaching the target. */
    static Dialect of(SinkTarget target) {
        Optional<SourceUrl> url = SourceUrl.tryParse(target.url());
        return switch (url.map(SourceUrl::scheme).orElse("")) {
            case "postgresql", "postgres" -> new PostgresDialect(url.orElseThrow(), target);
            case "mysql", "mariadb" -> new MySqlDialect(url.orElseThrow(), target);
            default ->
                throw CisternException.invalid(
                        "The url does not name one server of PostgreSQL, MySQL or MariaDB",
                        "Write it like jdbc:postgresql://host:5432/database or jdbc:mysql://host:3306/database");
        };
    }

    String name();

    TargetAddress address();

    int defaultPort();

    /** Whether its namespaces lie inside a database. */
    boolean hasSchemas();

    /** Where tables go unless a setting says otherwise, with a star for the source's namespace. */
    String defaultNamespace();

    /** Whether DDL ends the open transaction. */
    boolean commitsAtDdl();

    boolean supportsZeroDates();

    Connection connect() throws SQLException;

    /** Ends a connection at once, from any thread. */
    void abort(Connection connection) throws SQLException;

    /** Sets up a session so that the server refuses values instead of changing them, and reads times as UTC. */
    void initSession(TargetConnection connection) throws SQLException;

    /** Names the running server, as its reader does in {@code Capture.identify}. */
    String instanceName(TargetConnection connection) throws SQLException;

    /** Ends the session that holds a lock, and takes the lock for all of this link's transactions. */
    void takeOverLock(TargetConnection connection, UUID lock) throws SQLException;

    /** Where a table whose name is not qualified lies. */
    String currentNamespace(TargetConnection connection) throws SQLException;

    Optional<TargetTable> describe(TargetConnection connection, TableName table) throws SQLException;

    /** As {@link TargetTable#ordered()}. */
    boolean isOrderSensitive(TargetConnection connection, TableName table) throws SQLException;

    List<ColumnType> typesOf(TableDefinition table);

    /** What follows the columns in CREATE TABLE. */
    String tableOptions();

    List<String> create(TableName table, List<TableDelta.ColumnSpec> columns, List<String> key, String comment);

    /** Makes an empty table of some of another's columns, as its key. It compares them as the other does. */
    List<String> createKeyTable(TableName original, List<String> key, TableName table, String comment);

    List<String> alter(TableDelta delta);

    /** The comment is the one that it has afterwards. */
    List<String> rename(TableName previous, TableName table, String comment);

    /**
     * The statements after which a table's key takes values of these lengths; none if it cannot.
     *
     * @param seenKeys a table of the same key, which changes with it
     */
    default List<String> widenKey(
            TargetConnection connection,
            TargetTable table,
            Map<String, Integer> lengths,
            Optional<TargetTable> seenKeys)
            throws SQLException {
        return List.of();
    }

    /** Makes a new table's namespace unless it exists, and frees the table's name if the sink has used it for something else. */
    void prepareTableName(TargetConnection connection, TableName table) throws SQLException;

    /** Makes the driver forget the statements that it has prepared, after DDL. */
    void discardPreparedStatements(TargetConnection connection) throws SQLException;

    /** An INSERT up to its rows. */
    String insertInto(TableName table, List<String> columns);

    /** What follows an INSERT's rows so that it replaces those that are there. */
    String onConflict(List<String> key, List<String> others);

    /** A condition, with one parameter, that a column holds exactly a value. */
    String equalTo(TargetColumn column);

    /** The same for text, whatever the column's collation. */
    String binaryEqualTo(TargetColumn column);

    /** What follows WHERE so that one row at most of those that meet a condition is changed. */
    String limitToOneRow(TableName table, String condition);

    /** Binds {@link TargetValues}. */
    void bind(PreparedStatement statement, List<Object> values) throws SQLException;

    String quote(String name);

    default String quote(TableName table) {
        return quote(table.namespace()) + "." + quote(table.table());
    }

    default String quote(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", ", "(", ")"));
    }
}
