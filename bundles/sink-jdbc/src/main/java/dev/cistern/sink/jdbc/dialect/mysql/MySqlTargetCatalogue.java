package dev.cistern.sink.jdbc.dialect.mysql;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a table from MySQL's catalogue. */
final class MySqlTargetCatalogue {
    /** The invisible key of a keyless copy, on a server that demands a primary key. */
    static final String ROW_ID = "cistern_row_id";

    private static final String BY_NAME = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

    private static final String TABLE = """
            SELECT TABLE_COMMENT, COALESCE(TRANSACTIONS, '') = 'YES'
            FROM information_schema.TABLES LEFT JOIN information_schema.ENGINES USING (ENGINE)""" + BY_NAME;

    /**
     * Normalises two differences of MariaDB: it shows the display width of integers, and a missing default as NULL in
     * text.
     */
    private static final String COLUMNS = """
            SELECT COLUMN_NAME,
                   IF(DATA_TYPE IN ('smallint', 'int', 'bigint'), REGEXP_REPLACE(COLUMN_TYPE, '[(][0-9]+[)]', ''), COLUMN_TYPE),
                   CASE WHEN DATA_TYPE IN ('float', 'double') THEN -1 WHEN DATA_TYPE = 'date' THEN 0
                        ELSE COALESCE(CAST(NUMERIC_SCALE AS SIGNED), CAST(DATETIME_PRECISION AS SIGNED), -1) END,
                   COALESCE(COLUMN_DEFAULT, 'NULL') <> 'NULL' OR EXTRA LIKE '%auto_increment%',
                   COALESCE(GENERATION_EXPRESSION, '') <> '', COLUMN_COMMENT
            FROM information_schema.COLUMNS""" + BY_NAME + " ORDER BY ORDINAL_POSITION";

    private static final String KEY =
            "SELECT COLUMN_NAME FROM information_schema.STATISTICS" + BY_NAME + " AND INDEX_NAME = 'PRIMARY'";

    private static final String ORDER_CONSTRAINTS = """
            SELECT 1 FROM information_schema.STATISTICS
            WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0 AND INDEX_NAME <> 'PRIMARY'
            UNION ALL SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?
            UNION ALL SELECT 1 FROM information_schema.KEY_COLUMN_USAGE
            WHERE TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME IS NOT NULL AND ? IN (TABLE_NAME, REFERENCED_TABLE_NAME)""";

    /** Finds the sink's row id, or the one that {@code sql_generate_invisible_primary_key} has added. */
    private static final String SURROGATE_KEY =
            "SELECT COLUMN_NAME FROM information_schema.COLUMNS" + BY_NAME + " AND COLUMN_NAME IN ('my_row_id', '"
                    + ROW_ID + "') AND EXTRA LIKE '%auto_increment%INVISIBLE%' AND COLUMN_KEY = 'PRI'";

    private MySqlTargetCatalogue() {}

    static Optional<TargetTable> describe(TargetConnection connection, TableName name) throws SQLException {
        Object[] parameters = {name.namespace(), name.table()};
        List<Map.Entry<String, Boolean>> found =
                connection.query(TABLE, row -> Map.entry(row.getString(1), row.getBoolean(2)), parameters);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        if (!found.get(0).getValue()) {
            throw new TargetMismatchException(
                    name + " in the target has no transactions, so a change could arrive twice",
                    "Convert the table to ENGINE=InnoDB, and start the sink");
        }
        Optional<String> surrogate = connection.query(SURROGATE_KEY, row -> row.getString(1), parameters).stream()
                .findAny();
        List<String> key =
                surrogate.isPresent() ? List.of() : connection.query(KEY, row -> row.getString(1), parameters);
        return Optional.of(new TargetTable(
                name,
                connection.query(COLUMNS, TargetColumn::read, parameters).stream()
                        .filter(column -> !surrogate.equals(Optional.of(column.name())))
                        .toList(),
                key,
                key.isEmpty() ? "" : "PRIMARY",
                surrogate,
                isOrderSensitive(connection, name),
                found.get(0).getKey()));
    }

    static boolean isOrderSensitive(TargetConnection connection, TableName name) throws SQLException {
        String database = name.namespace();
        return connection.exists(
                ORDER_CONSTRAINTS, database, name.table(), database, name.table(), database, name.table());
    }
}
