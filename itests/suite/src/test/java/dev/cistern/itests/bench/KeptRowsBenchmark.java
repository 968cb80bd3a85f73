package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Measures a kept PostgreSQL table that is as large as the heap, and one that is ten times as large. The table has the
 * default replica identity, so every update's before image must be read from the kept rows.
 */
final class KeptRowsBenchmark {
    private static final String HEADER =
            "Table, MB | Rows | First read, rows/s | Random updates/s | `rows`, rows/s | Disk bytes per row | Peak MB";
    private static final int HEAP_MEGABYTES = 128;
    private static final int ROW_BYTES = 256;
    private static final int UPDATES = 100_000;
    private static final Duration TIMEOUT = Duration.ofMinutes(20);

    private KeptRowsBenchmark() {}

    static void run(MarkdownReport report) {
        for (int factor : List.of(1, 10)) {
            try (BenchSource source = new PostgresSource();
                    Installation cistern =
                            new Installation("bench-kept", Map.of("JAVA_MAX_MEM", HEAP_MEGABYTES + "M"))) {
                measure(source, cistern, factor * HEAP_MEGABYTES, report);
            }
        }
    }

    private static void measure(BenchSource source, Installation cistern, int megabytes, MarkdownReport report) {
        long rows = ((long) megabytes << 20) / ROW_BYTES;
        // Half of each text is random, so the rows compress about as well as real ones.
        source.write(
                "CREATE TABLE big (id bigint, n int, body text)",
                "INSERT INTO big SELECT i, 0, repeat(md5(i::text) || md5((-i)::text) || md5((i + 0.5)::text) || left(md5((i + 0.25)::text), 26), 2) FROM generate_series(1, "
                        + rows + ") i",
                "ALTER TABLE big ADD PRIMARY KEY (id)");
        Map<String, String> settings = source.client().storeSettings("bench");
        settings.putAll(Map.of("include", "bench.big", "keep", "all"));
        StoreClient store = cistern.start().api().store("kept");
        double readSeconds = Runs.seconds(() -> awaitStatus(
                store.create(settings),
                status -> status.at("/keptRows/completeTables").asInt() == 1));

        store.stop();
        long end = store.nextOffset() + UPDATES + 2 * (UPDATES / 1000);
        source.write(IntStream.range(0, UPDATES / 1000)
                .mapToObj(batch ->
                        "UPDATE big SET n = n + 1 WHERE id = ANY (ARRAY(SELECT (i * 1000003::bigint) %% %d + 1 FROM generate_series(%d, %d) i))"
                                .formatted(rows, batch * 1000, batch * 1000 + 999))
                .toArray(String[]::new));
        store.start();
        long first = awaitStatus(store, status -> status.get("nextOffset").asLong() > end - UPDATES)
                .get("nextOffset")
                .asLong();
        double updateSeconds = Runs.seconds(
                () -> awaitStatus(store, status -> status.get("nextOffset").asLong() >= end));
        JsonNode last = store.get("/records?from=" + (end - 2)).lines().get(0);
        Replay.require(
                !last.has("untrusted") && last.at("/before/n").asInt(-1) == 0,
                "An update has no whole before image",
                last);

        double rowsSeconds = Runs.seconds(
                () -> Replay.require(countLines(store) == rows + 1, "The kept rows are not the table's", rows));
        report.row(
                HEADER,
                "%,d | %,d | %,.0f | %,.0f | %,.0f | %.0f | %,.0f",
                megabytes,
                rows,
                rows / readSeconds,
                (end - first) / updateSeconds,
                rows / rowsSeconds,
                store.status().at("/keptRows/bytes").asDouble() / rows,
                ResourceUsage.of(cistern.process()).peakMegabytes());
    }

    private static JsonNode awaitStatus(StoreClient store, Predicate<JsonNode> wanted) {
        return Await.value("the store's progress", TIMEOUT, store::status, wanted);
    }

    private static long countLines(StoreClient store) {
        return Await.unchecked(() -> {
            long lines = 0;
            byte[] buffer = new byte[256 << 10];
            try (InputStream in = PlainHttp.get(store, "/rows")) {
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    for (int i = 0; i < count; i++) {
                        lines += buffer[i] == '\n' ? 1 : 0;
                    }
                }
            }
            return lines;
        });
    }
}
