package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Kills Cistern and the broker while two Kafka sinks deliver a store under load, and checks that each change arrives
 * once.
 */
class ExactlyOnceIT {
    private static final KafkaBroker KAFKA = KafkaBroker.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();

    @Test
    void eachChangeArrivesOnceThroughKillsAndABrokersCrash() {
        deliverThroughFaults("once", "KB");
    }

    @Test
    @Tag("slow")
    void eachChangeArrivesOnceThroughManyKillsAndBrokerRestarts() {
        deliverThroughFaults("often", "KKBKRKKBKKRKBKK");
    }

    /** Injects one fault per letter: K kills Cistern, B kills the broker, and R restarts the broker cleanly. */
    private static void deliverThroughFaults(String name, String faults) {
        MYSQL.recreate(name);
        WriteLoad.createTables(MYSQL, name);
        Random random = new Random(1);
        try (Installation cistern = new Installation("cistern-" + name, Map.of("JAVA_MAX_MEM", "256M"))
                .start()
                .withSink("kafka")) {
            StoreClient store = cistern.api().store(name).create(MYSQL.storeSettings(name));
            List<SinkClient> sinks = List.of(
                    cistern.api().sink("one").put(name, KAFKA.url(), "topic.prefix", "one"),
                    cistern.api()
                            .sink("three")
                            .put(name, KAFKA.url(), "topic.prefix", "three", "topic.partitions", "3"));
            try (WriteLoad load = new WriteLoad(MYSQL, name, 1, Duration.ofMillis(20), 2000)) {
                for (char fault : faults.toCharArray()) {
                    load.awaitCommits(20);
                    sinks.forEach(sink -> sink.awaitDelivery(store));
                    Await.pause(Duration.ofMillis(random.nextInt(500)));
                    load.during(() -> inject(fault, cistern));
                }
            }
            store.assertReplayEqualsSelect(MYSQL, name);
            sinks.forEach(sink -> sink.awaitDelivery(store));

            List<String> expected = store.get("/records?format=debezium-json&include=*.ledger").ok().lines().stream()
                    .filter(line -> line.has("offset"))
                    .map(DebeziumChanges::fingerprint)
                    .toList();
            assertThat(expected).hasSizeGreaterThan(500);
            assertThat(delivered("one." + name + ".ledger")).isEqualTo(expected);
            assertThat(byKey(delivered("three." + name + ".ledger"))).isEqualTo(byKey(expected));
        }
    }

    private static void inject(char fault, Installation cistern) {
        if (fault == 'K') {
            cistern.kill();
            cistern.start();
        } else {
            if (fault == 'B') {
                KAFKA.crash();
            } else {
                KAFKA.stop();
            }
            KAFKA.start();
        }
    }

    private static List<String> delivered(String topic) {
        return KAFKA.read(topic).stream().map(DebeziumChanges::fingerprint).toList();
    }

    private static Map<String, List<String>> byKey(List<String> changes) {
        return changes.stream().collect(Collectors.groupingBy(change -> change.split(" ", 3)[1]));
    }
}
