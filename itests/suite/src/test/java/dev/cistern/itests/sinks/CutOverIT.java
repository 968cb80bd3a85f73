package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Follows the manual's steps for moving from Debezium to Cistern, while the source is under write load. */
@Tag("slow")
class CutOverIT {
    private static final Installation CISTERN = Installation.shared().withSink("kafka");
    private static final KafkaBroker KAFKA = KafkaBroker.shared();

    @Test
    void aCutOverFromDebeziumOnMySqlLosesNothing() {
        cutOver(MySqlServer.withGtids().client(), "moved_mysql", "ts_sec", 1_000_000_000);
    }

    @Test
    void aCutOverFromDebeziumOnPostgresLosesNothing() {
        cutOver(PostgresServer.shared(18).client(), "moved_postgres", "ts_usec", 1000);
    }

    private static void cutOver(Database source, String name, String timeField, long unitNanos) {
        source.recreate(name);
        WriteLoad.createTables(source, name);
        String topic = name + "." + name + ".ledger";
        try (Debezium debezium = new Debezium(source, name);
                StoreClient store = CISTERN.api().store(name);
                SinkClient sink = CISTERN.api().sink(name)) {
            try (WriteLoad load = new WriteLoad(source, name, 1, Duration.ofMillis(20), 2000)) {
                load.awaitCommits(100);
                store.create(source.storeSettings(name));
                Await.pause(Duration.ofSeconds(2));
                String marker = Replica.commitMarker(source, name);
                Await.until(
                        "Debezium to pass the store's start",
                        () -> debezium.messages().toString().contains(marker));
                Instant stoppedAt = Instant.EPOCH.plusNanos(debezium.stop(timeField) * unitNanos);
                load.awaitCommits(100);
                sink.put(name, KAFKA.url(), "from", stoppedAt.toString());
                load.awaitCommits(100);
            }
            store.caughtUp(source, name);
            sink.awaitDelivery(store);

            List<JsonNode> earlier = debezium.messages().stream()
                    .filter(message -> message.get("topic").asText().equals(topic)
                            && message.get("value").isObject())
                    .map(message -> message.at("/value/payload"))
                    .toList();
            List<JsonNode> later = KAFKA.read(topic).stream()
                    .filter(message -> message.value() != null)
                    .map(message -> Api.parse(message.value()))
                    .toList();
            assertThat(earlier.stream().map(CutOverIT::position))
                    .as("the two overlap")
                    .contains(position(later.get(0)));
            Map<Integer, String> copy = new HashMap<>();
            Stream.concat(earlier.stream(), later.stream()).forEach(change -> apply(change, copy));
            assertThat(copy.values())
                    .containsExactlyInAnyOrderElementsOf(
                            source.query("SELECT id, version FROM " + name + ".ledger").stream()
                                    .map(row -> String.join(" ", row))
                                    .toList());
        }
    }

    private static String position(JsonNode change) {
        return Stream.of("pos", "row", "lsn")
                .map(field -> change.get("source").path(field).asText())
                .toList()
                .toString();
    }

    private static void apply(JsonNode change, Map<Integer, String> copy) {
        JsonNode after = change.get("after");
        if (after.isNull()) {
            copy.remove(change.at("/before/id").asInt());
        } else {
            copy.put(after.get("id").asInt(), after.get("id") + " " + after.get("version"));
        }
    }
}
