package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Renders each keyed message as one line that includes the record's offset. Gaps and statements have no message form,
 * so they are rendered in the native format rather than dropped.
 */
public final class MessageLines implements RecordRenderer {
    /** The prefix of the message headers that Cistern adds. */
    private static final String HEADER_PREFIX = "cistern.";

    private static final byte[] OFFSET = "{\"offset\":".getBytes(UTF_8);
    private static final byte[] KEY = ",\"key\":".getBytes(UTF_8);
    private static final byte[] VALUE = ",\"value\":".getBytes(UTF_8);

    private final MessageRenderer messages;
    private final RecordRenderer nativeLines = new NativeJsonRenderer();

    public MessageLines(MessageRenderer messages) {
        this.messages = messages;
    }

    @Override
    public void render(LogRecord record, ByteWriter out) {
        if (record.op() == Op.GAP || record.op() == Op.STATEMENT) {
            nativeLines.render(record, out);
        } else {
            messages.render(record, message -> put(record.offset(), message, out));
        }
    }

    /** The headers of a row change's messages: the record's fields that the format itself cannot express. */
    public static Map<String, String> headersOf(LogRecord record, JsonColumns columns) {
        Map<String, String> qualifiers = columns.qualifiers(record, HEADER_PREFIX);
        if (!record.isDerived()) {
            return qualifiers;
        }
        Map<String, String> headers = new LinkedHashMap<>(qualifiers);
        headers.put(HEADER_PREFIX + "derived", "true");
        return headers;
    }

    private static void put(long offset, KeyedMessage message, ByteWriter out) {
        putOrNull(message.key(), out.put(OFFSET).putDecimal(offset).put(KEY));
        putOrNull(message.value(), out.put(VALUE));
        finishLine(message, out);
    }

    /** Writes a message's headers, if it has any, and ends its line. */
    public static void finishLine(KeyedMessage message, ByteWriter out) {
        if (!message.headers().isEmpty()) {
            StringJoiner headers = new StringJoiner(",", ",\"headers\":{", "}");
            message.headers().forEach((name, json) -> headers.add(JsonValues.quoted(name) + ":" + json));
            out.putUtf8(headers.toString());
        }
        out.put('}').put('\n');
    }

    private static void putOrNull(@Nullable ByteWriter json, ByteWriter out) {
        if (json == null) {
            JsonValues.putNull(out);
        } else {
            out.put(json);
        }
    }
}
