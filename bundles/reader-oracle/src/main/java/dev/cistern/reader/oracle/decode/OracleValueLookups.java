package dev.cistern.reader.oracle.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.sql.SqlTokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the values that the log lacks from the table, as of a commit if the undo for that still exists. */
final class OracleValueLookups {
    /** The undo is gone, the table was altered since, the SCN is too old, or a LONG is in the way. */
    private static final Set<Integer> NO_PAST = Set.of(997, 1466, 1555, 8180, 8181, 22924, 30052);

    /** The ROWID, the table or the column no longer exists. */
    private static final Set<Integer> GONE = Set.of(904, 942, 1410, 8103);

    private static final int NO_TABLE = 942;

    private final JdbcSession session;

    OracleValueLookups(JdbcSession session) {
        this.session = session;
    }

    /** The values of some columns in the row that has others; empty if that row is gone. The names are in SQL. */
    Optional<List<RedoLiteral>> read(TableId table, List<OracleColumn> columns, Map<String, Object> where, long scn) {
        String select = columns.stream()
                .map(OracleValueLookups::expression)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + SqlTokens.quote(table)));
        String condition = where.keySet().stream().collect(Collectors.joining(" = ? AND ", " WHERE ", " = ?"));
        JdbcSession.RowReader<List<RedoLiteral>> reader = row -> values(row, table, columns);
        try {
            try {
                return session.first(
                        select + " AS OF SCN ?" + condition,
                        reader,
                        Stream.concat(Stream.of(scn), where.values().stream()).toArray());
            } catch (CisternException e) {
                if (!NO_PAST.contains(JdbcSession.errorCode(e))) {
                    throw e;
                }
                return session.first(select + condition, reader, where.values().toArray());
            }
        } catch (CisternException e) {
            // A table that may not be read gives the same error as one that is gone.
            if (!GONE.contains(JdbcSession.errorCode(e)) || (JdbcSession.errorCode(e) == NO_TABLE && exists(table))) {
                throw e.at("Looking up a row of " + table);
            }
            return Optional.empty();
        }
    }

    private boolean exists(TableId table) {
        return session.first(
                        "SELECT 1 FROM DBA_TABLES WHERE OWNER = ? AND TABLE_NAME = ?",
                        row -> true,
                        table.namespace(),
                        table.table())
                .isPresent();
    }

    /** What is not text or bytes is asked for in the session's formats, and so reads like the log. */
    private static String expression(OracleColumn column) {
        String name = SqlTokens.quote(column.name());
        return switch (column.type().kind()) {
            case CHAR, VARCHAR2, NCHAR, NVARCHAR2, LONG, CLOB, NCLOB, RAW, LONG_RAW, BLOB -> name;
            case XMLTYPE -> "XMLSERIALIZE(CONTENT " + name + " AS CLOB)";
            case JSON -> "JSON_SERIALIZE(" + name + " RETURNING CLOB)";
            case ROWID, UROWID -> "CAST(" + name + " AS VARCHAR2(4000))";
            default -> "TO_CHAR(" + name + ")";
        };
    }

    private static List<RedoLiteral> values(ResultSet row, TableId table, List<OracleColumn> columns)
            throws SQLException {
        List<RedoLiteral> values = new ArrayList<>();
        for (OracleColumn column : columns) {
            String name = table + "." + column.name();
            Optional<RedoLiteral> value = column.type().logical() == LogicalType.BINARY
                    ? ValueLookups.bytes(row, values.size() + 1, name)
                            .map(bytes -> new RedoLiteral(
                                    RedoLiteral.Kind.HEX, HexFormat.of().formatHex(bytes)))
                    : ValueLookups.text(row, values.size() + 1, name)
                            .map(text -> new RedoLiteral(RedoLiteral.Kind.STRING, text));
            values.add(value.orElse(RedoLiteral.NULL));
        }
        return values;
    }
}
