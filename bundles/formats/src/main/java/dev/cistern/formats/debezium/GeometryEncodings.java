package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.formats.JsonValues;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Encodes points and other geometries. A stored value is a 4-byte little-endian SRID followed by WKB. */
final class GeometryEncodings {
    static final ConnectSchema POINT = ConnectSchema.struct(
                    "io.debezium.data.geometry.Point",
                    List.of(
                            ConnectSchema.DOUBLE.required("x"),
                            ConnectSchema.DOUBLE.required("y"),
                            ConnectSchema.BYTES.optional("wkb"),
                            ConnectSchema.INT32.optional("srid")))
            .version(1)
            .with("doc", "\"Geometry (POINT)\"");

    private static final int SRID_BYTES = 4;
    /** A WKB point: byte order (1 byte), type (4), x (8) and y (8). */
    private static final int POINT_BYTES = 21;

    private GeometryEncodings() {}

    static Encoding point() {
        return new Encoding(POINT, (row, index, out) -> {
            ByteBuffer value = valueOf(row, index);
            boolean fits = value.remaining() == SRID_BYTES + POINT_BYTES;
            if (fits) {
                putPoint(value.getDouble(SRID_BYTES + 5), value.getDouble(SRID_BYTES + 13), value.getInt(0), out);
            }
            return fits;
        });
    }

    static Encoding geometry() {
        String text = ConnectSchema.STRING.requiredJson();
        ConnectSchema schema = ConnectSchema.struct(
                        "io.debezium.data.geometry.Geometry",
                        List.of(
                                ConnectSchema.BYTES.required("wkb"),
                                ConnectSchema.INT32.optional("srid"),
                                ConnectSchema.of("map")
                                        .withTypeMember("keys", text)
                                        .withTypeMember("values", text)
                                        .optional("extensions")))
                .version(2)
                .with("doc", "\"Geometry\"");
        return new Encoding(schema, (row, index, out) -> {
            boolean fits = row.length(index) >= SRID_BYTES;
            if (fits) {
                out.putUtf8("{\"wkb\":");
                JsonValues.putBase64(row.array(), row.offset(index) + SRID_BYTES, row.length(index) - SRID_BYTES, out);
                out.putUtf8(sridMember(valueOf(row, index).getInt(0)) + ",\"extensions\":null}");
            }
            return fits;
        });
    }

    static void putPoint(double x, double y, int srid, ByteWriter out) {
        ByteBuffer wkb = ByteBuffer.allocate(POINT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        wkb.put((byte) 1).putInt(1).putDouble(x).putDouble(y);
        JsonValues.putDouble(x, out.putUtf8("{\"x\":"));
        JsonValues.putDouble(y, out.putUtf8(",\"y\":"));
        JsonValues.putBase64(wkb.array(), 0, POINT_BYTES, out.putUtf8(",\"wkb\":"));
        out.putUtf8(sridMember(srid) + "}");
    }

    private static String sridMember(int srid) {
        return ",\"srid\":" + (srid == 0 ? "null" : String.valueOf(srid));
    }

    private static ByteBuffer valueOf(Row row, int index) {
        return ByteBuffer.wrap(row.array(), row.offset(index), row.length(index))
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
