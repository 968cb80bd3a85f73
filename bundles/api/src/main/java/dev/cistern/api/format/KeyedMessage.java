package dev.cistern.api.format;

import dev.cistern.api.bytes.ByteWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message of a change, as UTF-8 JSON. Its buffers are valid until the renderer goes on.
 *
 * @param value null in a tombstone
 * @param row the same for all messages that must stay in order; null if the table has no key
 * @param headers JSON texts by name
 */
public record KeyedMessage(
        @Nullable ByteWriter key,
        @Nullable ByteWriter value,
        @Nullable ByteWriter row,
        Map<String, String> headers) {}
