package dev.cistern.api.format;

import dev.cistern.api.bytes.ByteWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message for a change, as UTF-8 JSON. The buffers belong to the renderer, and are valid only during the callback
 * that receives the message.
 *
 * @param key the message's key; null if it has none
 * @param value null in a tombstone
 * @param orderingKey equal for all messages of one row, which must stay in order; null for a table without a key
 * @param headers JSON values by header name
 */
public record KeyedMessage(
        @Nullable ByteWriter key,
        @Nullable ByteWriter value,
        @Nullable ByteWriter orderingKey,
        Map<String, String> headers) {}
