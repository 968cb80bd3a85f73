package dev.cistern.itests.copies;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests {@code mask.columns} of a store and {@code exclude.columns} of a sink, from the source to a live copy. */
class MaskingIT {
    private static final Installation CISTERN = Installation.shared().withSink("jdbc");
    private static final String SECRET = "sixteen or more characters";
    private static final AtomicInteger TESTS = new AtomicInteger();

    private final String name = "masked" + TESTS.incrementAndGet();
    private final String table = name + ".people";
    private final String copy = name + "_copy";
    private final StoreClient store = CISTERN.api().store(name);
    private final SinkClient sink = CISTERN.api().sink(name);

    static Stream<Database> sources() {
        return Stream.of(MySqlServer.plain().client(), PostgresServer.shared(18).client());
    }

    @AfterEach
    void purge() {
        sink.close();
        store.close();
    }

    @ParameterizedTest
    @MethodSource("sources")
    void valuesAreHashedEverywhereAndThroughRenames(Database source) throws IOException {
        create(
                source,
                Map.of(
                        "mask.columns",
                        table + ".email, " + table + ".pin, " + table + ".later*",
                        "mask.secret",
                        SECRET),
                Map.of());
        source.execute(
                "INSERT INTO " + table + " VALUES (2, 'private2', 2, 'b'), (3, NULL, NULL, 'c')",
                "UPDATE " + table + " SET pin = 5 WHERE id = 2");
        store.awaitMarker(source, name);
        assertThat(store.get("/undo?from=0&op=update").detail()).contains("masked column");
        source.execute(
                "ALTER TABLE " + table + " RENAME COLUMN email TO mail",
                "ALTER TABLE " + table + " ADD later INT DEFAULT 7",
                "INSERT INTO " + table + " VALUES (4, 'private1', 4, 'd', 8)");

        awaitCopy(
                source,
                "id, mail, pin, later",
                Arrays.asList("1", hash("private1"), hash("1"), hash("7")),
                Arrays.asList("2", hash("private2"), hash("5"), hash("7")),
                Arrays.asList("3", null, null, hash("7")),
                Arrays.asList("4", hash("private1"), hash("4"), hash("8")));
        assertThat(store.awaitKeptRows().get("/rows").ok().body())
                .contains(hash("private2"))
                .doesNotContain("private");
        assertCopyComparesEqual();

        try (Stream<Path> files = Files.walk(CISTERN.home().resolve("stores/" + name))) {
            assertThat(files.filter(file -> file.toString().matches(".*(\\.mv|spill)")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(new String(Files.readAllBytes(file), UTF_8))
                            .doesNotContain("private"));
        }
    }

    @ParameterizedTest
    @MethodSource("sources")
    void theCopyAndTheKeptRowsFollowAChangeOfTheMasksOrTheirKey(Database source) {
        create(source, Map.of(), Map.of());
        assertThat(store.send("PATCH", "", Map.of("mask.columns", table + ".email"))
                        .detail())
                .contains("needs a mask.secret");
        store.send(
                        "PATCH",
                        "",
                        Map.of(
                                "mask.columns",
                                table + ".email, " + table + ".pin",
                                "mask.secret",
                                "an earlier key, long enough"))
                .ok();
        Await.value(
                "the first hashes",
                () -> source.query("SELECT email FROM " + copy + ".people").toString(),
                rows -> rows.matches("\\W+\\p{XDigit}{64}\\W+"));

        store.send("PATCH", "", Map.of("mask.secret", SECRET)).ok();
        awaitCopy(source, "email, pin", List.of(hash("private1"), hash("1")));
        Await.until("the kept rows", () -> store.get("/rows").body().contains(hash("private1")));
        assertThat(store.status().toString()).doesNotContain(SECRET);

        store.send("PATCH", "", Map.of("mask.columns", "")).ok();
        awaitCopy(source, "email, pin", List.of("private1", "1"));
        store.assertKeptRowsEqualSelect(source, name, List.of("people"));

        store.send("PATCH", "", Map.of("mask.columns", table + ".id")).ok();
        source.execute("UPDATE " + table + " SET note = 'b'");
        assertThat(store.awaitState("FAILED")).contains("mask.columns matches", "key");
    }

    @ParameterizedTest
    @MethodSource("sources")
    void aSinkLeavesOutAColumnThatTheStoreKeepsThroughRenamesAndRestarts(Database source) {
        create(source, Map.of(), Map.of("exclude.columns", table + ".email"));
        source.execute(
                "ALTER TABLE " + table + " RENAME COLUMN email TO mail",
                "ALTER TABLE " + table + " ADD later INT DEFAULT 7",
                "INSERT INTO " + table + " VALUES (2, 'private2', 2, 'b', 8)");
        awaitCopy(source, "*", List.of("1", "1", "a", "7"), List.of("2", "2", "b", "8"));
        sink.send("POST", "/stop", null).ok();
        source.execute("UPDATE " + table + " SET mail = 'private3', note = 'c' WHERE id = 2");
        sink.send("POST", "/start", null).ok();

        awaitCopy(source, "*", List.of("1", "1", "a", "7"), List.of("2", "2", "c", "8"));
        assertThat(store.get("/records").body()).contains("private3");
        assertCopyComparesEqual();

        sink.send("PATCH", "", Map.of("exclude.columns", table + ".note")).ok();
        awaitCopy(source, "id, mail", List.of("1", "private1"), List.of("2", "private3"));
        assertThat(source.query("SELECT * FROM " + copy + ".people"))
                .allSatisfy(row -> assertThat(row).doesNotContain("a", "c"));

        sink.send("PATCH", "", Map.of("exclude.columns", table + ".mial")).ok();
        source.execute("UPDATE " + table + " SET note = 'd'");
        assertThat(sink.awaitState("FAILED")).contains("Did you mean " + table + ".mail?");
    }

    @Test
    void aCascadeThroughAMaskedColumnIsRepaired() {
        Database source = MySqlServer.plain().client();
        create(source, Map.of("mask.columns", table + ".pin", "mask.secret", SECRET), Map.of());
        source.execute(
                "CREATE TABLE " + name + ".pins (id INT PRIMARY KEY)",
                "INSERT INTO " + name + ".pins VALUES (1)",
                "ALTER TABLE " + table + " ADD FOREIGN KEY (pin) REFERENCES " + name + ".pins (id) ON UPDATE CASCADE");
        store.awaitMarker(source, name);
        source.execute("UPDATE " + name + ".pins SET id = 9");
        awaitCopy(source, "pin", List.of(hash("9")));
    }

    private void create(Database source, Map<String, String> storeSettings, Map<String, String> sinkSettings) {
        source.recreate(name);
        source.recreate(copy);
        Replica.createMarkerTable(source, name);
        source.execute(
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, email VARCHAR(100), pin INT, note VARCHAR(9))",
                "INSERT INTO " + table + " VALUES (1, 'private1', 1, 'a')");
        Map<String, String> settings = source.storeSettings(name);
        settings.putAll(storeSettings);
        settings.putAll(Map.of("start", "snapshot", "compression", "none"));
        store.create(settings).awaitSnapshot("DONE");
        Map<String, String> target = CopyTarget.settings(source, copy, source.port());
        target.putAll(sinkSettings);
        target.put("store", name);
        sink.send("PUT", "", target).ok();
        sink.awaitDelivery(store);
    }

    @SafeVarargs
    private void awaitCopy(Database source, String columns, List<String>... rows) {
        List<List<String>> expected = new ArrayList<>();
        for (List<String> row : rows) {
            expected.add(row);
        }
        Await.value(
                "the copy to be " + expected,
                () -> {
                    assertThat(sink.status().get("state").asText())
                            .as(() -> sink.status().toString())
                            .isNotEqualTo("FAILED");
                    return source.query("SELECT " + columns + " FROM " + copy + ".people ORDER BY id");
                },
                expected::equals);
    }

    private void assertCopyComparesEqual() {
        JsonNode comparison = sink.compare(Map.of());
        assertThat(comparison.get("state").asText()).as(comparison::toString).isEqualTo("DONE");
        assertThat(comparison.get("rows").asInt()).isPositive();
        assertThat(List.of("missing", "extra", "different"))
                .allMatch(kind -> comparison.get(kind).asInt() == 0);
    }

    private static String hash(String text) {
        return Await.unchecked(() -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
            return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
        });
    }
}
