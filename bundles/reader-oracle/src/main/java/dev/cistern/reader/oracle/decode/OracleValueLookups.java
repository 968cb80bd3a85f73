package dev.cistern.reader.oracle.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.support.sql.SqlTokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads values that the log lacks from the source table. Uses a flashback query as of the commit's SCN, and falls back
 * to the current value if that query is not possible.
 */
record OracleValueLookups(JdbcSession session) {
    /** The undo is gone, the table was altered since the SCN, the SCN is too old, or the query involves a LONG. */
    private static final Set<Integer> FLASHBACK_UNAVAILABLE = Set.of(997, 1466, 1555, 8180, 8181, 22924, 30052);

    /** The ROWID, the table or the column no longer exists. */
    private static final Set<Integer> OBJECT_GONE = Set.of(904, 942, 1410, 8103);

    private static final int NO_TABLE = 942;

    /**
     * Reads columns of one row. Returns empty if the row is gone.
     *
     * @param where the values that identify the row, by quoted column name or {@code ROWID}
     */
    Optional<List<RedoLiteral>> read(TableId table, List<OracleColumn> columns, Map<String, Object> where, long scn) {
        String select = selectOf(table, columns);
        String condition = where.keySet().stream().collect(Collectors.joining(" = ? AND ", " WHERE ", " = ?"));
        JdbcSession.RowReader<List<RedoLiteral>> reader = row -> readValues(row, table, columns);
        try {
            try {
                Object[] parameters =
                        Stream.concat(Stream.of(scn), where.values().stream()).toArray();
                return session.queryFirst(select + " AS OF SCN ?" + condition, reader, parameters);
            } catch (CisternException e) {
                if (!FLASHBACK_UNAVAILABLE.contains(JdbcSession.errorCode(e))) {
                    throw e;
                }
                return session.queryFirst(
                        select + condition, reader, where.values().toArray());
            }
        } catch (CisternException e) {
            // A missing privilege causes the same ORA-00942 as a dropped table.
            if (!OBJECT_GONE.contains(JdbcSession.errorCode(e))
                    || (JdbcSession.errorCode(e) == NO_TABLE && exists(table))) {
                throw e.at("Looking up a row of " + table);
            }
            return Optional.empty();
        }
    }

    /** Reads a row as it was at an SCN. Empty if it did not exist, or the server cannot go back to then. */
    Optional<List<RedoLiteral>> readAsOf(TableId table, List<OracleColumn> columns, String rowId, long scn) {
        try {
            return session.queryFirst(
                    selectOf(table, columns) + " AS OF SCN ? WHERE ROWID = ?",
                    row -> readValues(row, table, columns),
                    scn,
                    rowId);
        } catch (CisternException e) {
            if (!FLASHBACK_UNAVAILABLE.contains(JdbcSession.errorCode(e))
                    && !OBJECT_GONE.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static String selectOf(TableId table, List<OracleColumn> columns) {
        return columns.stream()
                .map(SelectedValues::expressionOf)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + SqlTokens.quote(table)));
    }

    private boolean exists(TableId table) {
        String query = "SELECT 1 FROM DBA_TABLES WHERE OWNER = ? AND TABLE_NAME = ?";
        return session.queryFirst(query, row -> true, table.namespace(), table.table())
                .isPresent();
    }

    private static List<RedoLiteral> readValues(ResultSet row, TableId table, List<OracleColumn> columns)
            throws SQLException {
        List<RedoLiteral> values = new ArrayList<>();
        for (OracleColumn column : columns) {
            values.add(SelectedValues.read(row, values.size() + 1, table, column));
        }
        return values;
    }
}
