package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the Kafka sink in the built archive against a real broker. */
class KafkaSinkIT {
    private static final Installation CISTERN = Installation.shared().withSink("kafka");
    private static final KafkaBroker KAFKA = KafkaBroker.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final AtomicInteger TESTS = new AtomicInteger();

    /** The name of this test's database, store and sink. */
    private final String name = "piped" + TESTS.incrementAndGet();

    private final String topic = name + "." + name + ".t";
    private final StoreClient store = CISTERN.api().store(name);
    private final SinkClient sink = CISTERN.api().sink(name);

    @BeforeEach
    void createStore() {
        MYSQL.recreate(name);
        MYSQL.execute("CREATE TABLE " + name + ".t (id INT PRIMARY KEY, note LONGTEXT)");
        store.create(MYSQL.storeSettings(name));
    }

    @AfterEach
    void purge() {
        sink.close();
        store.close();
    }

    @Test
    void aSinkCreatedInTheShellSendsKeysTombstonesAndKeyChangesLikeDebezium() {
        assertThat(CISTERN.shell("cdc:sink-create " + name + " " + name + " " + KAFKA.url()))
                .contains(name + " is RUNNING");
        deliver(
                "INSERT INTO t VALUES (1, 'a')",
                "UPDATE t SET note = 'b'",
                "UPDATE t SET id = 2",
                "DELETE FROM t",
                "TRUNCATE t");

        List<ConsumerRecord<String, String>> messages = KAFKA.read(topic);
        assertThat(messages.stream().map(DebeziumChanges::summary).map(text -> text.replaceAll("[{}\":]|id", "")))
                .containsExactly("c 1", "u 1", "d 1", "- 1", "c 2", "d 2", "- 2");
        assertThat(DebeziumChanges.header(messages.get(2), "__debezium.newkey")).isEqualTo("{\"id\":2}");
        assertThat(DebeziumChanges.header(messages.get(4), "__debezium.oldkey")).isEqualTo("{\"id\":1}");
        assertThat(DebeziumChanges.header(messages.get(1), "cistern.offset")).isEqualTo("4");
        assertThat(CISTERN.shell(
                        "cdc:sinks\ncdc:consumers " + name + "\ncdc:tail --from 1 -n 1 --format canal-json " + name))
                .contains(
                        KAFKA.url(),
                        "The truncation of " + name + ".t",
                        "sink:" + name,
                        "\"data\":[{\"id\":\"1\",\"note\":\"a\"}]");
        assertThat(CISTERN.api().send("GET", "/metrics", null).body())
                .contains("cistern_sink_state{sink=\"" + name + "\",state=\"RUNNING\",store=\"" + name + "\"} 1")
                .contains(CISTERN.alertedMetrics("sink\\w+"));
    }

    @Test
    void canalMessagesHaveNoKeyAndYetEachRowKeepsItsPartition() {
        sink.put(
                name, KAFKA.url(), "format", "canal-json", "topic.partitions", "3", "ddl", "send", "truncates", "send");
        deliver(
                "INSERT INTO t (id) VALUES (1), (2), (3), (4), (5), (6)",
                "UPDATE t SET note = 'x'",
                "CREATE INDEX i ON t (id)",
                "TRUNCATE t");

        List<ConsumerRecord<String, String>> messages = KAFKA.read(topic);
        assertThat(messages).hasSize(14).allMatch(message -> message.key() == null);
        Map<String, Set<Integer>> partitions = messages.stream()
                .collect(Collectors.groupingBy(
                        message -> Api.parse(message.value()).at("/data/0/id").asText(),
                        Collectors.mapping(ConsumerRecord::partition, Collectors.toSet())));
        assertThat(partitions.values()).allMatch(own -> own.size() == 1);
        assertThat(Set.copyOf(partitions.values())).hasSizeGreaterThan(1);
        assertThat(partitions.get("")).as("DDL").containsExactly(0);
    }

    @Test
    void tablesWhoseTopicNamesCollideGetSeparateTopics() {
        sink.put(name, KAFKA.url());
        deliver(
                "CREATE TABLE `a.b` (id INT PRIMARY KEY)",
                "CREATE TABLE a_b (id INT PRIMARY KEY)",
                "INSERT INTO `a.b` VALUES (1)",
                "INSERT INTO a_b VALUES (2), (3)");
        String secondTopic =
                sink.status().get("warnings").get(0).asText().replaceFirst(".* goes to the topic (\\S+),.*", "$1");
        assertThat(KAFKA.read(name + "." + name + ".a.b")).hasSize(1);
        assertThat(KAFKA.read(secondTopic)).hasSize(2);
    }

    @Test
    @Tag("slow")
    void theSinkKeepsCommittingUnderAQuota() throws Exception {
        try (Admin admin = KAFKA.admin()) {
            ClientQuotaEntity client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "cistern-" + name));
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                            client, List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 400_000.0)))))
                    .all()
                    .get();
        }
        MYSQL.execute(
                "SET cte_max_recursion_depth = 2000",
                "INSERT INTO " + name
                        + ".t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) SELECT i, REPEAT('x', 10000) FROM n");
        sink.put(name, KAFKA.url());
        Await.value(
                "the delivery",
                Duration.ofMinutes(3),
                sink::status,
                status -> status.path("nextOffset").asLong() >= 2002);
        assertThat(KAFKA.read(topic)).hasSize(2000);
    }

    @Test
    void everyCompressionWorksInTheContainer() {
        List<String> codecs = List.of("gzip", "lz4", "snappy", "zstd");
        for (String codec : codecs) {
            sink.put(name, KAFKA.url(), "producer.compression.type", codec, "format", "json");
            deliver("INSERT INTO t VALUES (" + codecs.indexOf(codec) + ", '" + codec + "')");
        }
        assertThat(KAFKA.read(topic).stream()
                        .map(message ->
                                Api.parse(message.value()).at("/after/note").asText()))
                .containsExactlyElementsOf(codecs);
    }

    @Test
    void anOversizedRowStopsTheSinkRightBeforeIt() {
        write("INSERT INTO t VALUES (1, 'a'), (2, REPEAT('x', 1200000)), (3, 'c')");
        sink.put(name, KAFKA.url());
        String skip = "cdc:seek " + name + " sink:" + name + " 3";
        assertThat(sink.awaitState("FAILED"))
                .contains(name + ".t with the key {\"id\":2} at offset 2", "max.request.size", skip);
        assertThat(KAFKA.read(topic).stream().map(DebeziumChanges::summary)).containsExactly("c {\"id\":1}");

        sink.put(name, KAFKA.url(), "producer.max.request.size", "2000000");
        assertThat(sink.awaitState("FAILED"))
                .as("the broker's own limit")
                .contains("{\"id\":2} at offset 2", "the server will accept");

        assertThat(CISTERN.shell(skip)).contains("is at offset 3");
        sink.awaitDelivery(store);
        assertThat(KAFKA.read(topic).stream().map(DebeziumChanges::summary))
                .containsExactly("c {\"id\":1}", "c {\"id\":3}");
    }

    @Test
    void aTopicWhoseSizeLimitIsBelowABatchGetsEachRowOnceAndInOrder() throws Exception {
        try (Admin admin = KAFKA.admin()) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("max.message.bytes", "20000"))))
                    .all()
                    .get();
        }
        List<Integer> ids = IntStream.rangeClosed(1, 600).boxed().toList();
        write("INSERT INTO t VALUES "
                + ids.stream().map(id -> "(" + id + ", REPEAT('x', 1000))").collect(Collectors.joining(", ")));
        sink.put(name, KAFKA.url());
        sink.awaitDelivery(store);
        assertThat(KAFKA.read(topic).stream()
                        .map(message -> Api.parse(message.key()).get("id").asInt()))
                .containsExactlyElementsOf(ids);
    }

    @Test
    @Tag("slow")
    void saslOverTlsWorksAlsoAfterTheBundleIsRestartedAndUpdated() throws Exception {
        try (Admin admin = KAFKA.admin()) {
            ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
            admin.alterUserScramCredentials(
                            List.of(new UserScramCredentialUpsertion(KafkaBroker.USER, scram, KafkaBroker.PASSWORD)))
                    .all()
                    .get();
        }
        sink.put(name, KAFKA.secureUrl(), "user", KafkaBroker.USER, "password", KafkaBroker.PASSWORD);
        assertThat(sink.awaitState("FAILED")).contains("certification path", "ssl settings");
        change(Map.of(
                "producer.ssl.truststore.type",
                "PEM",
                "producer.ssl.truststore.location",
                KAFKA.certificate().toString()));
        deliver("INSERT INTO t (id) VALUES (1)");
        change(Map.of("password", "wrong"));
        assertThat(sink.awaitState("FAILED")).contains("Invalid username or password");
        change(Map.of("password", KafkaBroker.PASSWORD, "producer.sasl.mechanism", "SCRAM-SHA-256"));
        deliver("INSERT INTO t (id) VALUES (2)");

        CISTERN.shell("bundle:stop dev.cistern.sink.kafka");
        assertThat(sink.awaitState("WAITING")).contains("feature:install cistern-sink-kafka");
        assertThat(CISTERN.shell("threads --list")).contains("cistern-capture").doesNotContain("kafka", "cistern-sink");
        CISTERN.withSink("kafka");
        deliver("INSERT INTO t (id) VALUES (3)");
        CISTERN.shell("bundle:update dev.cistern.sink.kafka");
        deliver("INSERT INTO t (id) VALUES (4)");
        assertThat(KAFKA.read(topic)).hasSize(4);

        change(Map.of("user", "", "password", ""));
        assertThat(sink.awaitState("FAILED")).contains("if the broker expects TLS");
        change(Map.of(
                "producer.security.protocol", "SASL_SSL", "producer.sasl.jaas.config", "Module required hunter2;"));
        assertThat(sink.awaitState("FAILED")).contains("does not parse");
        assertThat(sink.status() + CISTERN.shell("config:list") + CISTERN.read("data/log/karaf.log"))
                .doesNotContain("hunter2", "s3cret", "ProducerConfig values");
    }

    @Test
    void oneOfTwoSinksWithTheSameTransactionalIdIsFenced() {
        sink.put(name, KAFKA.url(), "producer.transactional.id", name).awaitState("RUNNING");
        try (SinkClient copy = CISTERN.api().sink("copy").put(name, KAFKA.url(), "producer.transactional.id", name)) {
            copy.awaitState("RUNNING");
            write("INSERT INTO t (id) VALUES (1)");
            Await.value(
                    "one to fail",
                    () -> sink.status() + " " + copy.status(),
                    both -> both.contains("Another instance"));
            write("INSERT INTO t (id) VALUES (2)");
            (sink.status().get("state").asText().equals("FAILED") ? copy : sink).awaitDelivery(store);
        }
        assertThat(KAFKA.read(topic)).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "producer.acks, 1, the sink sets it",
        "producer.linger.ms, soon, Not a number",
        "producer.compression, zstd, Did you mean producer.compression.type?",
        "format, avro, canal-json",
        "topic.prefix, a/b, topic.prefix cannot be",
        "from, 99, past the end",
        "store, none, no store named none",
        "url, kafka://127.0.0.1/topic, not a list of brokers",
        "url, pulsar://127.0.0.1, No sink for pulsar"
    })
    void badSettingsAreRefused(String key, String value, String detail) {
        Map<String, String> settings = new HashMap<>(Map.of("store", name, "url", KAFKA.url()));
        settings.put(key, value);
        Api.Response response = sink.send("PUT", "", settings);
        assertThat(response.status()).isEqualTo(400);
        assertThat(response.detail()).contains(detail);
        assertThat(sink.send("GET", "", null).status()).isEqualTo(404);
    }

    private void change(Map<String, String> settings) {
        sink.send("PATCH", "", settings).ok();
    }

    private void write(String... statements) {
        MYSQL.execute(
                Stream.concat(Stream.of("USE " + name), Stream.of(statements)).toArray(String[]::new));
        String end = MYSQL.logEnd();
        store.awaitStatus(
                "the capture", status -> status.path("position").asText().equals(end));
    }

    private void deliver(String... statements) {
        write(statements);
        sink.awaitDelivery(store);
    }
}
