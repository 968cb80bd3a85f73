package dev.cistern.itests.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks that a real Flink SQL job rebuilds the source's table from the Kafka sink's messages. */
@Tag("slow")
class FlinkIT {
    private static final Installation CISTERN = Installation.shared().withSink("kafka");
    private static final KafkaBroker KAFKA = KafkaBroker.shared();

    /** Maps each of the sink's formats to Flink's name for it. */
    private static final Map<String, String> FORMATS =
            new TreeMap<>(Map.of("debezium-json-readable", "debezium-json", "canal-json", "canal-json"));

    private static final String TABLE =
            "CREATE TABLE `%1$s` (id INT, n BIGINT, price DECIMAL(12,2), note STRING, born DATE,"
                    + " seen TIMESTAMP(6), paid %4$s) WITH ('connector' = 'kafka', 'topic' = '%1$s',"
                    + " 'properties.bootstrap.servers' = '%2$s', 'properties.isolation.level' = 'read_committed',"
                    + " 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', 'format' = '%3$s')";

    @Test
    void flinkRebuildsAMySqlTable() {
        check(MySqlServer.plain().client(), "flink_mysql", "DATETIME(6)", "TINYINT", "CHAR");
    }

    @Test
    void flinkRebuildsAPostgresTable() {
        check(PostgresServer.shared(18).client(), "flink_postgres", "TIMESTAMP", "BOOLEAN", "TEXT");
    }

    private static void check(Database source, String name, String dateTime, String booleanType, String text) {
        source.recreate(name);
        String table = name + ".t";
        source.execute("CREATE TABLE " + table
                + " (id INT PRIMARY KEY, n BIGINT, price DECIMAL(12,2), note VARCHAR(50), born DATE," + " seen "
                + dateTime + ", paid BOOLEAN)");
        if (source instanceof Postgres) {
            source.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
        }
        Replica.commitMarker(source, name);
        try (StoreClient store = CISTERN.api().store(name).create(source.storeSettings(name))) {
            source.execute(changes(table));
            store.caughtUp(source, name);
            StringBuilder script = new StringBuilder();
            FORMATS.forEach((sinkFormat, flinkFormat) -> {
                try (SinkClient sink = CISTERN.api()
                        .sink(sinkFormat)
                        .put(name, KAFKA.url(), "format", sinkFormat, "topic.prefix", sinkFormat)) {
                    sink.awaitDelivery(store);
                }
                String topic = sinkFormat + "." + table;
                script.append(TABLE.formatted(topic, KAFKA.address(), flinkFormat, booleanType))
                        .append('\n');
                script.append(query("`" + topic + "`", "STRING")).append('\n');
            });

            List<String> expected = source.query(query(table, text)).stream()
                    .map(row -> row.get(0))
                    .toList();
            assertThat(expected).hasSizeGreaterThan(50);
            assertThat(flink(name, script.toString()).split("(?m)^\\.\\n"))
                    .hasSize(FORMATS.size())
                    .allSatisfy(result -> assertThat(result.lines()).containsExactlyInAnyOrderElementsOf(expected));
        }
    }

    private static String[] changes(String table) {
        Random random = new Random(1);
        List<String> changes = new ArrayList<>();
        for (int id = 1; id <= 200; id++) {
            changes.add(
                    "INSERT INTO %s VALUES (%d, %d, %d.%02d, 'größe \"%d\"', '19%02d-02-28', '2024-02-29 23:59:%02d.12345%d', %b)"
                            .formatted(
                                    table,
                                    id,
                                    random.nextLong() / 2,
                                    random.nextInt(2000) - 1000,
                                    random.nextInt(100),
                                    id,
                                    random.nextInt(100),
                                    random.nextInt(60),
                                    1 + random.nextInt(9),
                                    random.nextBoolean()));
            String some = " WHERE id = " + (1 + random.nextInt(id));
            changes.add(List.of(
                            "UPDATE " + table + " SET price = price + 1, note = NULL" + some,
                            "UPDATE " + table + " SET note = 'again', paid = NOT paid" + some,
                            "UPDATE " + table + " SET id = id + 1000" + some,
                            "DELETE FROM " + table + some)
                    .get(random.nextInt(4)));
        }
        return changes.toArray(String[]::new);
    }

    /** Returns a query that renders each row as one string, in SQL that MySQL, PostgreSQL and Flink all accept. */
    private static String query(String table, String text) {
        return Stream.of(
                        "id",
                        "n",
                        "price",
                        "note",
                        "born",
                        "seen",
                        "CAST(paid AS " + (text.equals("CHAR") ? "SIGNED" : "INT") + ")")
                .map(column -> "COALESCE(CAST(" + column + " AS " + text + "), 'none')")
                .collect(Collectors.joining(", ", "SELECT CONCAT_WS('|', ", ") FROM " + table));
    }

    private static String flink(String name, String script) {
        Path folder = Workspace.scratch(name);
        return Await.unchecked(() -> {
            Process job = Workspace.spawn(Workspace.peer(
                            "flink",
                            "-Xmx1g",
                            "-XX:TieredStopAtLevel=1",
                            "-Dfile.encoding=UTF-8",
                            "dev.cistern.flink.FlinkQueries")
                    .redirectInput(
                            Files.writeString(folder.resolve("job.sql"), script).toFile())
                    .redirectError(folder.resolve("flink.log").toFile()));
            String rows = new String(job.getInputStream().readAllBytes(), UTF_8);
            assertThat(job.waitFor()).as("Flink's exit code; see " + folder).isZero();
            return rows;
        });
    }
}
