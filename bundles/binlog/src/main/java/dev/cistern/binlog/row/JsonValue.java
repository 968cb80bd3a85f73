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

/**
 * A node of a binary JSON document. A container is parsed when its members or elements are first requested, and those
 * collections can then be edited. Not thread-safe.
 */
public final class JsonValue {
    /** MySQL sorts an object's keys by length and then by bytes. */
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

    /**
     * Returns a document's root. An empty document is JSON null: without strict mode, the server stores no bytes for a
     * NOT NULL column that was given no value.
     */
    public static JsonValue ofDocument(ByteReader document) {
        return document.hasRemaining()
                ? new JsonValue(document.u8(), document)
                : new JsonValue(BinaryJson.LITERAL, new ByteReader(new byte[1]));
    }

    public int type() {
        return type;
    }

    /** Returns the bytes after the type byte. They may extend beyond the end of this value. */
    public ByteReader binary() {
        return new ByteReader(binary.array(), binary.position(), binary.remaining());
    }

    /** Returns the mutable members of an object. */
    public SortedMap<byte[], JsonValue> members() {
        if (members == null) {
            SortedMap<byte[], JsonValue> parsed = new TreeMap<>(KEY_ORDER);
            BinaryJson.forEach(type, binary(), (key, valueType, value) -> {
                parsed.put(key.bytes(key.remaining()), new JsonValue(valueType, value));
            });
            members = parsed;
        }
        return members;
    }

    /** Returns the mutable elements of an array. */
    public List<JsonValue> elements() {
        if (elements == null) {
            List<JsonValue> parsed = new ArrayList<>();
            BinaryJson.forEach(type, binary(), (key, valueType, value) -> parsed.add(new JsonValue(valueType, value)));
            elements = parsed;
        }
        return elements;
    }

    /** Prints this value with its edits. The printer must have been created with the same {@code out}. */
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
        printer.printValue(type, binary(), 0);
        return out;
    }
}
