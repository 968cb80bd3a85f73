package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.connection.TargetDriver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL of one kind of target. Methods that return statements do not run them. */
public interface Dialect extends TargetDriver {

    /** The namespace for tables if the setting {@code schema} is absent. A star stands for the source's namespace. */
    String defaultNamespace();

    /** Identifies the running server in the format that its reader passes to {@code Capture.identify}. */
    String instanceName(TargetConnection connection) throws SQLException;

    /**
     * Terminates the session that holds the lock, if any, and then holds the lock in all of this connection's
     * transactions.
     */
    void takeOverLock(TargetConnection connection, UUID lock) throws SQLException;

    TargetPrivileges privileges();

    /** The namespace in which unqualified table names resolve. */
    String currentNamespace(TargetConnection connection) throws SQLException;

    Optional<TargetTable> describe(TargetConnection connection, TableName table) throws SQLException;

    /** Reads the current value of {@link TargetTable#orderSensitive()} from the catalogue. */
    boolean isOrderSensitive(TargetConnection connection, TableName table) throws SQLException;

    List<ColumnType> typesOf(TableDefinition table);

    /** The text that follows the column list in CREATE TABLE. */
    String tableOptions();

    List<String> create(TableName table, List<TableDelta.ColumnSpec> columns, List<String> key, String comment);

    /** Creates an empty table of only the original's key columns, with the same types and collations. */
    List<String> createKeyTable(TableName original, List<String> key, TableName table, String comment);

    List<String> alter(TableDelta delta);

    /** Renames a table, possibly into another namespace, and replaces its comment. */
    List<String> rename(TableName previous, TableName table, String comment);

    /**
     * Resizes a table's key columns so that values of the given lengths fit. Returns no statements if that is
     * impossible.
     *
     * @param seenKeys the table's key table, which must be resized in the same way
     */
    default List<String> widenKey(
            TargetConnection connection,
            TargetTable table,
            Map<String, Integer> lengths,
            Optional<TargetTable> seenKeys)
            throws SQLException {
        return List.of();
    }

    /**
     * Creates the namespace of a new table if it is missing. If an index that a sink created has the table's name,
     * renames that index.
     */
    void prepareTableName(TargetConnection connection, TableName table) throws SQLException;

    /** Discards the server-side prepared statements, which DDL may have invalidated. */
    void discardPreparedStatements(TargetConnection connection) throws SQLException;

    /** The start of an INSERT, up to and including VALUES. */
    String insertInto(TableName table, List<String> columns);

    /** Inserts whole rows in a faster way than INSERT. Returns false, and writes nothing, if there is none for them. */
    default boolean load(
            TargetConnection connection, TableName table, List<TargetColumn> columns, List<List<Object>> rows)
            throws SQLException {
        return false;
    }

    /** The clause that turns an INSERT into an upsert. */
    String onConflict(List<String> key, List<String> others);

    /** A condition that the column equals one parameter. It also works for types without an exact = operator. */
    String equalTo(TargetColumn column);

    /** A condition that a text column equals one parameter byte for byte, whatever the column's collation. */
    String binaryEqualTo(TargetColumn column);

    ColumnValues valuesOf(TargetColumn column);

    /** Rewrites the condition of an UPDATE or DELETE so that it affects at most one row. */
    String limitToOneRow(TableName table, String condition);

    String quote(String name);

    default String quote(TableName table) {
        return quote(table.namespace()) + "." + quote(table.table());
    }

    /** Joins column definitions and the primary key, if there is one, into the parenthesised list of CREATE TABLE. */
    default String tableElements(Stream<String> definitions, List<String> key) {
        String columns = definitions.collect(Collectors.joining(", "));
        return "(" + columns + (key.isEmpty() ? "" : ", PRIMARY KEY " + quote(key)) + ")";
    }

    default String quote(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", ", "(", ")"));
    }
}
