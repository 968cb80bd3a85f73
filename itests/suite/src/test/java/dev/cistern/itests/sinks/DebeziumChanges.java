package dev.cistern.itests.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Reduces messages in Debezium's format to short strings that tests can compare. */
final class DebeziumChanges {
    private DebeziumChanges() {}

    /** Returns the op and the key, such as {@code u {"id":1}}. A tombstone's op is shown as a dash. */
    static String summary(ConsumerRecord<String, String> message) {
        return (message.value() == null
                        ? "-"
                        : Api.parse(message.value()).get("op").asText()) + " " + message.key();
    }

    static String header(ConsumerRecord<String, String> message, String name) {
        Header header = message.headers().lastHeader(name);
        return header == null ? null : new String(header.value(), UTF_8);
    }

    /** Returns a Kafka message's store offset, key, op and row images. */
    static String fingerprint(ConsumerRecord<String, String> message) {
        return fingerprint(
                header(message, "cistern.offset"), message.key(), Api.parse(String.valueOf(message.value())));
    }

    /** Returns the same fields for a record that was read over HTTP. */
    static String fingerprint(JsonNode line) {
        return fingerprint(line.get("offset").asText(), line.get("key").toString(), line.get("value"));
    }

    private static String fingerprint(String offset, String key, JsonNode value) {
        return String.join(
                " ",
                offset,
                key,
                value.path("op").asText(),
                value.path("before").toString(),
                value.path("after").toString());
    }
}
