package dev.cistern.itests.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A real Kafka broker with two loopback listeners: one in plain text, and one with TLS and SASL. Automatic topic
 * creation is off.
 */
public final class KafkaBroker implements AutoCloseable {
    public static final String USER = "cdc";
    public static final String PASSWORD = "s3cret \\\" ;";

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            log.dirs=data
            listeners=PLAINTEXT://127.0.0.1:%1$d,SASL_SSL://127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%3$d
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=3000
            log.cleaner.dedupe.buffer.size=4000000
            ssl.keystore.location=broker.p12
            ssl.keystore.type=PKCS12
            ssl.keystore.password=%4$s
            sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
            listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_cdc='%5$s';
            listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            """;

    private static KafkaBroker shared;

    private final int port = Workspace.freePort();
    private final int securePort = Workspace.freePort();
    private final Path folder;
    private final String compiler;
    private Process process;
    private String extraClasses = "";

    /** What the broker's JIT compiler is tuned for. */
    public enum Jit {
        FAST_START,
        PEAK_SPEED
    }

    public KafkaBroker(String name, Jit jit) {
        folder = Workspace.scratch(name);
        compiler = "-XX:TieredStopAtLevel=" + (jit == Jit.PEAK_SPEED ? 4 : 1);
        Await.unchecked(() -> Certificates.create(folder, "broker"));
        String settings = SETTINGS.formatted(
                port, securePort, Workspace.freePort(), Certificates.PASSWORD, PASSWORD.replace("\\", "\\".repeat(4)));
        Await.unchecked(() -> Files.writeString(folder.resolve("server.properties"), settings));
        Workspace.run(
                java(
                        "kafka.tools.StorageTool",
                        "format",
                        "--cluster-id=" + Uuid.randomUuid(),
                        "-c",
                        "server.properties"),
                "");
        start();
    }

    /** Returns the broker that all tests in this JVM share. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            shared = new KafkaBroker("kafka", Jit.FAST_START);
        }
        return shared;
    }

    /** Restarts the broker with a further setting, and with a folder of classes on its class path. */
    public void restartWith(String setting, Path classes) throws IOException {
        stop();
        Files.writeString(folder.resolve("server.properties"), setting + "\n", StandardOpenOption.APPEND);
        extraClasses = File.pathSeparator + classes;
        start();
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String url() {
        return "kafka://" + address();
    }

    public String secureUrl() {
        return "kafka://127.0.0.1:" + securePort;
    }

    public Path certificate() {
        return folder.resolve("broker.pem");
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public void start() {
        Path log = folder.resolve("server.log");
        Await.unchecked(() -> Files.writeString(log, ""));
        process = Workspace.spawn(java("kafka.Kafka", "server.properties"), log);
        Workspace.awaitStart(process, folder, () -> Files.readString(log).contains("Kafka Server started"));
    }

    public void stop() {
        Workspace.terminate(process);
    }

    public void crash() {
        Workspace.kill(process);
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address()));
    }

    /** Returns all committed messages of a topic, in order within each partition. */
    public List<ConsumerRecord<String, String>> read(String topic) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        read(topic, records::add);
        return records;
    }

    public byte[] readFirstValue(String topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            return consumer.poll(Duration.ofMinutes(1)).iterator().next().value();
        }
    }

    public void read(String topic, Consumer<ConsumerRecord<String, String>> handler) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50);
        try (Admin admin = admin();
                KafkaConsumer<String, String> consumer =
                        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
            consumer.partitionsFor(topic)
                    .forEach(partition ->
                            partitions.put(new TopicPartition(topic, partition.partition()), OffsetSpec.latest()));
            Map<TopicPartition, Long> ends = new HashMap<>();
            Await.unchecked(() -> admin.listOffsets(partitions).all().get())
                    .forEach((partition, end) -> ends.put(partition, end.offset()));
            consumer.assign(ends.keySet());
            long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() > deadline) {
                    throw new AssertionError("An open transaction holds back " + topic);
                }
                consumer.poll(Duration.ofMillis(50)).forEach(handler);
            }
        }
    }

    @Override
    public void close() {
        crash();
        Workspace.delete(folder.resolve("data"));
    }

    private ProcessBuilder java(String... arguments) {
        ProcessBuilder command = Workspace.peer("kafka", "-Xmx512m", "-XX:+UseSerialGC", compiler)
                .directory(folder.toFile());
        int classPath = command.command().indexOf("-cp") + 1;
        command.command().set(classPath, command.command().get(classPath) + extraClasses);
        command.command().addAll(List.of(arguments));
        return command;
    }
}
