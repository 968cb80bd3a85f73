package dev.cistern.binlog.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.PackedInteger;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Applies the edits of a partial JSON update to the previous document. Only the containers on the edits' paths are
 * parsed.
 *
 * <pre>
 * edit = operation:1  path:sized  [binaryJson:sized]
 * </pre>
 */
public final class JsonEdits {
    private static final int REPLACE = 0;
    private static final int INSERT = 1;
    private static final int REMOVE = 2;
    private static final int MAX_DEPTH = 100;
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern INDEX = Pattern.compile("\\[(?:(\\d{1,10})|last(?:-(\\d{1,10}))?)]");

    private JsonEdits() {}

    /** Prints the document after the edits. */
    static ByteWriter format(ByteReader before, ByteReader edits, ByteWriter out) {
        BinaryJson printer = new BinaryJson(out, (long) before.remaining() + edits.remaining());
        return apply(before, edits).print(printer, out);
    }

    public static JsonValue apply(ByteReader before, ByteReader edits) {
        JsonValue root = JsonValue.ofDocument(before);
        while (edits.hasRemaining()) {
            int operation = edits.u8();
            require(operation <= REMOVE);
            String path = edits.utf8(PackedInteger.read(edits));
            ByteReader value = operation == REMOVE ? null : edits.slice(PackedInteger.read(edits));
            require(path.startsWith("$"));
            JsonValue newValue = value == null ? null : new JsonValue(value.u8(), value);
            root = requireNonNullElse(apply(root, path.substring(1), operation, newValue, 0), root);
        }
        return root;
    }

    /**
     * Applies one edit, and returns the node's replacement: the node itself, the new value, or null if the node is
     * removed.
     */
    private static @Nullable JsonValue apply(
            @Nullable JsonValue node, String path, int operation, @Nullable JsonValue value, int depth) {
        if (path.isEmpty()) {
            require(node != null || operation != REPLACE);
            return value;
        }
        if (node == null || depth > MAX_DEPTH) {
            throw mismatchError();
        }
        if (path.startsWith(".")) {
            require(BinaryJson.isObject(node.type()));
            int end = endOfKey(path);
            String rest = path.substring(end);
            byte[] key = key(path.substring(1, end));
            node.members().compute(key, (same, member) -> apply(member, rest, operation, value, depth + 1));
            return node;
        }
        Matcher leg = INDEX.matcher(path);
        require(leg.lookingAt());
        String rest = path.substring(leg.end());
        // In a JSON path, a value that is not an array behaves as an array with that single element.
        if (!BinaryJson.isArray(node.type())) {
            return apply(node, rest, operation, value, depth + 1);
        }
        List<JsonValue> elements = node.elements();
        long index = leg.group(1) != null
                ? Long.parseLong(leg.group(1))
                : elements.size() - 1 - Long.parseLong(requireNonNullElse(leg.group(2), "0"));
        if (rest.isEmpty() && operation == INSERT) {
            elements.add((int) Math.max(0, Math.min(index, elements.size())), requireNonNull(value));
            return node;
        }
        JsonValue element = apply(elements.get(Math.toIntExact(index)), rest, operation, value, depth + 1);
        if (element == null) {
            elements.remove((int) index);
        } else {
            elements.set((int) index, element);
        }
        return node;
    }

    private static int endOfKey(String path) {
        boolean quoted = path.startsWith(".\"");
        int end = 2;
        while (end < path.length() && (quoted ? "\"" : ".[").indexOf(path.charAt(end)) < 0) {
            end += quoted && path.charAt(end) == '\\' ? 2 : 1;
        }
        return quoted ? end + 1 : end;
    }

    private static byte[] key(String pathKey) {
        if (!pathKey.startsWith("\"")) {
            return pathKey.getBytes(UTF_8);
        }
        try (JsonParser parser = JSON.createParser(pathKey)) {
            return parser.nextTextValue().getBytes(UTF_8);
        } catch (IOException e) {
            throw mismatchError().because(e);
        }
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw mismatchError();
        }
    }

    private static CisternException mismatchError() {
        return CorruptEventException.of("a partial JSON update does not match its document");
    }
}
