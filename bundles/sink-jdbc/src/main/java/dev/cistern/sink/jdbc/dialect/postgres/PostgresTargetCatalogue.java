package dev.cistern.sink.jdbc.dialect.postgres;

import dev.cistern.common.jdbc.JdbcSession.RowReader;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Reads a table from PostgreSQL's catalogue. */
final class PostgresTargetCatalogue {
    /** Finds a table's oid by a query, because the server's name cache can be stale within a transaction. */
    private static final String OID =
            "(SELECT t.oid FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace WHERE nspname = ? AND t.relname = ?"
                    + " AND t.relkind NOT IN ('i', 'I'))";

    private static final String ORDER_SENSITIVE = """
            (EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid) OR c.relhasrules OR EXISTS (
              SELECT FROM pg_index WHERE indrelid = c.oid AND NOT indisprimary AND (indisunique OR indisexclusion)))""";

    private static final String SINK_INDEX = """
            SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_namespace n ON n.oid = i.relnamespace
            WHERE nspname = ? AND i.relname = ? AND indisprimary AND starts_with(obj_description(indrelid, 'pg_class'), ?)""";

    private static final String TABLE = """
            SELECT coalesce(k.conname, ''),
                   ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey)),
              %s,
                   coalesce(obj_description(c.oid, 'pg_class'), '')
            FROM pg_class c LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
            WHERE c.oid = %s""".formatted(ORDER_SENSITIVE, OID);

    private static final String COLUMNS = """
            SELECT attname, format_type(atttypid, atttypmod),
                   CASE WHEN atttypid = 'numeric'::regtype AND atttypmod >= 4 THEN (atttypmod - 4) & 1023
                        WHEN atttypid = 'date'::regtype THEN 0
                        WHEN atttypid = 'interval'::regtype THEN 6
                        WHEN atttypid = ANY ('{time,timestamp,timestamptz}'::regtype[]) THEN coalesce(nullif(atttypmod, -1), 6)
                        ELSE -1 END,
                   atthasdef OR attidentity <> '', attgenerated <> '', coalesce(col_description(attrelid, attnum), '')
            FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum""".formatted(OID);

    private PostgresTargetCatalogue() {}

    static Optional<TargetTable> describe(TargetConnection connection, TableName name) throws SQLException {
        List<TargetColumn> columns = connection.query(COLUMNS, TargetColumn::read, name.namespace(), name.table());
        RowReader<TargetTable> reader = row -> {
            List<String> key = List.of((String[]) row.getArray(2).getArray());
            return new TargetTable(
                    name, columns, key, row.getString(1), Optional.empty(), row.getBoolean(3), row.getString(4));
        };
        return connection.query(TABLE, reader, name.namespace(), name.table()).stream()
                .findAny();
    }

    static boolean isOrderSensitive(TargetConnection connection, TableName name) throws SQLException {
        String query = "SELECT FROM pg_class c WHERE c.oid = " + OID + " AND " + ORDER_SENSITIVE;
        return connection.exists(query, name.namespace(), name.table());
    }

    /**
     * Whether the name belongs to the primary key index of a table that a sink created. Indexes and tables share one
     * namespace.
     */
    static boolean isSinkIndex(TargetConnection connection, TableName name) throws SQLException {
        return connection.exists(SINK_INDEX, name.namespace(), name.table(), TargetTable.COMMENT_PREFIX);
    }
}
