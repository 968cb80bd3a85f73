package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.formats.DeclaredTypes;
import dev.cistern.formats.JsonValues;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses a column's encoding, as Debezium does with its default settings. */
final class Encodings {
    private Encodings() {}

    static Encoding of(Column column, boolean mySql) {
        LogicalType elementType = column.elementType();
        return elementType == null ? scalar(column, column.type(), mySql) : array(scalar(column, elementType, mySql));
    }

    /** Returns the encoding of the readable profile. That profile sends no schemas, so the schema is a placeholder. */
    static Encoding readable(Column column) {
        JsonValues values = JsonValues.sql();
        Temporal temporal = new Temporal();
        boolean dated = Set.of(LogicalType.DATE, LogicalType.DATETIME, LogicalType.INSTANT)
                .contains(column.type());
        if (column.length() == 1 && DeclaredTypes.nameOf(column).equals("bit")) {
            return of(column, /* mySql= */ false);
        }
        return Encoding.alwaysFitting(ConnectSchema.STRING, (row, index, out) -> {
            if (dated && TemporalEncodings.isZeroDate(row.temporal(index, temporal))) {
                JsonValues.putNull(out);
            } else {
                values.put(column, row, index, out);
            }
        });
    }

    private static Encoding scalar(Column column, LogicalType type, boolean mySql) {
        String name = DeclaredTypes.nameOf(column);
        return switch (type) {
            case BOOLEAN -> plain(ConnectSchema.BOOLEAN, type);
            case INTEGER, UNSIGNED -> plain(integer(name, DeclaredTypes.isUnsigned(column)), type);
            case BITS -> bits(column.length());
            case FLOAT -> plain(ConnectSchema.of("float"), type);
            case DOUBLE -> plain(ConnectSchema.DOUBLE, type);
            case DECIMAL ->
                column.length() > 0
                        ? ConnectDecimals.fixed(column.length(), column.scale())
                        : ConnectDecimals.variable();
            case TEXT -> PostgresEncodings.of(name, column.length()).orElseGet(() -> plain(text(name), type));
            case ENUM -> plain(labelled("data.Enum", column, mySql), type);
            case SET -> plain(labelled("data.EnumSet", column, mySql), type);
            case JSON -> mySql ? compactJson() : plain(ConnectSchema.STRING.logical("data.Json"), type);
            case XML -> plain(ConnectSchema.STRING.logical("data.Xml"), type);
            case BINARY -> plain(ConnectSchema.BYTES, type);
            case GEOMETRY -> name.equals("point") ? GeometryEncodings.point() : GeometryEncodings.geometry();
            case DATE, TIME, DATETIME, INSTANT -> TemporalEncodings.of(column, type, mySql);
            case ARRAY -> throw new IllegalArgumentException("Arrays nest by dimensions, not by element type");
        };
    }

    private static Encoding plain(ConnectSchema schema, LogicalType type) {
        JsonValues values = JsonValues.iso();
        return new Encoding(schema, (row, index, out) -> {
            values.putScalar(type, row, index, out);
            return true;
        });
    }

    private static ConnectSchema integer(String name, boolean unsigned) {
        return switch (name) {
            case "tinyint" -> ConnectSchema.of(unsigned ? "int16" : "int8");
            case "smallint" -> ConnectSchema.of(unsigned ? "int32" : "int16");
            case "mediumint" -> ConnectSchema.INT32;
            case "int", "integer" -> unsigned ? ConnectSchema.INT64 : ConnectSchema.INT32;
            case "year" -> ConnectSchema.INT32.logical("time.Year");
            default -> ConnectSchema.INT64;
        };
    }

    private static ConnectSchema text(String name) {
        return name.equals("uuid") ? ConnectSchema.STRING.logical("data.Uuid") : ConnectSchema.STRING;
    }

    private static ConnectSchema labelled(String name, Column column, boolean escaped) {
        String allowed = column.labels().stream()
                .map(label -> escaped ? label.replace(",", "\\,") : label)
                .collect(Collectors.joining(","));
        return ConnectSchema.STRING.logical(name).parameter("allowed", allowed);
    }

    private static Encoding bits(long length) {
        if (length == 1) {
            return plain(ConnectSchema.BOOLEAN, LogicalType.BOOLEAN);
        }
        ByteWriter bytes = new ByteWriter(Long.BYTES);
        int count = length < 0 ? Long.BYTES : (int) (length + 7) / 8;
        return Encoding.alwaysFitting(
                ConnectSchema.BYTES.logical("data.Bits").parameter("length", String.valueOf(length)),
                (row, index, out) -> JsonValues.putBase64(
                        bytes.clear().putLittleEndian(row.integer(index), count).array(), 0, count, out));
    }

    /** Encodes JSON without the spaces that MySQL prints after commas and colons, as Debezium does. */
    private static Encoding compactJson() {
        return Encoding.alwaysFitting(ConnectSchema.STRING.logical("data.Json"), (row, index, out) -> {
            byte[] text = row.array();
            byte[] compact = new byte[row.length(index)];
            int size = 0;
            boolean quoted = false;
            boolean escaped = false;
            for (int at = row.offset(index); at < row.offset(index) + compact.length; at++) {
                if (quoted || text[at] != ' ') {
                    compact[size++] = text[at];
                }
                quoted ^= text[at] == '"' && !escaped;
                escaped = text[at] == '\\' && !escaped;
            }
            JsonStrings.put(out, compact, 0, size);
        });
    }

    /** Encodes an array. Only one dimension is representable, because Connect's arrays have one. */
    private static Encoding array(Encoding element) {
        Row elements = new Row();
        String items = element.schema().optionalJson();
        return new Encoding(ConnectSchema.of("array").withTypeMember("items", items), (row, index, out) -> {
            ByteReader in = new ByteReader(row.array(), row.offset(index), row.length(index));
            boolean fits = in.u8() == 1;
            out.put('[');
            elements.read(in, fits ? Integer.MAX_VALUE : 0);
            for (int i = 0; fits && i < elements.size(); i++) {
                if (i > 0) {
                    out.put(',');
                }
                if (elements.isNull(i)) {
                    JsonValues.putNull(out);
                } else {
                    fits = element.encoder().put(elements, i, out);
                }
            }
            out.put(']');
            // Drop the reference to the record's buffer, which may be large.
            elements.read(new ByteReader(), 0);
            return fits;
        });
    }
}
