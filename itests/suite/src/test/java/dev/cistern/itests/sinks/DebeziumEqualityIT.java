package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Captures the same changes with Debezium's engine and with Cistern, and checks that the messages are equal. */
class DebeziumEqualityIT {
    private static final Installation CISTERN = Installation.shared();
    private static final String LAST_ROW = "\"id\":999";

    @Test
    void mySqlMessagesEqualDebeziums() {
        MySqlServer server = MySqlServer.withGtids();
        compare(server.client(), "mysql", server::runScript);
    }

    @Test
    void postgresMessagesEqualDebeziums() {
        PostgresServer server = PostgresServer.shared(18);
        compare(server.client(), "postgres", server::runScript);
    }

    private static void compare(Database source, String kind, BiConsumer<String, Path> scripts) {
        String name = kind + "_types";
        source.recreate(name);
        scripts.accept(name, Workspace.resource("formats/" + kind + "-tables.sql"));
        try (StoreClient store = CISTERN.api().store(name).create(source.storeSettings(name));
                Debezium debezium = new Debezium(source, name)) {
            scripts.accept(name, Workspace.resource("formats/" + kind + "-changes.sql"));
            List<JsonNode> fromDebezium = Await.value(
                    "Debezium's last row",
                    debezium::messages,
                    all -> all.toString().contains(LAST_ROW));
            List<JsonNode> wrapped = messages(store, "debezium-json-schema");
            List<JsonNode> plain = messages(store, "debezium-json");
            assertThat(fromDebezium)
                    .hasSizeGreaterThan(20)
                    .hasSameSizeAs(wrapped)
                    .hasSameSizeAs(plain);
            for (int i = 0; i < fromDebezium.size(); i++) {
                JsonNode expected = fromDebezium.get(i);
                // Kafka partitions by the key's bytes, so keys are compared as text, including the order of fields.
                assertThat(wrapped.get(i).get("key").toString())
                        .isEqualTo(expected.get("key").toString());
                assertThat(keyHeaders(wrapped.get(i))).isEqualTo(keyHeaders(expected));
                if (!expected.at("/value/payload/op").asText().equals("t")) {
                    assertThat(wrapped.get(i).at("/value/schema").toString())
                            .isEqualTo(expected.at("/value/schema").toString());
                }
                String payload = comparable(expected.at("/value/payload"));
                assertThat(comparable(wrapped.get(i).at("/value/payload"))).isEqualTo(payload);
                assertThat(comparable(plain.get(i).get("value"))).isEqualTo(payload);
                assertThat(comparable(plain.get(i).get("key"))).isEqualTo(comparable(expected.at("/key/payload")));
            }
        }
    }

    private static List<JsonNode> messages(StoreClient store, String format) {
        return Await.value(
                        "the last row",
                        () -> store.get("/records?format=" + format).ok(),
                        response -> response.body().contains(LAST_ROW))
                .lines()
                .stream()
                .filter(line -> line.has("offset"))
                .toList();
    }

    private static List<JsonNode> keyHeaders(JsonNode message) {
        return List.of(
                message.path("headers").path("__debezium.oldkey"),
                message.path("headers").path("__debezium.newkey"));
    }

    /** Returns the payload as text, without the fields that the manual lists as different from Debezium's. */
    private static String comparable(JsonNode payload) {
        if (!payload.has("source")) {
            return payload.isObject() ? payload.toString() : "null";
        }
        ObjectNode copy = payload.deepCopy();
        ObjectNode source = copy.withObject("/source");
        Stream.of("ts_ms", "ts_us", "ts_ns").forEach(field -> blank(copy, field));
        blank(source, "version");
        if (source.get("sequence").isTextual()) {
            source.put(
                    "sequence",
                    Api.parse(source.get("sequence").asText()).get(1).asText());
        }
        if (copy.get("op").asText().equals("t") && source.has("pos")) {
            Stream.of("ts_ms", "ts_us", "ts_ns", "pos", "thread").forEach(field -> blank(source, field));
        }
        // Before version 19, Java prints some floats with more digits than they need.
        copy.findParents("single").stream()
                .filter(row -> row.get("single").isNumber())
                .forEach(row -> ((ObjectNode) row)
                        .set("single", FloatNode.valueOf(row.get("single").floatValue())));
        return copy.toString();
    }

    private static void blank(ObjectNode object, String field) {
        assertThat(object.has(field)).as(field).isTrue();
        object.putNull(field);
    }
}
