package dev.cistern.sink.jdbc.dialect.postgres;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import dev.cistern.sink.jdbc.dialect.ColumnValues;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A value's canonical form is the text that PostgreSQL prints for it. Where that is not obvious, the server is asked. */
final class PostgresValues implements ColumnValues {
    /** The types that need no cast to text, which would cost the server a quarter of a query's time. */
    private static final Pattern UNCAST_TYPES =
            Pattern.compile("bytea|smallint|integer|bigint|date|uuid|(numeric|timestamp)\\b[^\\[]*");

    private final String quotedName;
    private final String type;
    private final boolean isBinary;
    private final Function<Object, @Nullable String> printer;

    PostgresValues(String quotedName, String type) {
        this.quotedName = quotedName;
        this.type = type;
        isBinary = type.equals("bytea");
        printer = PostgresTexts.printerFor(type);
    }

    @Override
    public String expression() {
        return UNCAST_TYPES.matcher(type).matches() ? quotedName : quotedName + "::text";
    }

    @Override
    public Object read(ResultSet row, int index) throws SQLException {
        if (isBinary) {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? TargetValues.NULL : new BinaryValue(bytes);
        }
        String text = row.getString(index);
        return text == null ? TargetValues.NULL : text;
    }

    @Override
    public List<Object> expected(TargetConnection connection, List<Object> values) throws SQLException {
        if (isBinary && values.stream().allMatch(value -> value == TargetValues.NULL || value instanceof BinaryValue)) {
            return values;
        }
        List<Object> printed = new ArrayList<>(values.size());
        for (Object value : values) {
            Object text = value == TargetValues.NULL ? value : printer.apply(value);
            if (text == null) {
                return printOnServer(connection, values);
            }
            printed.add(text);
        }
        return printed;
    }

    private List<Object> printOnServer(TargetConnection connection, List<Object> values) throws SQLException {
        String array = values.stream()
                .map(value -> value == TargetValues.NULL
                        ? "NULL"
                        : '"' + TargetValues.textOf(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "{", "}"));
        String cast = new PostgresValues("CAST(v AS " + type + ")", type).expression();
        return connection.query(
                "SELECT " + cast + " FROM unnest(CAST(? AS text[])) WITH ORDINALITY u (v, n) ORDER BY n",
                row -> read(row, 1),
                array);
    }
}
