package dev.cistern.itests.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Boils Debezium's messages down to what tests compare. */
final class DebeziumChanges {
    private DebeziumChanges() {}

    /** Such as {@code u {"id":1}}; a tombstone's op is a dash. */
    static String summary(ConsumerRecord<String, String> message) {
        return (message.value() == null
                        ? "-"
                        : Api.parse(message.value()).get("op").asText()) + " " + message.key();
    }

    static String header(ConsumerRecord<String, String> message, String name) {
        Header header = message.headers().lastHeader(name);
        return header == null ? null : new String(header.value(), UTF_8);
    }

    /** A message's offset, key, op and images. */
    static String essence(ConsumerRecord<String, String> message) {
        return essence(header(message, "cistern.offset"), message.key(), Api.parse(String.valueOf(message.value())));
    }

    /** The same of a line from HTTP. */
    static String essence(JsonNode line) {
        return essence(line.get("offset").asText(), line.get("key").toString(), line.get("value"));
    }

    private static String essence(String offset, String key, JsonNode value) {
        return String.join(
                " ",
                offset,
                key,
                value.path("op").asText(),
                value.path("before").toString(),
                value.path("after").toString());
    }
}
