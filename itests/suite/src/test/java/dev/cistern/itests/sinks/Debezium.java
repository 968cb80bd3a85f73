package dev.cistern.itests.sinks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.Workspace;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs Debezium's engine in a child process, capturing one namespace of a source. The namespace is also the topic
 * prefix.
 */
final class Debezium implements AutoCloseable {
    private final Database source;
    private final String namespace;
    private final Path folder;
    private final Process process;

    /** Starts the engine, and waits until it is streaming from the source's log. */
    Debezium(Database source, String namespace) {
        this.source = source;
        this.namespace = namespace;
        folder = Workspace.scratch("debezium-" + namespace);
        Await.unchecked(() -> {
            try (OutputStream out = Files.newOutputStream(folder.resolve("engine.properties"))) {
                settings().store(out, null);
                return out;
            }
        });
        process = Workspace.spawn(Workspace.peer(
                        "debezium",
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-Dfile.encoding=UTF-8",
                        "dev.cistern.peer.DebeziumEcho",
                        "engine.properties")
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("messages").toFile())
                .redirectError(folder.resolve("engine.log").toFile()));
        Workspace.awaitStart(
                process,
                folder,
                () -> Files.readString(folder.resolve("engine.log"))
                        .matches("(?s).*(Connected to binlog|Processing messages).*"));
    }

    /** The messages so far, each with its topic, key, value and headers. */
    List<JsonNode> messages() {
        String lines = Await.unchecked(() -> Files.readString(folder.resolve("messages")));
        return lines.substring(0, lines.lastIndexOf('\n') + 1)
                .lines()
                .map(Api::parse)
                .filter(message -> message.get("topic").asText().startsWith(namespace + "."))
                .toList();
    }

    /** Stops the engine cleanly, and returns a numeric field of the offset that it stored. */
    long stop(String field) {
        Workspace.terminate(process);
        String stored = Await.unchecked(() -> Files.readString(folder.resolve("offsets"), ISO_8859_1));
        Matcher number = Pattern.compile("\"" + field + "\":(\\d+)").matcher(stored);
        if (!number.find()) {
            throw new AssertionError("Debezium's offset has no " + field + ": " + stored);
        }
        return Long.parseLong(number.group(1));
    }

    @Override
    public void close() {
        Workspace.kill(process);
        if (source instanceof Postgres postgres) {
            Await.until("Debezium's slot to be free", () -> {
                postgres.asSuperuser()
                        .execute(
                                "DROP PUBLICATION IF EXISTS " + namespace,
                                "SELECT pg_drop_replication_slot('" + namespace + "')");
                return true;
            });
        }
    }

    private Properties settings() {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name", namespace,
                "topic.prefix", namespace,
                "database.hostname", "127.0.0.1",
                "database.port", String.valueOf(source.port()),
                "table.include.list", namespace + "\\..*",
                "snapshot.mode", "no_data",
                "skipped.operations", "none",
                "offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore",
                "offset.storage.file.filename", "offsets",
                "offset.flush.interval.ms", "100"));
        settings.putAll(
                source instanceof Postgres
                        ? Map.of(
                                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                                "database.user", "postgres",
                                "database.dbname", "app",
                                "plugin.name", "pgoutput",
                                "publication.name", namespace,
                                "publication.autocreate.mode", "filtered",
                                "slot.name", namespace,
                                // The test database overrides these settings with formats that Debezium cannot parse.
                                "database.options", "-c DateStyle=ISO -c IntervalStyle=postgres -c bytea_output=hex")
                        : Map.of(
                                "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                                "database.user", "root",
                                "database.server.id", "4242",
                                "database.include.list", namespace,
                                "schema.history.internal.store.only.captured.databases.ddl", "true",
                                "include.schema.changes", "false",
                                "schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory",
                                "schema.history.internal.file.filename", "history"));
        return settings;
    }

    /** Returns the payload as text, without the fields that the manual lists as different from Debezium's. */
    static String comparable(JsonNode payload) {
        if (!payload.has("source")) {
            return payload.isObject() ? payload.toString() : "null";
        }
        ObjectNode copy = payload.deepCopy();
        ObjectNode source = copy.withObject("/source");
        Stream.of("ts_ms", "ts_us", "ts_ns")
                .filter(field -> field.equals("ts_ms") || !copy.has("message"))
                .forEach(field -> blank(copy, field));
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
