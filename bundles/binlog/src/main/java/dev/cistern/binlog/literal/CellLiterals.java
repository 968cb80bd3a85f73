package dev.cistern.binlog.literal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.row.BinaryJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Writes the cells of stored records as SQL literals, for a session with {@link SqlLiterals#SESSION_SETTINGS}. */
public final class CellLiterals {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** How MySQL prints a binary string or a BIT inside a document. */
    private static final Pattern OPAQUE = Pattern.compile("base64:type\\d+:");

    private CellLiterals() {}

    /** Returns an expression that stores the cell's value again. Throws if there is none. */
    public static String of(LogicalType type, Row row, int index) {
        if (row.isNull(index)) {
            return "NULL";
        }
        ByteWriter out = new ByteWriter(32);
        ByteReader bytes = new ByteReader(row.array(), row.offset(index), row.length(index));
        switch (type) {
            case BOOLEAN, INTEGER -> out.putDecimal(row.integer(index));
            case UNSIGNED, BITS -> out.putUtf8(Long.toUnsignedString(row.integer(index)));
            case FLOAT -> SqlLiterals.putFloat(row.float32(index), out);
            case DOUBLE -> SqlLiterals.putDouble(row.float64(index), out);
            case DECIMAL -> out.putUtf8(new BigDecimal(row.text(index)).toPlainString());
            case DATE, TIME, DATETIME, INSTANT ->
                SqlLiterals.putTemporal(row.temporal(index, new Temporal()), type, out);
            case BINARY, GEOMETRY, ARRAY -> SqlLiterals.putHex(bytes, out);
            case TEXT, ENUM, SET, XML -> SqlLiterals.putUtf8(bytes, out);
            case JSON -> putDocument(row.text(index), out);
        }
        return out.toString();
    }

    public static String ofText(String text) {
        return putText(text, new ByteWriter()).toString();
    }

    /**
     * The server's JSON parser turns a decimal into a double, and does not round doubles exactly. A document with such a
     * number is therefore built from SQL values.
     */
    private static void putDocument(String document, ByteWriter out) {
        boolean parsesExactly = true;
        try (JsonParser parser = JSON.createParser(document)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                parsesExactly &= !token.isNumeric() || isInteger(parser.getText());
                putSeparator(token, out);
                putToken(parser, token, out);
            }
        } catch (IOException e) {
            throw CisternException.conflict("A document is not valid JSON", "Leave the table out with exclude")
                    .because(e);
        }
        String built = out.toString();
        if (parsesExactly) {
            putText(document, out.clear().putUtf8("CAST(")).putUtf8(" AS JSON)");
        } else if (!built.startsWith("JSON_")) {
            out.clear().putUtf8("CAST(" + built + " AS JSON)");
        }
    }

    private static void putSeparator(JsonToken token, ByteWriter out) {
        if (out.size() > 0 && !token.isStructEnd() && out.array()[out.size() - 1] != '(') {
            out.putUtf8(", ");
        }
    }

    private static void putToken(JsonParser parser, JsonToken token, ByteWriter out) throws IOException {
        String text = parser.getText();
        if (token == JsonToken.VALUE_STRING && OPAQUE.matcher(text).lookingAt()) {
            throw CisternException.conflict(
                    "A document holds a value, such as a BLOB or a BIT, that no SQL literal can recreate",
                    "Leave the table out with exclude");
        }
        switch (token) {
            case START_OBJECT -> out.putUtf8("JSON_OBJECT(");
            case START_ARRAY -> out.putUtf8("JSON_ARRAY(");
            case END_OBJECT, END_ARRAY -> out.put(')');
            case FIELD_NAME, VALUE_STRING -> putText(text, out);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> putNumber(text, out);
            default -> out.putUtf8("CAST('" + text + "' AS JSON)");
        }
    }

    /** A number is a double if a double prints that way, and otherwise an integer or a decimal. */
    private static void putNumber(String text, ByteWriter out) {
        double value = Double.parseDouble(text);
        if (text.equals("-0")
                || text.contains("e")
                || (text.contains(".") && BinaryJson.doubleText(value).equals(text))) {
            SqlLiterals.putDouble(value, out);
        } else {
            out.putUtf8(text);
        }
    }

    private static boolean isInteger(String number) {
        return number.matches("-?[1-9]\\d{0,17}|0");
    }

    private static ByteWriter putText(String text, ByteWriter out) {
        return SqlLiterals.putUtf8(new ByteReader(text.getBytes(UTF_8)), out);
    }
}
