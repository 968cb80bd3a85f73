package dev.cistern.reader.oracle.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.support.sql.SqlTokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Reads the current table definitions from the data dictionary. Oracle-maintained schemas are never captured. */
public record OracleCatalogue(JdbcSession session, String database) {
    /** DROPPED is null for a partitioned table. */
    private static final String TABLES = """
            SELECT O.OWNER, O.OBJECT_NAME, O.OBJECT_ID, T.PARTITIONED, T.IOT_TYPE
            FROM DBA_OBJECTS O
              JOIN DBA_TABLES T ON T.OWNER = O.OWNER AND T.TABLE_NAME = O.OBJECT_NAME
              JOIN DBA_USERS U ON U.USERNAME = O.OWNER
            WHERE O.OBJECT_TYPE = 'TABLE' AND U.ORACLE_MAINTAINED = 'N' AND T.TEMPORARY = 'N' AND T.SECONDARY = 'N'
              AND T.NESTED = 'NO' AND NVL(T.DROPPED, 'NO') = 'NO' AND NVL(T.IOT_TYPE, 'IOT') = 'IOT'""";

    /**
     * Each object id under which rows are logged, with its table: tables, partitions, and the indexes and overflow
     * segments of index-organized tables.
     */
    private static final String OBJECT_IDS = """
            SELECT OWNER, TABLE_NAME, OBJECT_ID FROM (
              SELECT OWNER, OBJECT_NAME AS TABLE_NAME, OBJECT_ID FROM DBA_OBJECTS
              WHERE OBJECT_TYPE IN ('TABLE', 'TABLE PARTITION', 'TABLE SUBPARTITION')
              UNION ALL
              SELECT I.TABLE_OWNER, I.TABLE_NAME, O.OBJECT_ID
              FROM DBA_INDEXES I JOIN DBA_OBJECTS O ON O.OWNER = I.OWNER AND O.OBJECT_NAME = I.INDEX_NAME
              WHERE I.INDEX_TYPE = 'IOT - TOP' AND O.OBJECT_TYPE IN ('INDEX', 'INDEX PARTITION')
              UNION ALL
              SELECT T.OWNER, T.IOT_NAME, O.OBJECT_ID
              FROM DBA_TABLES T JOIN DBA_OBJECTS O ON O.OWNER = T.OWNER AND O.OBJECT_NAME = T.TABLE_NAME
              WHERE T.IOT_TYPE = 'IOT_OVERFLOW' AND O.OBJECT_TYPE IN ('TABLE', 'TABLE PARTITION')) P""";

    /** DATA_DEFAULT is a LONG, which the driver can only read last. */
    private static final String COLUMNS = """
            SELECT COLUMN_NAME, DATA_TYPE, DATA_LENGTH, CHAR_LENGTH, NVL(DATA_PRECISION, -1), NVL(DATA_SCALE, -128), NULLABLE,
              SEGMENT_COLUMN_ID, VIRTUAL_COLUMN, USER_GENERATED, DATA_DEFAULT
            FROM DBA_TAB_COLS WHERE OWNER = ? AND TABLE_NAME = ? ORDER BY SEGMENT_COLUMN_ID, INTERNAL_COLUMN_ID""";

    private static final String KEY = """
            SELECT K.COLUMN_NAME
            FROM DBA_CONSTRAINTS C JOIN DBA_CONS_COLUMNS K ON K.OWNER = C.OWNER AND K.CONSTRAINT_NAME = C.CONSTRAINT_NAME
            WHERE C.CONSTRAINT_TYPE = 'P' AND C.OWNER = ? AND C.TABLE_NAME = ? ORDER BY K.POSITION""";

    private static final String LAST_DDL =
            "SELECT LAST_DDL_TIME FROM DBA_OBJECTS WHERE OBJECT_TYPE = 'TABLE' AND OWNER = ? AND OBJECT_NAME = ?";

    /** The name that Oracle gives to a column after SET UNUSED. */
    private static final Pattern UNUSED = Pattern.compile("SYS_C\\d+_.*\\$");

    /** Oracle's own tables in users' schemas: those of its compression advisor, of materialized view logs and of spatial indexes. */
    private static final Pattern INTERNAL_TABLE =
            Pattern.compile("CMP[1-4]\\$\\d+|(MLOG|RUPD)\\$_.+|MD[RX]T_\\p{XDigit}+\\$.*");

    public TableId id(String owner, String table) {
        return new TableId(database, owner, table);
    }

    /** Reads the owner and the table name from the first two columns of a row. */
    public TableId readId(ResultSet row) throws SQLException {
        return id(row.getString(1), row.getString(2));
    }

    /** All user tables, without their columns. */
    public Collection<OracleTable> tables() {
        return tables(TABLES, OBJECT_IDS);
    }

    /** A user table, without its columns. */
    Optional<OracleTable> table(TableId id) {
        String tablesQuery = TABLES + " AND O.OWNER = ? AND O.OBJECT_NAME = ?";
        String objectIdsQuery = OBJECT_IDS + " WHERE OWNER = ? AND TABLE_NAME = ?";
        return tables(tablesQuery, objectIdsQuery, id.namespace(), id.table()).stream()
                .findFirst();
    }

    /** The user table whose rows are logged under an object id, without its columns. */
    Optional<OracleTable> tableOf(long objectId) {
        List<TableId> ids = session.queryRows(OBJECT_IDS + " WHERE OBJECT_ID = ?", this::readId, objectId);
        return ids.stream().flatMap(id -> table(id).stream()).findFirst();
    }

    /** Whether an object with this id currently exists outside the recycle bin. */
    boolean exists(long objectId) {
        String query = "SELECT 1 FROM DBA_OBJECTS WHERE OBJECT_ID = ? AND OBJECT_NAME NOT LIKE 'BIN$%'";
        return session.queryFirst(query, row -> true, objectId).isPresent();
    }

    long currentScn() {
        return OracleServerInfo.currentScn(session);
    }

    boolean isOracleMaintained(TableId table) {
        String query = "SELECT 1 FROM DBA_USERS WHERE USERNAME = ? AND ORACLE_MAINTAINED = 'Y'";
        return INTERNAL_TABLE.matcher(table.table()).matches()
                || session.queryFirst(query, row -> true, table.namespace()).isPresent();
    }

    public TableColumns readColumns(TableId id) {
        List<OracleColumn> columns =
                session.queryRows(COLUMNS, OracleCatalogue::readColumn, id.namespace(), id.table());
        List<String> key = session.queryRows(KEY, row -> row.getString(1), id.namespace(), id.table());
        // The DDL time and the SCN are read last, so that both cover any DDL that the columns already reflect.
        long lastDdlSeconds = session.queryFirst(
                        LAST_DDL, row -> OracleServerInfo.clockSeconds(row, 1), id.namespace(), id.table())
                .orElse(Long.MAX_VALUE);
        return new TableColumns(columns, key, true, currentScn(), lastDdlSeconds);
    }

    private Collection<OracleTable> tables(String tablesQuery, String objectIdsQuery, Object... parameters) {
        Map<TableId, OracleTable> tables = new LinkedHashMap<>();
        JdbcSession.RowConsumer addTable = row -> {
            TableId id = readId(row);
            long objectId = row.getLong(3);
            boolean hasParts = row.getString(4).equals("YES") || row.getString(5) != null;
            tables.put(id, new OracleTable(id, objectId, new TreeSet<>(), hasParts, TableColumns.UNKNOWN));
        };
        JdbcSession.RowConsumer addPart = row -> {
            OracleTable table = tables.get(readId(row));
            if (table != null && table.objectId() != row.getLong(3)) {
                table.partIds().add(row.getLong(3));
            }
        };
        session.forEachRow(tablesQuery, addTable, parameters);
        session.forEachRow(objectIdsQuery, addPart, parameters);
        tables.keySet().removeIf(id -> INTERNAL_TABLE.matcher(id.table()).matches());
        return tables.values();
    }

    private static OracleColumn readColumn(ResultSet row) throws SQLException {
        String name = row.getString(1);
        DataType type = DataType.read(new SqlTokens(JdbcSession.textOrEmpty(row, 2)))
                .withCatalogueSize(row.getInt(3), row.getInt(4), row.getInt(5), row.getInt(6));
        boolean nullable = row.getString(7).equals("Y");
        boolean stored = row.getInt(8) > 0;
        boolean virtual = row.getString(9).equals("YES") && type.kind() != OracleType.XMLTYPE;
        OracleColumn.Role role;
        if (UNUSED.matcher(name).matches() && stored) {
            role = OracleColumn.Role.UNUSED;
        } else if (virtual || row.getString(10).equals("NO")) {
            role = stored ? OracleColumn.Role.HIDDEN : OracleColumn.Role.VIRTUAL;
        } else {
            role = stored ? OracleColumn.Role.PLAIN : OracleColumn.Role.INDIRECT;
        }
        String defaultValue = JdbcSession.textOrEmpty(row, 11).strip();
        return new OracleColumn(name, type, role, nullable, defaultValue.isEmpty() ? null : defaultValue);
    }
}
