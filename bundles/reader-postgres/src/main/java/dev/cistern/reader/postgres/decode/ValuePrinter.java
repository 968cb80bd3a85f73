package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.support.jdbc.ValueLookups;
import java.util.HexFormat;
import java.util.StringJoiner;

/** Prints a cell as text that the server reads as the same value: the reverse of {@link ValueParsers}. */
public final class ValuePrinter {
    private ValuePrinter() {}

    public static String of(Column column, char delimiter, Row row, int index) {
        LogicalType element = column.elementType();
        return element == null ? scalar(column.type(), row, index) : array(element, delimiter, row, index);
    }

    private static String scalar(LogicalType type, Row row, int index) {
        return switch (type) {
            case BOOLEAN, INTEGER -> String.valueOf(row.integer(index));
            case FLOAT -> String.valueOf(row.float32(index));
            case DOUBLE -> String.valueOf(row.float64(index));
            case BINARY ->
                "\\x" + HexFormat.of().formatHex(row.array(), row.offset(index), row.offset(index) + row.length(index));
            case DATE, TIME, DATETIME, INSTANT -> ValueLookups.temporalText(type, row, index);
            default -> row.text(index);
        };
    }

    private static String array(LogicalType element, char delimiter, Row row, int index) {
        ByteReader in = new ByteReader(row.array(), row.offset(index), row.length(index));
        int dimensions = in.u8();
        if (dimensions == 0) {
            return in.utf8(in.remaining());
        }
        Row cells = new Row().read(in, Integer.MAX_VALUE);
        StringJoiner text = new StringJoiner(String.valueOf(delimiter), "{", "}");
        for (int i = 0; i < cells.size(); i++) {
            if (cells.isNull(i)) {
                text.add("NULL");
            } else if (dimensions > 1) {
                text.add(array(element, delimiter, cells, i));
            } else {
                text.add('"' + scalar(element, cells, i).replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            }
        }
        return text.toString();
    }
}
