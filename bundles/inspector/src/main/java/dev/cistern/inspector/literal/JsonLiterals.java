package dev.cistern.inspector.literal;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.binlog.literal.SqlLiterals;
import dev.cistern.binlog.row.BinaryJson;
import dev.cistern.binlog.row.JsonValue;
import java.util.Map;

/**
 * Writes a binary JSON document as an SQL expression that recreates it. Casting the document's text would turn a
 * decimal into a double and a date into a string, so documents with such values use JSON_OBJECT and JSON_ARRAY. Not
 * thread-safe.
 */
final class JsonLiterals {
    private static final int OPAQUE_VARBINARY = 15;

    private final ByteWriter text = new ByteWriter(64);

    /**
     * Writes a document. If it holds a value that no SQL expression can recreate, this writes the document's text
     * instead and returns false.
     *
     * @param binaryBytes the size in the binlog of the document and of any partial updates to it
     */
    boolean write(JsonValue document, long binaryBytes, ByteWriter out) {
        BinaryJson printer = new BinaryJson(text.clear(), binaryBytes);
        document.print(printer, text);
        int start = out.size();
        if (!printer.isLossless()) {
            boolean scalar = !BinaryJson.isObject(document.type()) && !BinaryJson.isArray(document.type());
            if (writeConstructor(document, out.putUtf8(scalar ? "CAST(" : ""))) {
                out.putUtf8(scalar ? " AS JSON)" : "");
                return true;
            }
            out.truncate(start);
        }
        SqlLiterals.putUtf8(new ByteReader(text.array(), 0, text.size()), out.putUtf8("CAST("))
                .putUtf8(" AS JSON)");
        return printer.isLossless();
    }

    private static boolean writeConstructor(JsonValue value, ByteWriter out) {
        boolean exact = true;
        String separator = "";
        if (BinaryJson.isObject(value.type())) {
            out.putUtf8("JSON_OBJECT(");
            for (Map.Entry<byte[], JsonValue> member : value.members().entrySet()) {
                SqlLiterals.putUtf8(new ByteReader(member.getKey()), out.putUtf8(separator));
                exact &= writeConstructor(member.getValue(), out.putUtf8(", "));
                separator = ", ";
            }
        } else if (BinaryJson.isArray(value.type())) {
            out.putUtf8("JSON_ARRAY(");
            for (JsonValue element : value.elements()) {
                exact &= writeConstructor(element, out.putUtf8(separator));
                separator = ", ";
            }
        } else {
            return scalar(value, out);
        }
        out.put(')');
        return exact;
    }

    private static boolean scalar(JsonValue value, ByteWriter out) {
        ByteReader in = value.binary();
        switch (value.type()) {
            case BinaryJson.STRING -> SqlLiterals.putUtf8(in.slice(in.varInt()), out);
            case BinaryJson.DOUBLE -> SqlLiterals.putDouble(Double.longBitsToDouble(in.littleEndian(8)), out);
            case BinaryJson.LITERAL -> out.putUtf8("CAST('" + printed(value) + "' AS JSON)");
            case BinaryJson.OPAQUE -> {
                return writeOpaque(
                        in.u8(), in.slice(in.varInt()), printed(value).replace('"', '\''), out);
            }
            default -> out.putUtf8(printed(value));
        }
        return true;
    }

    private static boolean writeOpaque(int sqlType, ByteReader in, String printed, ByteWriter out) {
        switch (sqlType) {
            case BinaryJson.OPAQUE_DECIMAL -> {
                // Without a decimal point the server would read the literal as an integer.
                int scale = in.array()[in.position() + 1];
                out.putUtf8(scale > 0 ? printed : "CAST(" + printed + " AS DECIMAL(65))");
            }
            case BinaryJson.OPAQUE_DATE -> out.putUtf8("DATE " + printed);
            case BinaryJson.OPAQUE_TIME -> out.putUtf8("TIME " + printed);
            case BinaryJson.OPAQUE_DATETIME, BinaryJson.OPAQUE_TIMESTAMP -> out.putUtf8("TIMESTAMP " + printed);
            case BinaryJson.OPAQUE_VAR_STRING ->
                SqlLiterals.putHex(in, out.putUtf8("CAST(")).putUtf8(" AS BINARY)");
            case OPAQUE_VARBINARY -> SqlLiterals.putHex(in, out);
            default -> {
                return false;
            }
        }
        return true;
    }

    private static String printed(JsonValue scalar) {
        ByteWriter out = new ByteWriter();
        return scalar.print(new BinaryJson(out, scalar.binary().remaining()), out)
                .toString();
    }
}
