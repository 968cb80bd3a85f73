package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
                String payload = Debezium.comparable(expected.at("/value/payload"));
                assertThat(Debezium.comparable(wrapped.get(i).at("/value/payload")))
                        .isEqualTo(payload);
                assertThat(Debezium.comparable(plain.get(i).get("value"))).isEqualTo(payload);
                assertThat(Debezium.comparable(plain.get(i).get("key")))
                        .isEqualTo(Debezium.comparable(expected.at("/key/payload")));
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
}
