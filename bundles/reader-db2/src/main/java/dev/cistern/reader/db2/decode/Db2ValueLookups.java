package dev.cistern.reader.db2.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2Type;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.sql.SqlTokens;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Reads values that the log lacks from the source table. Db2 has no flashback query, so the result is the current
 * value, which may be newer than the change.
 */
public record Db2ValueLookups(JdbcSession session) {
    /** The sqlcodes for a table or a column that no longer exists. */
    private static final Set<Integer> UNDEFINED_OBJECT = Set.of(-204, -206);

    /** Returns, by column index, an action that writes the column's cell. The map is empty if the row is gone. */
    Map<Integer, Consumer<CellWriter>> read(Db2Table table, List<Integer> columns, Row key) {
        List<Db2Column> keyColumns =
                table.key().stream().map(table.columns()::get).toList();
        String query = columns.stream()
                        .map(index -> expression(table.columns().get(index)))
                        .collect(Collectors.joining(", ", "SELECT ", " FROM " + SqlTokens.quote(table.id())))
                + keyColumns.stream()
                        .map(column -> SqlTokens.quote(column.name()) + " = ?")
                        .collect(Collectors.joining(" AND ", " WHERE ", " FOR READ ONLY WITH CS"));
        Map<Integer, Consumer<CellWriter>> values = new HashMap<>();
        JdbcSession.RowConsumer readValues = row -> {
            for (int index : columns) {
                values.put(
                        index,
                        readValue(row, values.size() + 1, table, table.columns().get(index)));
            }
        };
        Object[] parameters = new Object[key.size()];
        Arrays.setAll(parameters, i -> toParameter(keyColumns.get(i).logicalType(), key, i));
        try {
            session.forEachRow(query, readValues, parameters);
        } catch (CisternException e) {
            if (!UNDEFINED_OBJECT.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
        }
        return values;
    }

    /** Passes a timestamp as text in Db2's format, which keeps all twelve fractional digits. */
    private static Object toParameter(LogicalType type, Row key, int index) {
        return type == LogicalType.DATETIME
                ? ValueLookups.temporalText(type, key, index).replace('T', '-').replace(':', '.')
                : ValueLookups.toParameter(type, key, index);
    }

    private static String expression(Db2Column column) {
        String name = SqlTokens.quote(column.name());
        return switch (column.type()) {
            case XML -> "XMLSERIALIZE(" + name + " AS CLOB(2G))";
            case DECFLOAT -> "CAST(" + name + " AS VARCHAR(42))";
            default -> name;
        };
    }

    private static Consumer<CellWriter> readValue(ResultSet row, int resultColumn, Db2Table table, Db2Column column)
            throws SQLException {
        String name = table.id() + "." + column.name();
        Optional<byte[]> bytes = column.logicalType() == LogicalType.BINARY
                ? ValueLookups.readBytes(row, resultColumn, name)
                : ValueLookups.readText(row, resultColumn, name)
                        .map(text -> (column.type() == Db2Type.DECFLOAT ? toPlainDecimal(text.strip()) : text)
                                .getBytes(UTF_8));
        return cells -> bytes.map(value -> cells.bytes(value, 0, value.length))
                .orElseGet(cells::sqlNull)
                .fetched();
    }

    private static String toPlainDecimal(String number) {
        String word = number.toUpperCase(Locale.ROOT);
        if (word.endsWith("NAN")) {
            return "NaN";
        }
        String infinity = word.startsWith("-") ? "-Infinity" : "Infinity";
        return word.contains("INF") ? infinity : new BigDecimal(number).toPlainString();
    }
}
