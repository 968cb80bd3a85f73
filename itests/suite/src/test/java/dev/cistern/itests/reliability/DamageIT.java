package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Damages a store's log on disk, and checks what administrators and consumers see and that a repair restores service.
 */
class DamageIT {
    private static final String SHOP = "damaged";
    private static final int TRANSACTIONS = 45;

    private final Installation cistern = Installation.shared();
    private final Database source = MySqlServer.withGtids().client();
    private final StoreClient store = cistern.api().store(SHOP);
    private List<JsonNode> original;
    private List<Path> segments;

    /** Writes so much that the first segments are no longer in the tail cache, and must be read from disk. */
    @BeforeEach
    void writeManySegments() throws IOException {
        source.recreate(SHOP);
        source.execute("CREATE TABLE damaged.t (id INT PRIMARY KEY, filling LONGTEXT)");
        Replica.commitMarker(source, SHOP);
        Map<String, String> settings = source.storeSettings(SHOP);
        settings.putAll(Map.of("segment.size", "2MB", "compression", "none"));
        store.create(settings);
        for (int id = 0; id < TRANSACTIONS; id++) {
            source.execute("INSERT INTO damaged.t VALUES (" + id + ", REPEAT('x', 200000))");
            long end = 3L * (id + 1);
            store.awaitStatus("the row", status -> status.get("nextOffset").asLong() == end);
        }
        original = store.records();
        try (Stream<Path> files = Files.list(cistern.home().resolve("stores").resolve(SHOP))) {
            segments = files.filter(file -> file.toString().endsWith(".mv"))
                    .sorted()
                    .toList();
        }
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void aFlippedBitAndAMissingSegmentAreReportedAndRepairReplacesThemWithGaps() throws IOException {
        byte[] bytes = Files.readAllBytes(segments.get(0));
        bytes[bytes.length / 2 + 50_000] ^= 1;
        Files.write(segments.get(0), bytes);
        Files.delete(segments.get(2));

        List<JsonNode> served = store.get("/records").lines();
        assertThat(served.get(served.size() - 1).toString())
                .contains("\"op\":\"error\"", segments.get(0) + " is damaged: at offset", "cdc:repair");
        assertThat(cistern.read("data/log/karaf.log")).contains("A stream of records failed");
        assertThat(original).startsWith(served.subList(0, served.size() - 1).toArray(JsonNode[]::new));
        assertThat(store.get("/records?from=" + firstOffsetOf(segments.get(2))).detail())
                .contains(segments.get(2) + " is damaged", "missing");
        assertThat(store.status().get("warnings").toString()).contains(segments.get(0) + " is damaged");

        assertThat(cistern.shell("cdc:verify damaged")).contains(segments.get(0) + " is damaged");
        assertThat(cistern.shell("cdc:repair damaged\ncdc:verify damaged"))
                .containsSubsequence(
                        "Offsets " + firstOffsetOf(segments.get(2)) + " to " + (firstOffsetOf(segments.get(3)) - 1),
                        "damaged is RUNNING",
                        "damaged is intact");

        List<JsonNode> kept = store.caughtUp(source, SHOP, "insert");
        long lost = 1 + (firstOffsetOf(segments.get(3)) - firstOffsetOf(segments.get(2))) / 3;
        assertThat(kept).isSubsetOf(original).hasSize(TRANSACTIONS - (int) lost);
        assertThat(store.records("gap")).hasSize(2);
        assertThat(store.get("/records?include=other.*&from=" + (firstOffsetOf(segments.get(2)) + 1))
                        .lines())
                .map(Api::summary)
                .containsExactly("begin", "gap", "commit", "end");
    }

    @Test
    void aTruncatedActiveSegmentFailsTheStoreAndIsCapturedAgainAfterARepair() throws IOException {
        try (RandomAccessFile active =
                new RandomAccessFile(segments.get(segments.size() - 1).toFile(), "rw")) {
            active.setLength(active.length() / 2);
        }
        source.execute("INSERT INTO damaged.t VALUES (" + TRANSACTIONS + ", '')");
        assertThat(store.awaitState("FAILED")).contains(segments.get(segments.size() - 1) + " is damaged");

        assertThat(store.send("POST", "/repair", null)
                        .ok()
                        .json()
                        .get("findings")
                        .toString())
                .contains("lost its end");

        List<JsonNode> records = store.caughtUp(source, SHOP, "insert");
        assertThat(records)
                .map(record -> record.at("/key/id").asInt())
                .containsExactlyElementsOf(
                        IntStream.rangeClosed(0, TRANSACTIONS).boxed().toList());
        assertThat(records)
                .filteredOn(record -> record.get("offset").asLong() < original.size())
                .isSubsetOf(original);
        assertThat(store.get("/records?limit=2&from=" + original.size()).lines())
                .map(Api::summary)
                .containsExactly("begin", "gap", "end");
    }

    private static long firstOffsetOf(Path segment) {
        return Long.parseLong(segment.getFileName().toString().split("-")[0]);
    }
}
