package dev.cistern.reader.oceanbase.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oceanbase.decode.OceanBaseColumn;
import java.util.List;
import java.util.Locale;

/** Reads a tenant's tables, and describes their columns as the log's messages do. */
record TenantCatalogue(JdbcSession session, boolean oracleMode) {
    private static final String MYSQL_TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_ROWS FROM information_schema.TABLES
            WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA NOT IN ('oceanbase', 'mysql', 'information_schema', '__recyclebin')""";
    private static final String ORACLE_TABLES =
            "SELECT OWNER, TABLE_NAME, NUM_ROWS FROM ALL_TABLES WHERE OWNER NOT IN ('SYS', 'LBACSYS', 'ORAAUDITOR') AND TEMPORARY = 'N'";

    /** The log has no virtual columns. */
    private static final String MYSQL_COLUMNS = """
            SELECT COLUMN_NAME, DATA_TYPE, CHARACTER_SET_NAME, COLUMN_TYPE, IS_NULLABLE,
              COALESCE(CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, -1), COALESCE(NUMERIC_SCALE, DATETIME_PRECISION, -1)
            FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND COALESCE(EXTRA, '') NOT LIKE '%VIRTUAL%'
            ORDER BY ORDINAL_POSITION""";

    private static final String ORACLE_COLUMNS = """
            SELECT COLUMN_NAME, DATA_TYPE, 'utf8mb4', DATA_TYPE, NULLABLE, COALESCE(NULLIF(CHAR_LENGTH, 0), DATA_PRECISION, -1), NVL(DATA_SCALE, -1)
            FROM ALL_TAB_COLS WHERE OWNER = ? AND TABLE_NAME = ? AND VIRTUAL_COLUMN = 'NO' AND USER_GENERATED = 'YES'
            ORDER BY INTERNAL_COLUMN_ID""";
    private static final String MYSQL_KEY = """
            SELECT COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
            WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND CONSTRAINT_NAME = 'PRIMARY' ORDER BY ORDINAL_POSITION""";
    private static final String ORACLE_KEY = """
            SELECT K.COLUMN_NAME
            FROM ALL_CONSTRAINTS C JOIN ALL_CONS_COLUMNS K ON K.OWNER = C.OWNER AND K.CONSTRAINT_NAME = C.CONSTRAINT_NAME
            WHERE C.CONSTRAINT_TYPE = 'P' AND C.OWNER = ? AND C.TABLE_NAME = ? ORDER BY K.POSITION""";

    List<ListedTable> tables() {
        return session.queryRows(
                oracleMode ? ORACLE_TABLES : MYSQL_TABLES,
                row -> new ListedTable(TableId.of(row.getString(1), row.getString(2)), "", row.getLong(3)));
    }

    /** Empty if there is no such table. */
    List<OceanBaseColumn> columns(TableId table) {
        return session.queryRows(
                oracleMode ? ORACLE_COLUMNS : MYSQL_COLUMNS,
                row -> new OceanBaseColumn(
                        row.getString(1),
                        OceanBaseColumn.codeOf(typeName(row.getString(2))),
                        requireNonNullElse(row.getString(3), "binary"),
                        !row.getString(4).matches("[^']* unsigned.*"),
                        row.getString(5).startsWith("Y"),
                        row.getLong(6),
                        row.getInt(7)),
                table.database(),
                table.table());
    }

    List<String> key(TableId table) {
        return session.queryRows(
                oracleMode ? ORACLE_KEY : MYSQL_KEY, row -> row.getString(1), table.database(), table.table());
    }

    /** Gives a type the name under which the log has it. */
    private String typeName(String declared) {
        String name = declared.toLowerCase(Locale.ROOT).replaceAll("\\(.*?\\)", "");
        if (!oracleMode) {
            return name.replace("blob", "text")
                    .replace("binary", "char")
                    .replaceFirst(".*(point|linestring|polygon|collection)", "geometry");
        }
        return switch (name) {
            case "number", "float" -> "decimal";
            case "date", "timestamp" -> "datetime";
            case "varchar2" -> "varchar";
            default -> name;
        };
    }
}
