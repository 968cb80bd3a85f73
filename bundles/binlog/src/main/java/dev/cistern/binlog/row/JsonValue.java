package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.json.JsonStrings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A value of a JSON document in binary form, or once it is opened its members or elements, which can be edited. */
public final class JsonValue {
    /** MySQL keeps an object's members in this order. */
    private static final Comparator<byte[]> KEY_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    private final int type;
    private final ByteReader binary;
    private @Nullable SortedMap<byte[], JsonValue> members;
    private @Nullable List<JsonValue> elements;

    JsonValue(int type, ByteReader binary) {
        this.type = type;
        this.binary = binary;
    }

    /** A lenient server stores no bytes for a NOT NULL column that was given no value. */
    public static JsonValue ofDocument(ByteReader document) {
        return document.hasRemaining()
                ? new JsonValue(document.u8(), document)
                : new JsonValue(BinaryJson.LITERAL, new ByteReader(new byte[1]));
    }

    public int type() {
        return type;
    }

    /** What follows the type. It may go on past the value's end. */
    public ByteReader binary() {
        return new ByteReader(binary.array(), binary.position(), binary.remaining());
    }

    /** Of an object. */
    public SortedMap<byte[], JsonValue> members() {
        if (members == null) {
            SortedMap<byte[], JsonValue> opened = new TreeMap<>(KEY_ORDER);
            BinaryJson.forEach(
                    type,
                    binary(),
                    (key, kind, value) -> opened.put(key.bytes(key.remaining()), new JsonValue(kind, value)));
            members = opened;
        }
        return members;
    }

    /** Of an array. */
    public List<JsonValue> elements() {
        if (elements == null) {
            List<JsonValue> opened = new ArrayList<>();
            BinaryJson.forEach(type, binary(), (key, kind, value) -> opened.add(new JsonValue(kind, value)));
            elements = opened;
        }
        return elements;
    }

    /** The printer must write to the same buffer. */
    public ByteWriter print(BinaryJson printer, ByteWriter out) {
        String separator = "";
        if (members != null) {
            out.put('{');
            for (Map.Entry<byte[], JsonValue> member : members.entrySet()) {
                JsonStrings.put(out.putUtf8(separator), member.getKey(), 0, member.getKey().length);
                member.getValue().print(printer, out.putUtf8(": "));
                separator = ", ";
            }
            return out.put('}');
        }
        if (elements != null) {
            out.put('[');
            for (JsonValue element : elements) {
                element.print(printer, out.putUtf8(separator));
                separator = ", ";
            }
            return out.put(']');
        }
        printer.value(type, binary(), 0);
        return out;
    }
}
