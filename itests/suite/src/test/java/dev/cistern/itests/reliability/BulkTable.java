package dev.cistern.itests.reliability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table whose rows the server generates and digests, so that a test can check gigabytes without holding them in
 * memory.
 */
record BulkTable(Database source, String namespace) {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    /** The most rows that one statement inserts. */
    static final int MAX_ROWS = 1000;

    /**
     * Recreates the namespace with an empty table. The spare columns stay null; they magnify any memory that Cistern
     * keeps per column.
     */
    BulkTable create(int spareColumns) {
        source.recreate(namespace);
        String spares = IntStream.range(0, spareColumns)
                .mapToObj(i -> ", spare_" + i + " INT")
                .collect(Collectors.joining());
        source.execute(
                "CREATE TABLE " + name() + " (id INT PRIMARY KEY, body " + (isMySql() ? "LONGTEXT" : "TEXT") + spares
                        + ")",
                "CREATE TABLE " + namespace + ".numbers (n INT PRIMARY KEY)",
                IntStream.range(0, MAX_ROWS)
                        .mapToObj(n -> "(" + n + ")")
                        .collect(Collectors.joining(",", "INSERT INTO " + namespace + ".numbers VALUES ", "")));
        return this;
    }

    boolean isMySql() {
        return source instanceof MySql;
    }

    String name() {
        return namespace + ".bulk";
    }

    Map<String, String> storeSettings() {
        return source.storeSettings(namespace);
    }

    /** Returns a statement that inserts rows with consecutive ids, each with a distinct body. */
    String insert(int firstId, int rows, int bodyBytes) {
        return "INSERT INTO %s (id, body) SELECT n + %d, REPEAT(MD5(CONCAT(n + %2$d)), %d) FROM %s.numbers WHERE n < %d ORDER BY n"
                .formatted(name(), firstId, bodyBytes / 32, namespace, rows);
    }

    /**
     * Follows the store until the given ids have arrived, in that order and in the given number of transactions. Then
     * checks that their count and digest match the whole table on the server.
     */
    void assertArrives(StoreClient store, IntStream ids, int transactions) {
        PrimitiveIterator.OfInt expected = ids.iterator();
        MessageDigest md5 = Await.unchecked(() -> MessageDigest.getInstance("MD5"));
        long rows = 0;
        long digest = 0;
        int commits = 0;
        try (BufferedReader lines = store.api().stream(store.path() + "/records?follow=true&include=*.bulk")) {
            for (String op = ""; expected.hasNext() || !op.equals("commit"); ) {
                JsonNode line = JSON.readTree(lines.readLine());
                op = line.path("op").asText();
                switch (op) {
                    case "insert" -> {
                        int id = line.at("/after/id").asInt();
                        assertThat(id).isEqualTo(expected.hasNext() ? expected.next() : null);
                        byte[] hash = md5.digest((id + line.at("/after/body").asText()).getBytes(UTF_8));
                        digest += Integer.toUnsignedLong(ByteBuffer.wrap(hash).getInt());
                        rows++;
                    }
                    case "commit" -> commits++;
                    case "heartbeat" -> store.awaitRunning();
                    default -> assertThat(op).as("%s", line).isEqualTo("begin");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(commits).as("transactions").isEqualTo(transactions);
        assertThat(List.of(String.valueOf(rows), String.valueOf(digest)))
                .as("count and digest")
                .isEqualTo(countAndDigest());
    }

    private List<String> countAndDigest() {
        String hex = "LEFT(MD5(CONCAT(id, body)), 8)";
        String number =
                isMySql() ? "CAST(CONV(" + hex + ", 16, 10) AS UNSIGNED)" : "('x' || " + hex + ")::bit(32)::bigint";
        return source.query("SELECT COUNT(*), SUM(" + number + ") FROM " + name())
                .get(0);
    }
}
