package dev.cistern.sink.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import dev.cistern.sink.jdbc.dialect.ColumnValues;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A value's canonical form is the text that MySQL prints for it, without the zeros and spaces that a type pads it with.
 * Only for JSON is the server asked.
 */
final class MySqlValues implements ColumnValues {
    private static final int MAX_DOCUMENTS_PER_QUERY = 256;
    private static final int MAX_CHARS_PER_QUERY = 1 << 20;

    private enum Kind {
        TEXT,
        PADDED_TEXT,
        BINARY,
        INTEGER,
        DECIMAL,
        FLOAT,
        DOUBLE,
        TEMPORAL,
        JSON,
        OTHER
    }

    private final String quotedName;
    private final Kind kind;

    MySqlValues(String quotedName, String type) {
        this.quotedName = quotedName;
        kind = switch (type.replaceFirst("[( ].*", "")) {
            case "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" -> Kind.TEXT;
            case "char" -> Kind.PADDED_TEXT;
            case "binary",
                    "varbinary",
                    "tinyblob",
                    "blob",
                    "mediumblob",
                    "longblob",
                    "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geomcollection",
                    "geometrycollection" -> Kind.BINARY;
            case "bit", "tinyint", "smallint", "mediumint", "int", "bigint", "year" -> Kind.INTEGER;
            case "decimal" -> Kind.DECIMAL;
            case "float" -> Kind.FLOAT;
            case "double" -> Kind.DOUBLE;
            case "date", "time", "datetime", "timestamp" -> Kind.TEMPORAL;
            case "json" -> Kind.JSON;
            default -> Kind.OTHER;
        };
    }

    @Override
    public String expression() {
        return switch (kind) {
            case TEXT, PADDED_TEXT, BINARY -> quotedName;
            // The sum drops the zeros of ZEROFILL, and turns bits into their number.
            case INTEGER, DECIMAL -> quotedName + " + 0";
            // MySQL prints only six digits of a float.
            case FLOAT, DOUBLE -> quotedName + " + 0E0";
            case TEMPORAL, JSON, OTHER -> "CAST(" + quotedName + " AS CHAR)";
        };
    }

    @Override
    public Object read(ResultSet row, int index) throws SQLException {
        if (kind == Kind.BINARY) {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? TargetValues.NULL : new BinaryValue(bytes);
        }
        String text = row.getString(index);
        return text == null ? TargetValues.NULL : canonical(text);
    }

    @Override
    public List<Object> expected(TargetConnection connection, List<Object> values) throws SQLException {
        if (kind != Kind.JSON) {
            return values.stream().map(this::expected).toList();
        }
        List<Object> printed = new ArrayList<>();
        while (printed.size() < values.size()) {
            List<Object> documents = nextDocuments(values, printed.size());
            String sql = "SELECT "
                    + String.join(", ", Collections.nCopies(documents.size(), "CAST(CAST(? AS JSON) AS CHAR)"));
            connection.forEachRow(sql, documents, row -> {
                for (int i = 1; i <= documents.size(); i++) {
                    printed.add(read(row, i));
                }
            });
        }
        return printed;
    }

    private static List<Object> nextDocuments(List<Object> values, int from) {
        int end = from + 1;
        long chars = values.get(from).toString().length();
        while (end < values.size() && end - from < MAX_DOCUMENTS_PER_QUERY) {
            chars += values.get(end).toString().length();
            if (chars > MAX_CHARS_PER_QUERY) {
                break;
            }
            end++;
        }
        return values.subList(from, end);
    }

    private Object expected(Object value) {
        if (value == TargetValues.NULL) {
            return value;
        }
        if (value instanceof BinaryValue bytes) {
            return kind == Kind.BINARY ? value : canonical(new String(bytes.array, UTF_8));
        }
        // The sink binds a float as a double.
        String text =
                value instanceof Float number ? Double.toString(number.doubleValue()) : TargetValues.textOf(value);
        return kind == Kind.BINARY ? new BinaryValue(text.getBytes(UTF_8)) : canonical(text);
    }

    private String canonical(String text) {
        return switch (kind) {
            case TEXT, BINARY, JSON, OTHER -> text;
            case PADDED_TEXT -> TargetValues.withoutTrailing(' ', text);
            case INTEGER, DECIMAL -> TargetValues.withoutFractionZeros(text);
            // Adding zero turns a negative zero, which no literal can express, into zero.
            case FLOAT -> Float.toString((float) Double.parseDouble(text) + 0f);
            case DOUBLE -> Double.toString(Double.parseDouble(text) + 0d);
            case TEMPORAL -> TargetValues.withoutFractionZeros(text).replace(" 00:00:00", "");
        };
    }
}
