package dev.cistern.reader.mysql.undo;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Source;
import dev.cistern.api.undo.LiveTable;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.literal.CellLiterals;
import dev.cistern.binlog.literal.SqlLiterals;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.reader.mysql.cascade.ServerCollations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes an undo for MySQL or MariaDB. MySQL has no conditional statement outside stored programs, and a client may go
 * on after an error. The script therefore notes its first failure in a variable, and decides at its end whether to roll
 * back.
 */
public final class MySqlUndoDialect implements UndoDialect {
    private static final int MAX_CACHED_KEYS = 10_000;

    private final MySqlConnections server;
    private final ServerCollations collations;
    private final Map<List<String>, byte[]> sortKeys = new HashMap<>();
    private final MySqlUndoCatalogue catalogue;
    private final CascadeRecords cascadeRecords;

    public MySqlUndoDialect(Source source, boolean derivesCascades) {
        server = new MySqlConnections(MySqlEndpoint.of(source));
        boolean logsCascades = server.readServerInfo().logsCascades();
        cascadeRecords = logsCascades
                ? CascadeRecords.BEFORE_CAUSE
                : derivesCascades ? CascadeRecords.DERIVED : CascadeRecords.NONE;
        catalogue = new MySqlUndoCatalogue(server);
        collations = new ServerCollations(server);
    }

    @Override
    public CascadeRecords cascadeRecords() {
        return cascadeRecords;
    }

    @Override
    public Optional<LiveTable> describe(TableId table) {
        return catalogue.describe(table);
    }

    @Override
    public byte[] sortKey(String collation, String text) {
        if (sortKeys.size() >= MAX_CACHED_KEYS) {
            sortKeys.clear();
        }
        return sortKeys.computeIfAbsent(List.of(collation, text), unused -> {
            ByteWriter cell = new ByteWriter();
            new CellWriter(cell).text(text);
            return collations
                    .of(List.of(collation))
                    .sortKeys(List.of(Row.of(cell.toByteArray())))
                    .get(0);
        });
    }

    @Override
    public String quote(String column) {
        return Identifiers.quote(column);
    }

    @Override
    public String target(TableId table) {
        return Identifiers.quote(table);
    }

    @Override
    public String literal(Column column, Row row, int index) {
        return CellLiterals.of(column.type(), row, index);
    }

    @Override
    public String equalTo(String name, Column column, Row row, int index) {
        if (column.type() != LogicalType.FLOAT) {
            return quote(name) + " = " + literal(column, row, index);
        }
        // The server compares a FLOAT as a double.
        ByteWriter widened = new ByteWriter();
        SqlLiterals.putDouble(row.float32(index), widened);
        return quote(name) + " = " + widened;
    }

    @Override
    public String identicalTo(Column column, Row row, int index) {
        String name = quote(column.name());
        return switch (column.type()) {
            case TEXT, ENUM, SET, JSON, XML ->
                "CAST(CONVERT(" + name + " USING utf8mb4) AS BINARY) = "
                        + CellLiterals.of(LogicalType.TEXT, row, index);
            case BINARY, GEOMETRY -> "CAST(" + name + " AS BINARY) = " + literal(column, row, index);
            default -> equalTo(column.name(), column, row, index);
        };
    }

    @Override
    public String insert(TableId table, String columns, String values) {
        return "INSERT INTO " + target(table) + " (" + columns + ") VALUES (" + values + ")";
    }

    @Override
    public String limitToOneRow(TableId table, String condition) {
        return condition + " LIMIT 1";
    }

    /** Autocommit is off, so that the statements after a deadlock's rollback do not commit one by one. */
    @Override
    public String begin() {
        return """
                SET NAMES utf8mb4;
                SET %s;
                SET @failure = NULL, @autocommit = @@autocommit, autocommit = 0;
                START TRANSACTION;""".formatted(SqlLiterals.SESSION_SETTINGS);
    }

    @Override
    public String requireChange(String statement, String failure) {
        return statement + ";\n" + failUnless("ROW_COUNT() = 1", failure);
    }

    @Override
    public String requireRow(TableId table, String condition, String failure) {
        return count(table, condition) + failUnless("@rows > 0", failure);
    }

    @Override
    public String requireNoRow(TableId table, String condition, String failure) {
        return count(table, condition) + failUnless("@rows = 0", failure);
    }

    @Override
    public Optional<String> setForeignKeys(boolean enforced) {
        return Optional.of("SET foreign_key_checks = " + (enforced ? 1 : 0) + ";");
    }

    @Override
    public String warn(String text) {
        return "SELECT " + CellLiterals.ofText(text) + " AS warning;";
    }

    /** Assigning the failure's text to a boolean variable raises an error that shows the text. */
    @Override
    public String commit() {
        return """
                -- After a failure, the next lines roll back and show it as an error.
                SET @ending = IF(@failure IS NULL, 'DO 0', 'ROLLBACK');
                PREPARE ending FROM @ending;
                EXECUTE ending;
                COMMIT;
                SET autocommit = @autocommit;
                SELECT IFNULL(@failure, 'The changes are undone') AS result;
                SET sql_warnings = IFNULL(@failure, 'OFF');""";
    }

    @Override
    public void close() {
        server.close();
    }

    private String count(TableId table, String condition) {
        return "SET @rows = NULL; SELECT COUNT(*) INTO @rows FROM " + target(table) + " WHERE " + condition
                + " FOR UPDATE;\n";
    }

    private static String failUnless(String condition, String failure) {
        return "  SET @failure = IFNULL(@failure, IF(" + condition + ", NULL, " + CellLiterals.ofText(failure) + "));";
    }
}
