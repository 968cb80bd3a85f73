package dev.cistern.reader.oracle.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleType;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.snapshot.ScannedColumn;
import dev.cistern.support.sql.SqlTokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Optional;

/** Selects values from a table in the forms that SQL_REDO has, so that lookups and snapshots decode as changes do. */
public final class SelectedValues {
    private SelectedValues() {}

    /** Describes a column for a snapshot, and fails if the log could not show its changes. */
    public static ScannedColumn scanned(TableId table, OracleColumn column, OracleServerInfo serverInfo) {
        requireSupported(column);
        OracleValueDecoder decoder = OracleValueDecoder.of(serverInfo);
        OracleType kind = column.type().kind();
        return new ScannedColumn(
                expressionOf(column),
                (row, index, cell) -> {
                    RedoLiteral value = read(row, index, table, column);
                    // Only the log has a placeholder in place of a LONG, so such text is the value here.
                    if (!decoder.write(column.type(), value, false, cell)) {
                        cell.text(value.text());
                    }
                },
                kind == OracleType.LONG || kind == OracleType.LONG_RAW);
    }

    static void requireSupported(OracleColumn column) {
        if (column.type().kind() == OracleType.OTHER) {
            throw CisternException.fatal(
                    "The column " + column.name() + " has the type " + column.type() + ", which LogMiner does not show",
                    "Add the column to exclude.columns; if LogMiner then calls the table's changes unsupported, exclude the table");
        }
    }

    /** Types other than text and bytes are selected as text in the session's formats. */
    static String expressionOf(OracleColumn column) {
        String name = SqlTokens.quote(column.name());
        return switch (column.type().kind()) {
            case CHAR, VARCHAR2, NCHAR, NVARCHAR2, LONG, CLOB, NCLOB, RAW, LONG_RAW, BLOB -> name;
            case XMLTYPE -> "XMLSERIALIZE(CONTENT " + name + " AS CLOB)";
            case JSON -> "JSON_SERIALIZE(" + name + " RETURNING CLOB)";
            case ROWID, UROWID -> "CAST(" + name + " AS VARCHAR2(4000))";
            default -> "TO_CHAR(" + name + ")";
        };
    }

    static RedoLiteral read(ResultSet row, int index, TableId table, OracleColumn column) throws SQLException {
        String name = table + "." + column.name();
        Optional<RedoLiteral> value = column.type().logicalType() == LogicalType.BINARY
                ? ValueLookups.readBytes(row, index, name)
                        .map(bytes -> new RedoLiteral(
                                RedoLiteral.Kind.HEX, HexFormat.of().formatHex(bytes)))
                : ValueLookups.readText(row, index, name).map(text -> new RedoLiteral(RedoLiteral.Kind.STRING, text));
        return value.orElse(RedoLiteral.NULL);
    }
}
