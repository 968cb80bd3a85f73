package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.ConnectWorker;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WebhookReceiver;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the built connector in a real Kafka Connect worker with exactly-once support. */
class ConnectIT {
    private static final Installation CISTERN = Installation.shared();
    private static final KafkaBroker KAFKA = KafkaBroker.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static ConnectWorker worker;

    private final String name = "joined" + TESTS.incrementAndGet();
    private final StoreClient store = CISTERN.api().store(name);
    private final Map<String, String> connector = ConnectWorker.reading(CISTERN.api(), name);

    @BeforeAll
    static void startWorker() throws IOException {
        worker = new ConnectWorker("connect", KAFKA, true, "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    }

    @AfterAll
    static void stopWorker() {
        worker.close();
    }

    @AfterEach
    void purge() {
        worker.send("DELETE", name, null);
        store.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "postgres"})
    void recordsEqualThoseOfDebeziumsConnector(String kind) {
        boolean isMySql = kind.equals("mysql");
        Database source = isMySql
                ? MySqlServer.withGtids().client()
                : PostgresServer.shared(18).client();
        BiConsumer<String, Path> scripts =
                isMySql ? MySqlServer.withGtids()::runScript : PostgresServer.shared(18)::runScript;
        source.recreate(name);
        scripts.accept(name, Workspace.resource("formats/" + kind + "-tables.sql"));
        Map<String, String> settings = source.storeSettings(name);
        if (!isMySql) {
            settings.put("messages", "outbox");
        }
        // The store's name differs from the prefix, which must replace it in every record.
        try (StoreClient renamed = CISTERN.api().store("source" + TESTS.get()).create(settings);
                Debezium debezium = new Debezium(source, name)) {
            if (!isMySql) {
                source.execute("SELECT pg_logical_emit_message(true, 'outbox', 'in a transaction')");
            }
            scripts.accept(name, Workspace.resource("formats/" + kind + "-changes.sql"));
            connector.putAll(Map.of(
                    "cistern.store",
                    renamed.status().get("name").asText(),
                    "topic.prefix",
                    name,
                    "skipped.operations",
                    "none"));
            worker.put(name, connector).ok();

            Map<String, List<JsonNode>> byTopic = Await.value(
                            "Debezium's last row",
                            debezium::messages,
                            all -> all.toString().contains("\"id\":999"))
                    .stream()
                    .collect(Collectors.groupingBy(
                            message -> message.get("topic").asText()));
            assertThat(byTopic).hasSizeGreaterThan(1);
            assertThat(byTopic.containsKey(name + ".message")).isEqualTo(!isMySql);
            byTopic.forEach((topic, expected) -> {
                List<ConsumerRecord<String, String>> records = await(topic, expected.size());
                for (int i = 0; i < expected.size(); i++) {
                    assertEqual(records.get(i), expected.get(i));
                }
            });
        }
    }

    @Test
    void debeziumsAndKafkasTransformsWork() {
        createStore(
                Map.of(),
                "CREATE TABLE outbox (id CHAR(36) PRIMARY KEY, aggregatetype VARCHAR(50), aggregateid VARCHAR(50), payload JSON)",
                "CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(8,2))");
        execute(
                "BEGIN",
                "INSERT INTO orders VALUES (1, 9.9)",
                "INSERT INTO outbox VALUES ('e1', 'order', '1', '{\"paid\": true}')",
                "DELETE FROM outbox",
                "COMMIT",
                "DELETE FROM orders");
        connector.putAll(Map.of(
                "key.converter",
                "org.apache.kafka.connect.storage.StringConverter",
                "value.converter",
                "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable",
                "false",
                "decimal.handling.mode",
                "string",
                "transforms",
                "outbox,unwrap,route",
                "predicates",
                "isOutbox",
                "predicates.isOutbox.type",
                "org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
                "predicates.isOutbox.pattern",
                ".*\\.outbox"));
        connector.putAll(Map.of(
                "transforms.outbox.type",
                "io.debezium.transforms.outbox.EventRouter",
                "transforms.outbox.predicate",
                "isOutbox",
                "transforms.outbox.table.expand.json.payload",
                "true",
                "transforms.unwrap.type",
                "io.debezium.transforms.ExtractNewRecordState",
                "transforms.unwrap.add.fields",
                "op,table",
                "transforms.unwrap.delete.tombstone.handling.mode",
                "rewrite",
                "transforms.route.type",
                "org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.route.regex",
                name + "\\." + name + "\\.(.*)",
                "transforms.route.replacement",
                "routed-$1"));
        worker.put(name, connector).ok();

        assertThat(await("outbox.event.order", 1))
                .extracting(record -> record.key() + " " + record.value())
                .containsExactly("1 {\"paid\":true}");
        assertThat(await("routed-orders", 2))
                .extracting(record -> Api.parse(record.value()))
                .containsExactly(
                        Api.parse(
                                "{\"id\":1,\"total\":\"9.90\",\"__deleted\":\"false\",\"__op\":\"c\",\"__table\":\"orders\"}"),
                        Api.parse(
                                "{\"id\":1,\"total\":\"9.90\",\"__deleted\":\"true\",\"__op\":\"d\",\"__table\":\"orders\"}"));
    }

    @Test
    void anAvroConverterRegistersTheSchemasAndWritesTheRows() throws Exception {
        createStore(
                Map.of(),
                "CREATE TABLE `line-items` (id INT PRIMARY KEY, `unit price` DECIMAL(8,2), sold DATETIME(3))");
        execute("INSERT INTO `line-items` VALUES (1, 1.27, '1970-01-01 00:00:01.5')");
        try (WebhookReceiver registry = new WebhookReceiver(null)) {
            registry.answer(WebhookReceiver.status(
                    200,
                    "{\"id\":\"v\",\"version\":\"1\",\"globalId\":1,\"contentId\":1,\"type\":\"AVRO\"}",
                    "Content-Type",
                    "application/json"));
            connector.putAll(Map.of(
                    "value.converter",
                    ConnectWorker.AVRO_CONVERTER,
                    "value.converter.apicurio.registry.url",
                    registry.url(),
                    "value.converter.apicurio.registry.auto-register",
                    "true",
                    "schema.name.adjustment.mode",
                    "avro",
                    "field.name.adjustment.mode",
                    "avro"));
            worker.put(name, connector).ok();
            String topic = name + "." + name + ".line-items";
            await(topic, 1);

            JsonNode request = Api.parse(registry.requests().get(0).body());
            org.apache.avro.Schema schema = new org.apache.avro.Schema.Parser()
                    .parse(request.has("content") ? request.get("content").asText() : request.toString());
            GenericRecord envelope = new GenericDatumReader<GenericRecord>(schema)
                    .read(null, DecoderFactory.get().binaryDecoder(KAFKA.readFirstValue(topic), null));
            GenericRecord after = (GenericRecord) envelope.get("after");
            assertThat(schema.getFullName()).isEqualTo(name + "." + name + ".line_items.Envelope");
            assertThat(List.of(after.get("id"), after.get("unit_price"), after.get("sold")))
                    .containsExactly(1, ByteBuffer.wrap(new byte[] {127}), 1500L);
        }
    }

    @Test
    void keptRowsAndChangesArriveExactlyOnceThroughBrokenConnections() throws IOException {
        deliverThroughFaults(0);
    }

    @Test
    @Tag("slow")
    void keptRowsAndChangesArriveExactlyOnceThroughKillsOfTheWorker() throws IOException {
        deliverThroughFaults(4);
    }

    private void deliverThroughFaults(int kills) throws IOException {
        createStore(
                Map.of("start", "snapshot"),
                "CREATE TABLE ledger (id INT PRIMARY KEY, version INT, amount DECIMAL(12,2), note VARCHAR(2000))",
                "INSERT INTO ledger (id, version) VALUES (-1, 0), (-2, 0)");
        store.awaitSnapshot("DONE");
        execute("DELETE FROM ledger WHERE id = -2");
        store.awaitKeptRows().awaitMarker(MYSQL, name);
        long start = store.nextOffset();
        String topic = name + "." + name + ".ledger";
        try (Proxy proxy = new Proxy(CISTERN.api().port())) {
            connector.putAll(Map.of(
                    "cistern.url",
                    "http://127.0.0.1:" + proxy.port(),
                    "exactly.once.support",
                    "required",
                    "transaction.boundary",
                    "connector"));
            worker.put(name, connector).ok();
            assertThat(await(topic, 1)).extracting(ConnectIT::summary).containsExactly("r {\"id\":-1}");
            Random random = new Random(28);
            try (WriteLoad load = new WriteLoad(MYSQL, name, 28, Duration.ofMillis(20), 200)) {
                for (int fault = 0; fault < 12; fault++) {
                    proxy.cutAfter(500 + random.nextInt(20_000));
                    load.awaitCommits(20);
                    if (fault % 3 == 1 && fault / 3 < kills) {
                        worker.close();
                        load.during(worker::start);
                    }
                }
            }
            store.awaitMarker(MYSQL, name);
            List<String> expected =
                    store.get("/records?format=debezium-json&include=*.ledger&from=" + start).ok().lines().stream()
                            .filter(line -> line.has("offset"))
                            .map(line -> line.at("/value/op").asText("-") + " " + line.get("key"))
                            .toList();
            assertThat(expected).hasSizeGreaterThan(200).anyMatch(line -> line.startsWith("-"));
            assertThat(await(topic, expected.size() + 1).stream().skip(1).map(ConnectIT::summary))
                    .containsExactlyElementsOf(expected);
            Await.until(
                    "the consumer to release the log",
                    () -> store.get("/consumers/connect-" + name)
                                    .json()
                                    .path("offset")
                                    .asLong()
                            == store.nextOffset());
        }
    }

    @Test
    void aGapFailsTheTaskUntilASnapshotRepairsIt() {
        createStore(Map.of(), "CREATE TABLE t (id INT PRIMARY KEY)");
        connector.put("table.include.list", name + ".t");
        assertThat(worker.put(name, connector).body()).contains("Use include and exclude");
        connector.remove("table.include.list");
        execute("INSERT INTO t VALUES (1)");
        store.awaitMarker(MYSQL, name);
        store.stop();
        execute("INSERT INTO t VALUES (2)");
        store.send("POST", "/reposition?to=now", null).ok();
        store.awaitRunning();
        worker.put(name, connector).ok();
        assertThat(Await.value("the failure", () -> worker.task(name), task -> task.has("trace"))
                        .get("trace")
                        .asText())
                .contains("The log has a gap", "cdc:snapshot " + name);

        store.snapshot("").awaitSnapshot("DONE");
        worker.send("POST", name + "/tasks/0/restart", null).ok();
        String topic = name + "." + name + ".t";
        assertThat(Await.value("the snapshot", () -> KAFKA.read(topic), all -> all.size() >= 3))
                .extracting(ConnectIT::summary)
                .containsExactly("c {\"id\":1}", "r {\"id\":1}", "r {\"id\":2}");
    }

    @Test
    @Tag("slow")
    void theConnectorFollowsItsOffsetWhenThatIsMovedOrDeleted() {
        createStore(Map.of(), "CREATE TABLE t (id INT PRIMARY KEY)");
        execute("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)");
        String topic = name + "." + name + ".t";
        worker.put(name, connector).ok();
        await(topic, 2);
        Await.until(
                "the consumer",
                () -> store.get("/consumers/connect-" + name)
                                .json()
                                .path("offset")
                                .asInt()
                        == 6);
        IntFunction<Object> offset = next -> Map.of(
                "offsets",
                List.of(Map.of(
                        "partition",
                        Map.of("store", name),
                        "offset",
                        Map.of("logId", store.status().get("logId").asText(), "offset", next))));

        worker.send("PUT", name + "/stop", null).ok();
        Await.value(
                "the refusal",
                () -> worker.send("PATCH", name + "/offsets", offset.apply(99)).body(),
                body -> body.contains("Failed to modify offsets"));
        worker.send("PATCH", name + "/offsets", offset.apply(3)).ok();
        worker.send("PUT", name + "/resume", null).ok();
        await(topic, 3);

        worker.send("PUT", name + "/stop", null).ok();
        Await.value(
                "the reset",
                () -> worker.send("DELETE", name + "/offsets", null).status(),
                status -> status == 200);
        worker.send("PUT", name + "/resume", null).ok();

        assertThat(await(topic, 5))
                .extracting(record -> Api.parse(record.key()).at("/payload/id").asInt())
                .containsExactly(1, 2, 2, 1, 2);
    }

    private void createStore(Map<String, String> more, String... statements) {
        MYSQL.recreate(name);
        Replica.createMarkerTable(MYSQL, name);
        execute(statements);
        Map<String, String> settings = MYSQL.storeSettings(name);
        settings.putAll(more);
        store.create(settings);
    }

    private void execute(String... statements) {
        MYSQL.execute(
                Stream.concat(Stream.of("USE " + name), Stream.of(statements)).toArray(String[]::new));
    }

    private List<ConsumerRecord<String, String>> await(String topic, int count) {
        List<ConsumerRecord<String, String>> records = Await.value(
                count + " records in " + topic,
                () -> {
                    assertThat(worker.task(name).path("trace").asText()).isEmpty();
                    return KAFKA.read(topic);
                },
                all -> all.size() >= count);
        assertThat(records).hasSize(count);
        return records;
    }

    private static String summary(ConsumerRecord<String, String> record) {
        return (record.value() == null
                        ? "-"
                        : Api.parse(record.value()).at("/payload/op").asText()) + " "
                + Api.parse(record.key()).get("payload");
    }

    private static void assertEqual(ConsumerRecord<String, String> record, JsonNode expected) {
        JsonNode value = Api.parse(String.valueOf(record.value()));
        assertThat(String.valueOf(record.key())).isEqualTo(expected.get("key").toString());
        if (!expected.at("/value/payload/op").asText().equals("t")) {
            assertThat(value.path("schema").toString())
                    .isEqualTo(expected.at("/value/schema").toString());
        }
        assertThat(Debezium.comparable(value.path("payload")))
                .isEqualTo(Debezium.comparable(expected.at("/value/payload")));
        expected.get("headers").properties().forEach(header -> {
            String sent = DebeziumChanges.header(record, header.getKey());
            assertThat(sent).as(header.getKey()).isNotNull();
            if (!header.getKey().endsWith("runId")) {
                assertThat(Api.parse(sent)).as(header.getKey()).isEqualTo(header.getValue());
            }
        });
    }
}
