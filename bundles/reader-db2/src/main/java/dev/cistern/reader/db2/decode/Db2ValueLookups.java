package dev.cistern.reader.db2.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2Type;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.sql.SqlTokens;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the values that the log lacks from the table. Db2 has only today's, which may be newer than the change. */
public final class Db2ValueLookups {
    /** The table or the column no longer exists. */
    private static final Set<Integer> GONE = Set.of(-204, -206);

    private final JdbcSession session;

    public Db2ValueLookups(JdbcSession session) {
        this.session = session;
    }

    /** By column, what writes its cell; nothing if the row is gone. */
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
        try {
            session.each(
                    query,
                    row -> {
                        for (int index : columns) {
                            values.put(
                                    index,
                                    value(
                                            row,
                                            values.size() + 1,
                                            table,
                                            table.columns().get(index)));
                        }
                    },
                    IntStream.range(0, key.size())
                            .mapToObj(i -> parameter(keyColumns.get(i).logical(), key, i))
                            .toArray());
        } catch (CisternException e) {
            if (!GONE.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
        }
        return values;
    }

    /** A timestamp goes as text, which keeps all of its twelve digits. */
    private static Object parameter(LogicalType type, Row key, int index) {
        if (type != LogicalType.DATETIME) {
            return ValueLookups.parameter(type, key, index);
        }
        ByteWriter text = new ByteWriter();
        key.temporal(index, new Temporal()).format(type, text);
        return text.toString().replace('T', '-').replace(':', '.');
    }

    private static String expression(Db2Column column) {
        String name = SqlTokens.quote(column.name());
        return switch (column.type()) {
            case XML -> "XMLSERIALIZE(" + name + " AS CLOB(2G))";
            case DECFLOAT -> "CAST(" + name + " AS VARCHAR(42))";
            default -> name;
        };
    }

    private static Consumer<CellWriter> value(ResultSet row, int place, Db2Table table, Db2Column column)
            throws SQLException {
        String name = table.id() + "." + column.name();
        Optional<byte[]> bytes = column.logical() == LogicalType.BINARY
                ? ValueLookups.bytes(row, place, name)
                : ValueLookups.text(row, place, name)
                        .map(text -> (column.type() == Db2Type.DECFLOAT ? plain(text.strip()) : text).getBytes(UTF_8));
        return cells -> bytes.map(value -> cells.bytes(value, 0, value.length))
                .orElseGet(cells::sqlNull)
                .fetched();
    }

    private static String plain(String number) {
        String word = number.toUpperCase(Locale.ROOT);
        return word.endsWith("NAN")
                ? "NaN"
                : word.contains("INF")
                        ? (word.startsWith("-") ? "-Infinity" : "Infinity")
                        : new BigDecimal(number).toPlainString();
    }
}
