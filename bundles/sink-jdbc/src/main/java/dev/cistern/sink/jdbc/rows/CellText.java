package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import java.util.Arrays;
import java.util.Base64;
import java.util.StringJoiner;

/** Formats cells as text that both targets parse. It reuses buffers, so only one thread may use it. */
final class CellText {
    enum ArraySyntax {
        JSON,
        POSTGRES
    }

    private final Temporal temporal = new Temporal();
    private final ByteWriter out = new ByteWriter(40);

    static byte[] bytes(Row row, int index) {
        return Arrays.copyOfRange(row.array(), row.offset(index), row.offset(index) + row.length(index));
    }

    /** The fields of the last date or time that was formatted. */
    Temporal lastTemporal() {
        return temporal;
    }

    String scalar(LogicalType type, Row row, int index) {
        return switch (type) {
            case BOOLEAN -> String.valueOf(row.integer(index) != 0);
            case INTEGER -> Long.toString(row.integer(index));
            case UNSIGNED, BITS -> Long.toUnsignedString(row.integer(index));
            case FLOAT -> Float.toString(row.float32(index));
            case DOUBLE -> Double.toString(row.float64(index));
            case BINARY, GEOMETRY -> new BinaryValue(bytes(row, index)).toString();
            case DATE, TIME, DATETIME, INSTANT -> {
                // The session's time zone is UTC, so an instant needs no offset.
                row.temporal(index, temporal)
                        .format(type == LogicalType.INSTANT ? LogicalType.DATETIME : type, out.clear());
                yield out.toString().replace('T', ' ');
            }
            case DECIMAL, TEXT, ENUM, SET, JSON, XML, ARRAY -> row.text(index);
        };
    }

    /** Formats an array cell. An array with zero dimensions holds the source's own text instead of elements. */
    String array(LogicalType type, Row row, int index, ArraySyntax syntax) {
        boolean json = syntax == ArraySyntax.JSON;
        ByteReader in = new ByteReader(row.array(), row.offset(index), row.length(index));
        int dimensions = in.u8();
        if (dimensions == 0) {
            String sourceText = in.utf8(in.remaining());
            return json ? quoted(sourceText, syntax) : sourceText;
        }
        Row elements = new Row().read(in, Integer.MAX_VALUE);
        StringJoiner list = new StringJoiner(",", json ? "[" : "{", json ? "]" : "}");
        for (int i = 0; i < elements.size(); i++) {
            list.add(
                    elements.isNull(i)
                            ? "null"
                            : dimensions > 1 ? array(type, elements, i, syntax) : element(type, elements, i, syntax));
        }
        return list.toString();
    }

    private String element(LogicalType type, Row elements, int index, ArraySyntax syntax) {
        String text = syntax == ArraySyntax.JSON ? recordFormat(type, elements, index) : scalar(type, elements, index);
        boolean bare = switch (type) {
            case BOOLEAN, INTEGER -> true;
            case FLOAT, DOUBLE -> Character.isDigit(text.charAt(text.length() - 1));
            default -> false;
        };
        return bare ? text : quoted(text, syntax);
    }

    /** Formats an element of a JSON array as it appears in Cistern's JSON records. */
    private String recordFormat(LogicalType type, Row row, int index) {
        return switch (type) {
            case BINARY -> Base64.getEncoder().encodeToString(bytes(row, index));
            case DATETIME, INSTANT -> {
                row.temporal(index, temporal).format(type, out.clear());
                yield out.toString();
            }
            default -> scalar(type, row, index);
        };
    }

    private static String quoted(String text, ArraySyntax syntax) {
        return syntax == ArraySyntax.JSON
                ? JsonStrings.put(new ByteWriter(), text).toString()
                : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
