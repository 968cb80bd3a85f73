package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.bytes.JsonStrings;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import java.nio.ByteBuffer;
import java.util.Base64;

/** Renders one cell. Not thread-safe. */
final class JsonValues {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final Temporal temporal = new Temporal();

    void put(Column column, Row row, int index, ByteWriter out) {
        LogicalType elementType = column.elementType();
        if (elementType == null || row.isNull(index)) {
            putScalar(column.type(), row, index, out);
        } else {
            putArray(elementType, row, index, out);
        }
    }

    private void putScalar(LogicalType type, Row row, int index, ByteWriter out) {
        if (row.isNull(index)) {
            out.put(NULL);
            return;
        }
        switch (type) {
            case BOOLEAN -> out.putUtf8(row.integer(index) == 0 ? "false" : "true");
            case INTEGER -> out.putDecimal(row.integer(index));
            case UNSIGNED, BITS -> putUnsigned(row.integer(index), out);
            // Before release 19 the JDK's own conversion does not always find the shortest digits.
            case FLOAT -> putFloat(NumberOutput.toString(row.float32(index), true), row.float32(index), out);
            case DOUBLE -> putFloat(NumberOutput.toString(row.float64(index), true), row.float64(index), out);
            case DECIMAL, TEXT, ENUM, SET, JSON, XML ->
                JsonStrings.put(out, row.array(), row.offset(index), row.length(index));
            case BINARY, GEOMETRY -> {
                ByteBuffer base64 =
                        Base64.getEncoder().encode(ByteBuffer.wrap(row.array(), row.offset(index), row.length(index)));
                out.put('"')
                        .put(base64.array(), base64.arrayOffset(), base64.remaining())
                        .put('"');
            }
            case DATE, TIME, DATETIME, INSTANT -> {
                row.temporal(index, temporal).format(type, out.put('"'));
                out.put('"');
            }
            case ARRAY -> throw new IllegalArgumentException("Arrays nest by dimensions, not by element type");
        }
    }

    private void putArray(LogicalType elementType, Row row, int index, ByteWriter out) {
        ByteReader in = new ByteReader(row.array(), row.offset(index), row.length(index));
        int dimensions = in.u8();
        if (dimensions == 0) {
            JsonStrings.put(out, in.array(), in.position(), in.remaining());
            return;
        }
        Row elements = new Row().read(in, Integer.MAX_VALUE);
        out.put('[');
        for (int i = 0; i < elements.size(); i++) {
            if (i > 0) {
                out.put(',');
            }
            if (dimensions > 1) {
                putArray(elementType, elements, i, out);
            } else {
                putScalar(elementType, elements, i, out);
            }
        }
        out.put(']');
    }

    private static void putUnsigned(long value, ByteWriter out) {
        if (value >= 0) {
            out.putDecimal(value);
        } else {
            out.putUtf8(Long.toUnsignedString(value));
        }
    }

    private static void putFloat(String text, double value, ByteWriter out) {
        out.putUtf8(Double.isFinite(value) ? text : '"' + text + '"');
    }
}
