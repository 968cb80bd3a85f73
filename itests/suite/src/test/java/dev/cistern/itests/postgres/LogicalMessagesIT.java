package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the capture of {@code pg_logical_emit_message}. */
class LogicalMessagesIT {
    private static final Postgres POSTGRES = PostgresServer.shared(18).client();
    private static final String NAME = "emitting";

    @Test
    void messagesAreStoredOnceInTheirTransactionsAndNeverAfterARollback() {
        POSTGRES.recreate(NAME);
        Replica.createMarkerTable(POSTGRES, NAME);
        POSTGRES.execute("CREATE TABLE emitting.t (id INT PRIMARY KEY, note TEXT)");
        Map<String, String> settings = POSTGRES.storeSettings(NAME);
        settings.putAll(Map.of("messages", "outbox, audit.*", "keep", "all"));
        try (StoreClient store = Installation.shared().api().store(NAME).create(settings)) {
            POSTGRES.execute(
                    "BEGIN",
                    "INSERT INTO emitting.t VALUES (0)",
                    emit(true, "outbox", "'{\"é\":1}'"),
                    emit(true, "outboxes", "'other prefix'"),
                    "COMMIT",
                    "BEGIN",
                    emit(true, "outbox", "'rolled back'"),
                    emit(false, "audit.login", "'\\xff00'::bytea"),
                    "ROLLBACK");
            store.awaitMarker(POSTGRES, NAME);
            store.stop();
            // The server would stream a transaction of this size before it ends.
            POSTGRES.execute(
                    "BEGIN",
                    "SAVEPOINT s",
                    emit(true, "outbox", "'rolled back'"),
                    "INSERT INTO emitting.t SELECT i, repeat('x', 900) FROM generate_series(1, 5000) i",
                    "ROLLBACK TO s",
                    emit(true, "outbox", "''"),
                    "COMMIT");
            store.start();

            List<JsonNode> records = store.caughtUp(POSTGRES, NAME, "insert", "message");
            assertThat(records)
                    .extracting(record -> String.join(
                            "|",
                            record.get("op").asText(),
                            record.path("prefix").asText(),
                            record.path("content").asText(),
                            record.path("encoding").asText()))
                    .containsExactly(
                            "insert|||",
                            "message|outbox|{\"é\":1}|",
                            "message|audit.login|/wA=|base64",
                            "message|outbox||");
            assertThat(records.get(1).get("tx")).isEqualTo(records.get(0).get("tx"));
            assertThat(store.get("/records?op=message").ok().lines()).hasSize(4);
            store.assertKeptRowsEqualSelect(POSTGRES, NAME, List.of("t"));
        }
    }

    @Test
    void aKafkaSinkSendsThemToOneTopicAndACopyIgnoresThem() {
        Installation cistern = Installation.shared().withSink("kafka").withSink("jdbc");
        POSTGRES.recreate(NAME);
        POSTGRES.recreate("emitted");
        Replica.createMarkerTable(POSTGRES, NAME);
        POSTGRES.execute("CREATE TABLE emitting.t (id INT PRIMARY KEY)");
        Map<String, String> settings = POSTGRES.storeSettings(NAME);
        settings.put("messages", "*");
        Map<String, String> target = CopyTarget.settings(POSTGRES, "emitted", POSTGRES.port());
        target.put("store", NAME);
        try (StoreClient store = cistern.api().store(NAME).create(settings);
                SinkClient kafka = cistern.api()
                        .sink("emitted")
                        .put(NAME, KafkaBroker.shared().url());
                SinkClient copy = cistern.api().sink("copied")) {
            copy.send("PUT", "", target).ok();
            POSTGRES.execute(
                    "BEGIN",
                    emit(true, "outbox", "'paid'"),
                    "INSERT INTO emitting.t VALUES (1)",
                    "COMMIT",
                    emit(true, "other", "''"));
            store.awaitMarker(POSTGRES, NAME);
            kafka.awaitDelivery(store);
            copy.awaitDelivery(store);

            assertThat(KafkaBroker.shared().read(NAME + ".message"))
                    .extracting(message ->
                            message.key() + Api.parse(message.value()).get("message"))
                    .containsExactly(
                            "{\"prefix\":\"outbox\"}{\"prefix\":\"outbox\",\"content\":\"cGFpZA==\"}",
                            "{\"prefix\":\"other\"}{\"prefix\":\"other\",\"content\":\"\"}");
            assertThat(POSTGRES.query("SELECT id FROM emitted.t")).containsExactly(List.of("1"));
        }
    }

    private static String emit(boolean transactional, String prefix, String content) {
        return "SELECT pg_logical_emit_message(" + transactional + ", '" + prefix + "', " + content + ")";
    }
}
