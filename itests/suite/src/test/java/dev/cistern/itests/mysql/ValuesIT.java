package dev.cistern.itests.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that values of every MySQL type are captured as SELECT returns them. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class ValuesIT extends MySqlFixture {
    ValuesIT(String version) {
        super(version);
    }

    static Stream<Arguments> scripts() {
        return caseScripts()
                .flatMap(script ->
                        Stream.of(Arguments.of(script, "DEFAULT", true), Arguments.of(script, "FULL", false)));
    }

    static Stream<Arguments> scriptsInOtherModes() {
        return caseScripts()
                .flatMap(script ->
                        Stream.of(Arguments.of(script, "DEFAULT", false), Arguments.of(script, "FULL", true)));
    }

    @ParameterizedTest(name = "{0}, {1} metadata, stopped: {2}")
    @MethodSource("scripts")
    void scriptReplaysToSelect(String script, String metadata, boolean stopped) {
        assumeItRuns(script);
        useMetadata(metadata);
        store.create(settings);
        if (stopped) {
            store.stop();
        }
        server.runScript(SHOP, Workspace.resource("cases/mysql/" + script + ".sql"));
        store.start();
        assertReplayEqualsSelect();
    }

    @ParameterizedTest(name = "{0}, {1} metadata, stopped: {2}")
    @MethodSource("scriptsInOtherModes")
    @Tag("slow")
    void scriptReplaysToSelectInOtherModes(String script, String metadata, boolean stopped) {
        scriptReplaysToSelect(script, metadata, stopped);
    }

    @ParameterizedTest
    @MethodSource("caseScripts")
    void aSnapshotHasTheValuesOfTheStream(String script) {
        assumeItRuns(script);
        store.create(settings);
        server.runScript(SHOP, Workspace.resource("cases/mysql/" + script + ".sql"));
        store.assertSnapshotEqualsStream(mysql, SHOP);
    }

    @ParameterizedTest
    @CsvSource({"1, DEFAULT", "2, FULL", "3, MINIMAL"})
    void randomTablesReplayToSelect(long seed, String metadata) {
        useMetadata(metadata);
        store.create(settings);
        RandomTables tables = new RandomTables(seed);
        for (int i = 0; i < 25; i++) {
            // MySQL 5.7 garbles the non-ASCII labels of an ENUM or SET column in utf16.
            sql(Stream.of(tables.script("t" + i))
                    .map(line -> server.is("5.7") ? line.replace("'é') CHARSET utf16", "'é')") : line)
                    .toArray(String[]::new));
        }
        store.assertSnapshotEqualsStream(mysql, SHOP);
    }

    @Test
    @Tag("slow")
    void manyMoreRandomTablesReplayToSelect() {
        for (long seed = 100; seed < 110; seed++) {
            randomTablesReplayToSelect(seed, seed % 2 == 0 || server.is("5.7") ? "DEFAULT" : "FULL");
            restore();
            emptyDatabase();
        }
    }

    @Test
    @Tag("slow")
    void everyCharacterOfEveryCharacterSetArrives() {
        store.create(settings);
        sql("CREATE TABLE octets (n INT)", "INSERT INTO octets " + numbersBelow(256));
        for (List<String> row : mysql.query("SHOW CHARACTER SET WHERE Charset <> 'binary'")) {
            String charset = row.get(0);
            // Insert every character up to U+FFFF that the set has, and a few beyond it, 256 per row.
            sql(
                    "CREATE TABLE in_%1$s (page INT PRIMARY KEY, text TEXT CHARACTER SET %1$s)".formatted(charset),
                    "SET sql_mode = '', group_concat_max_len = 100000",
                    """
                    INSERT INTO in_%1$s SELECT page.n, GROUP_CONCAT(
                        CONVERT(CHAR(IF(page.n BETWEEN 216 AND 223, 72448, 0) + page.n * 256 + low.n USING utf32) USING %1$s)
                        ORDER BY low.n DESC SEPARATOR '')
                    FROM octets page, octets low GROUP BY page.n""".formatted(charset));
        }
        store.assertSnapshotEqualsStream(mysql, SHOP);
    }

    @Test
    void everyCollationMapsToItsCharacterSet() {
        useMetadata("FULL");
        store.create(settings);
        List<String> all = mysql
                .query("SELECT " + (server.is("mariadb") ? "FULL_" : "")
                        + "COLLATION_NAME FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY")
                .stream()
                .map(row -> row.get(0))
                .filter(name -> !name.equals("binary"))
                .toList();
        for (int from = 0; from < all.size(); from += 300) {
            List<String> collations = all.subList(from, Math.min(all.size(), from + 300));
            sql(
                    collations.stream()
                            .map(name -> name + " VARCHAR(4) COLLATE " + name)
                            .collect(Collectors.joining(", ", "CREATE TABLE t" + from + " (", ")")),
                    "SET sql_mode = ''",
                    collations.stream()
                            .map(name -> "'aéя水'")
                            .collect(Collectors.joining(", ", "INSERT INTO t" + from + " VALUES (", ")")));
        }
        assertReplayEqualsSelect();
    }

    @Test
    void valuesHaveTheDocumentedJson() {
        store.create(settings);
        sql(
                "CREATE TABLE t (b INT, a BIGINT UNSIGNED, f FLOAT, d DECIMAL(5,2), span TIME(1), at TIMESTAMP(3), raw BLOB, PRIMARY KEY (a, b))",
                "SET time_zone = '+02:00'",
                "INSERT INTO t VALUES (-1, 18446744073709551615, 0.1, 9.9, '-838:59:58.5', '2026-03-01 12:00:00.12', X'00FF')");
        JsonNode insert = caughtUp("insert").get(0);
        assertThat(insert.get("key")).hasToString("{\"a\":18446744073709551615,\"b\":-1}");
        assertThat(insert.get("after"))
                .isEqualTo(
                        json(
                                "{'b':-1,'a':18446744073709551615,'f':0.1,'d':'9.90','span':'-838:59:58.5','at':'2026-03-01T10:00:00.120Z','raw':'AP8='}"));
    }

    @Test
    void minimalImagesListTheirMissingColumns() {
        store.create(settings);
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
                "INSERT INTO t VALUES (1, 2, 3)",
                "SET binlog_row_image = MINIMAL",
                "UPDATE t SET a = 5",
                "DELETE FROM t");
        List<JsonNode> records = caughtUp("update", "delete");
        assertThat(records.get(0).toString())
                .endsWith(
                        "'key':{'id':1},'before':{'id':1,'a':5},'after':{'id':1,'a':5},'untrusted':['a','b'],'unchanged':['b']}"
                                .replace('\'', '"'));
        assertThat(records.get(1).toString())
                .endsWith(
                        "'key':{'id':1},'before':{'id':1,'a':null,'b':null},'untrusted':['a','b']}".replace('\'', '"'));
    }

    @Test
    void imagesWithoutBlobsListTheirMissingColumns() {
        store.create(settings);
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b TEXT)",
                "INSERT INTO t VALUES (1, 2, 'kept')",
                "SET binlog_row_image = NOBLOB",
                "UPDATE t SET a = 5");
        assertThat(caughtUp("update").get(0).toString())
                .endsWith("'before':{'id':1,'a':2},'after':{'id':1,'a':5},'untrusted':['b'],'unchanged':['b']}"
                        .replace('\'', '"'));
        assertReplayEqualsSelect();
    }

    @Test
    void randomPartialUpdatesOfJsonReplayToSelect() {
        assumeMySql8();
        store.create(settings);
        sql(new RandomTables(4).partialUpdates("t"));
        assertReplayEqualsSelect();
    }

    @Test
    void mariaDbsCompressedEventsAndOwnTypesArrive() {
        assumeTrue(server.is("mariadb"));
        mysql.execute("SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10");
        try {
            store.create(settings);
            sql(new RandomTables(5).script("random"));
            sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, u UUID, a INET6, b INET4, c TEXT COMPRESSED CHARSET latin1, d VARBINARY(900) COMPRESSED)",
                    "INSERT INTO t VALUES (1, '123e4567-e89b-12d3-a456-426655440000', '2001:db8::ff00:0:1', '10.0.0.0', REPEAT('é', 500), 'short'),"
                            + " (2, '9f8e7d6c-5b4a-4321-8765-0123456789ab', '::ffff:1.2.3.4', '0.0.0.0', '', REPEAT('ab', 400))",
                    "UPDATE t SET a = '1:0:2:3:4:5:6:0' WHERE id = 1");
            store.assertSnapshotEqualsStream(mysql, SHOP);
        } finally {
            mysql.execute("SET GLOBAL log_bin_compress = OFF");
        }
    }

    /**
     * Uses its own installation, because a row over the 16 MB packet size exceeds the shared installation's row limit.
     */
    @Test
    @Tag("slow")
    void anEventOfMoreThanOnePacketArrivesWhole() {
        try (Installation roomy = new Installation("cistern-roomy", Map.of("JAVA_MAX_MEM", "320M")).start()) {
            StoreClient large = roomy.api().store(SHOP).create(settings);
            sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, body LONGTEXT)",
                    "INSERT INTO t VALUES (1, REPEAT('0123456789', 1700000))");
            large.assertSnapshotEqualsStream(mysql, SHOP);
        }
    }

    @Test
    void aTransactionLargerThanTheHeapArrivesWhole() {
        assertLargeTransactionArrives("OFF");
    }

    @Test
    @Tag("slow")
    void aCompressedTransactionLargerThanTheHeapArrivesWhole() {
        assertLargeTransactionArrives("ON");
    }

    /** Commits 320 MB, more than the shared installation's heap. BLACKHOLE logs the rows without storing them. */
    private void assertLargeTransactionArrives(String binlogCompression) {
        assumeTrue(server.is(MySqlServer.DEFAULT_VERSION));
        settings.put("compression", "none");
        store.create(settings);
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, body TEXT) ENGINE = BLACKHOLE",
                "SET cte_max_recursion_depth = 40000, binlog_transaction_compression = " + binlogCompression,
                "INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 32000) SELECT i, REPEAT('x', 10000) FROM s");
        JsonNode status = store.awaitStatus(
                "the transaction", seen -> seen.get("nextOffset").asLong() > 3);
        assertThat(status.get("nextOffset").asLong()).isEqualTo(3 + 32_002);
        assertThat(status.get("bytes").asLong()).isGreaterThan(256 << 20);
        assertThat(store.get("/records?from=32003")
                        .lines()
                        .get(0)
                        .at("/after/id")
                        .asInt())
                .isEqualTo(32_000);
        assertThat(Installation.shared().home().resolve("stores/shop/spill")).doesNotExist();
    }

    @Test
    void excludedColumnsNeverReachTheDisk() throws IOException {
        settings.putAll(Map.of("exclude.columns", "shop.*.secret_*", "compression", "none"));
        store.create(settings);
        sql(
                "CREATE TABLE t (secret_a JSON, id INT PRIMARY KEY, secret_b VARCHAR(300) CHARSET hp8, kept TEXT, secret_c DECIMAL(20,5))",
                "INSERT INTO t VALUES ('[\"hush-hush\"]', 1, 'hush-hush', 'in-the-open', 1.5)",
                "UPDATE t SET secret_b = NULL");
        store.snapshot("shop.t").awaitSnapshot("DONE");
        assertThat(caughtUp("insert", "update", "read"))
                .extracting(record -> record.get("after"))
                .hasSize(3)
                .containsOnly(json("{'id':1,'kept':'in-the-open'}"));
        try (Stream<Path> files = Files.list(Installation.shared().home().resolve("stores/shop"))) {
            String stored = files.filter(file -> file.toString().endsWith(".mv"))
                    .map(file -> Await.unchecked(() -> Files.readString(file, ISO_8859_1)))
                    .collect(Collectors.joining());
            assertThat(stored.contains("in-the-open")).isTrue();
            assertThat(stored.contains("hush-hush")).isFalse();
        }
    }

    private static String numbersBelow(int end) {
        return IntStream.range(0, end).mapToObj(n -> "(" + n + ")").collect(Collectors.joining(",", "VALUES ", ""));
    }
}
