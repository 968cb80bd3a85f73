package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.Temporal;
import dev.cistern.common.json.JsonStrings;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;

/** Renders single values as the native format does. Not thread-safe. */
public final class JsonValues {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final Temporal temporal = new Temporal();
    private final boolean sqlTimes;

    private JsonValues(boolean sqlTimes) {
        this.sqlTimes = sqlTimes;
    }

    /** Returns a renderer that writes ISO 8601 timestamps, with a {@code T} between date and time. */
    public static JsonValues iso() {
        return new JsonValues(false);
    }

    /** Returns a renderer that writes SQL timestamps, with a space between date and time. */
    public static JsonValues sql() {
        return new JsonValues(true);
    }

    public static String quoted(String text) {
        return JsonStrings.put(new ByteWriter(), text).toString();
    }

    public static void putNull(ByteWriter out) {
        out.put(NULL);
    }

    public static void putBase64(byte[] bytes, int offset, int length, ByteWriter out) {
        ByteBuffer base64 = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, offset, length));
        out.put('"')
                .put(base64.array(), base64.arrayOffset(), base64.remaining())
                .put('"');
    }

    public static void putDouble(double value, ByteWriter out) {
        putFloat(NumberOutput.toString(value, true), value, out);
    }

    public JsonColumns.ValueWriter writerFor(TableDefinition table) {
        Column[] columns = table.columns().toArray(Column[]::new);
        return (row, column, out) -> put(columns[column], row, column, out);
    }

    public void put(Column column, Row row, int index, ByteWriter out) {
        LogicalType elementType = column.elementType();
        if (elementType == null || row.isNull(index)) {
            putScalar(column.type(), row, index, out);
        } else {
            putArray(elementType, row, index, out);
        }
    }

    /** Like {@link #put}, but wraps a number, a boolean or an array in a JSON string. The value must not be null. */
    public void putAsString(Column column, Row row, int index, ByteWriter out) {
        int start = out.size();
        put(column, row, index, out);
        if (out.array()[start] != '"') {
            byte[] json = Arrays.copyOfRange(out.array(), start, out.size());
            out.truncate(start);
            JsonStrings.put(out, json, 0, json.length);
        }
    }

    public void putScalar(LogicalType type, Row row, int index, ByteWriter out) {
        if (row.isNull(index)) {
            putNull(out);
            return;
        }
        switch (type) {
            case BOOLEAN -> out.putUtf8(row.integer(index) == 0 ? "false" : "true");
            case INTEGER -> out.putDecimal(row.integer(index));
            case UNSIGNED, BITS -> putUnsigned(row.integer(index), out);
            // Jackson formats the number, because before Java 19 the JDK does not always find the shortest digits.
            case FLOAT -> putFloat(NumberOutput.toString(row.float32(index), true), row.float32(index), out);
            case DOUBLE -> putDouble(row.float64(index), out);
            case DECIMAL, TEXT, ENUM, SET, JSON, XML ->
                JsonStrings.put(out, row.array(), row.offset(index), row.length(index));
            case BINARY, GEOMETRY -> putBase64(row.array(), row.offset(index), row.length(index), out);
            case DATE, TIME, DATETIME, INSTANT -> putTemporal(type, row.temporal(index, temporal), out);
            case ARRAY -> throw new IllegalArgumentException("Arrays nest by dimensions, not by element type");
        }
    }

    private void putTemporal(LogicalType type, Temporal value, ByteWriter out) {
        int start = out.put('"').size();
        value.format(type, out);
        for (int at = start; sqlTimes && at < out.size(); at++) {
            if (out.array()[at] == 'T') {
                out.array()[at] = ' ';
            }
        }
        out.put('"');
    }

    /** An array starts with its number of dimensions. Zero means that the source's text follows instead of elements. */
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
