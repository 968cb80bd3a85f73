package dev.cistern.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A real Kafka Connect worker in distributed mode. It has the built zip and an Avro converter as plug-ins, and Debezium on its class path. */
public final class ConnectWorker implements AutoCloseable {
    public static final String AVRO_CONVERTER = "io.apicurio.registry.utils.converter.AvroConverter";

    private static final String SETTINGS = """
            bootstrap.servers=%1$s
            listeners=http://127.0.0.1:%2$d
            group.id=%3$s
            config.storage.topic=%3$s-configs
            offset.storage.topic=%3$s-offsets
            status.storage.topic=%3$s-status
            config.storage.replication.factor=1
            offset.storage.replication.factor=1
            status.storage.replication.factor=1
            offset.storage.partitions=1
            status.storage.partitions=1
            key.converter=org.apache.kafka.connect.json.JsonConverter
            value.converter=org.apache.kafka.connect.json.JsonConverter
            header.converter=org.apache.kafka.connect.json.JsonConverter
            plugin.path=plugins
            plugin.discovery=service_load
            exactly.once.source.support=%4$s
            offset.flush.interval.ms=1000
            session.timeout.ms=6000
            heartbeat.interval.ms=1000
            scheduled.rebalance.max.delay.ms=0
            producer.transaction.timeout.ms=10000
            """;

    private final Api api = new Api(Workspace.freePort(), null, null);
    private final Path folder;
    private final List<String> javaOptions;
    private Process process;

    public ConnectWorker(String name, KafkaBroker kafka, boolean exactlyOnce, String... javaOptions)
            throws IOException {
        this.javaOptions = List.of(javaOptions);
        folder = Workspace.scratch(name);
        Files.writeString(
                folder.resolve("worker.properties"),
                SETTINGS.formatted(kafka.address(), api.port(), name, exactlyOnce ? "enabled" : "disabled"));
        Path avro = Files.createDirectories(folder.resolve("plugins/avro"));
        for (String jar : Files.readString(Workspace.root().resolve("itests/avro-peer/target/classpath.txt"))
                .split(File.pathSeparator, -1)) {
            Files.copy(Path.of(jar), avro.resolve(Path.of(jar).getFileName()));
        }
        // The converter predates the manifests that let a worker start without scanning every class.
        try (ZipOutputStream manifest = new ZipOutputStream(Files.newOutputStream(avro.resolve("manifest.jar")))) {
            manifest.putNextEntry(new ZipEntry("META-INF/services/org.apache.kafka.connect.storage.Converter"));
            manifest.write(AVRO_CONVERTER.getBytes(UTF_8));
        }
        Workspace.run(
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "jar")
                                        .toString(),
                                "xf",
                                Workspace.built("bundles/connect", ".zip").toString())
                        .directory(avro.getParent().toFile()),
                "");
        start();
    }

    /** The properties of Cistern's connector for a store. */
    public static Map<String, String> reading(Api cistern, String store) {
        return new HashMap<>(Map.of(
                "connector.class",
                "dev.cistern.connect.CisternSourceConnector",
                "cistern.url",
                "http://127.0.0.1:" + cistern.port(),
                "cistern.store",
                store,
                "cistern.user",
                cistern.user(),
                "cistern.password",
                cistern.password()));
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public void start() {
        ProcessBuilder command =
                Workspace.peer("debezium", javaOptions.toArray(String[]::new)).directory(folder.toFile());
        command.command().addAll(List.of("org.apache.kafka.connect.cli.ConnectDistributed", "worker.properties"));
        process = Workspace.spawn(command, folder.resolve("worker.log"));
        Workspace.awaitStart(
                process, folder, () -> api.send("GET", "/health", null).status() == 200);
    }

    /** Creates or changes a connector, which creates its topics. The request is repeated during a rebalance. */
    public Api.Response put(String connector, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(Map.of("topic.creation.default.replication.factor", "1", "topic.creation.default.partitions", "1"));
        return send("PUT", connector + "/config", all);
    }

    public Api.Response send(String method, String path, Object body) {
        return Await.value(
                "the worker",
                () -> api.send(method, "/connectors/" + path, body, "Content-Type", "application/json"),
                response -> response.status() != 409);
    }

    /** The status of a connector's task. */
    public JsonNode task(String connector) {
        return send("GET", connector + "/status", null).json().at("/tasks/0");
    }

    @Override
    public void close() {
        Workspace.kill(process);
    }
}
