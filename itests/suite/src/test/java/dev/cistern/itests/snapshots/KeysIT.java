package dev.cistern.itests.snapshots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.Postgres;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks for every key type that a snapshot pages in the server's own sort order, and that it can look a row up by the
 * key in a log record.
 */
@ParameterizedClass(name = "{0}")
@MethodSource(SourceKind.EACH)
class KeysIT extends SnapshotFixture {
    private static final String WORDS = "'', 'a', 'B', 'ä ', 'Zz', 'it''s', '_', 'é', '9', '10', 'ch', 'a b'";

    /** Each entry is a key's column type, a bar, and the key values to test. */
    private static final List<String> MYSQL_KEYS = List.of(
            "BIGINT | -9223372036854775808, -1, 0, 9223372036854775806, 9223372036854775807",
            "BIGINT UNSIGNED ZEROFILL | 0, 7, 9223372036854775808, 18446744073709551614, 18446744073709551615",
            "DECIMAL(40,20) | -0.5, 0, 1.00000000000000000001, 1.00000000000000000002, 10",
            "FLOAT | -0.1, 0.1, 1.0000001, 1.0000002, 3e38, 1e-40",
            "DOUBLE | -0.1, 0.1, 0.10000000000000002, 1.7976931348623157e308, 5e-324",
            "BIT(64) | 0, 48, 255, 9223372036854775808, 18446744073709551615",
            "YEAR | 0, 1901, 2000, 2155",
            "DATE | '0000-00-00', '2024-00-01', '2024-02-30', '2024-03-01', '9999-12-31'",
            "TIME(3) | '-838:59:59', '-00:00:00.001', '00:00:00', '100:00:00.5'",
            "DATETIME(6) | '0000-00-00', '2024-01-01 00:00:00.000001', '2024-01-01 00:00:00.000002'",
            "TIMESTAMP(2) DEFAULT '2020-01-01' | '0000-00-00', '2024-10-27 01:30:00.25', '2024-10-27 02:30:00'",
            "ENUM('z','3','a','1') | 'z', 2, 'a', 4",
            "SET('z','m','a') | '', 'z', 'a', 'z,a', 'm'",
            "VARBINARY(9) | '', X'00', X'0000', X'20', X'27', X'5C', X'80', X'FF'",
            "BINARY(3) | '', X'01', X'0001', X'FFFFFF'",
            "VARCHAR(9) COLLATE utf8mb4_bin | " + WORDS + ", '😀', 'A'",
            "VARCHAR(9) COLLATE utf8mb4_czech_ci | " + WORDS.replace("'ä ', ", ""),
            "CHAR(9) COLLATE latin1_swedish_ci | " + WORDS,
            "VARCHAR(9) COLLATE utf16_unicode_ci | " + WORDS.replace("'ä ', ", ""),
            "VARCHAR(9) COLLATE sjis_japanese_ci | 'a', '表', 'ソ', 'あ', '水'");

    private static final List<String> MARIADB_KEYS = List.of(
            "UUID | 'ffffffff-e89b-12d3-a456-026655440000', '023e4567-e89b-12d3-a456-426655440000', '9f8e7d6c-5b4a-4321-8765-0123456789ab'",
            "INET6 | '::1', '::ffff:1.2.3.4', '2001:db8::', 'a::'");

    private static final List<String> POSTGRES_KEYS = List.of(
            "bigint | -9223372036854775808, -1, 0, 9223372036854775807",
            "numeric | -0.5, 1.10, 1.100000000000000000001, 10, 'NaN'",
            "real | '-Infinity', 0.1, 1.0000001, 1.0000002, 1e-40, 'NaN'",
            "boolean | true, false",
            "date | '-infinity', '0044-03-15 BC', '2024-02-29', '12345-01-01', 'infinity'",
            "timestamptz | '0044-03-15 10:00+02 BC', '2024-01-01 00:00:00.000001Z', '2024-01-01 00:00:00.000002Z'",
            "time | '00:00', '23:59:59.5', '24:00'",
            "interval | '-1 day', '23 hours', '1 mon 1 sec'",
            "bytea | '', '\\x00', '\\x27', '\\x5c', '\\xff'",
            "uuid | 'ffffffff-e89b-12d3-a456-026655440000', '023e4567-e89b-12d3-a456-426655440000'",
            "text[] | '{}', '{a,NULL}', '{\"b \\\" ,\"}', '{{c},{d}}', '[0:0]={e}'",
            "mood | 'sad', 'ok', 'happy'",
            "pair | '(1,b)', '(1,\"a,\")', '(0,z)'",
            "citext | " + WORDS,
            "char(4) | " + WORDS,
            "text COLLATE \"C\" | " + WORDS + ", E'\\\\N', E'\\t\\n\\r\\b\\f\\013', '?', '😀'",
            "text COLLATE \"cs-x-icu\" | " + WORDS);

    KeysIT(SourceKind sourceKind) {
        super(sourceKind);
    }

    @Test
    void eachRowIsReadOnceWithAChunkSizeOfOne() {
        List<String> kinds = kinds();
        int rows = 0;
        for (int i = 0; i < kinds.size(); i++) {
            rows += create("t" + i, kinds.get(i), "(k, n DESC)", 1) + create("u" + i, kinds.get(i), "(n, k)", 2);
        }
        settings.put("snapshot.chunk", "1");
        store.create(settings);
        assertReplayEqualsSelect();
        assertThat(reads()).hasSize(rows);
    }

    /**
     * Updates move rows from the unread key range into the range already read. The log lacks their large column, so the
     * snapshot must look them up by key.
     */
    @Test
    @Tag("slow")
    void aRowThatMovesBehindTheSnapshotIsFoundByItsKey() {
        settings.putAll(Map.of("start", "now", "snapshot.rate", "40", "snapshot.chunk", "1"));
        List<String> kinds = kinds();
        for (int i = 0; i < kinds.size(); i++) {
            create("t" + i, kinds.get(i), "(n, k)", 1);
            sql(
                    "SET " + (sourceKind.isPostgres() ? "jit = off" : "sql_mode = 'ALLOW_INVALID_DATES'"),
                    "UPDATE t" + i + " SET n = 99, big = REPEAT('x', 3000)",
                    IntStream.rangeClosed(1, 20)
                            .mapToObj("SELECT %d AS n"::formatted)
                            .collect(Collectors.joining(
                                    " UNION ALL ",
                                    "INSERT INTO t" + i + " (n, k) SELECT n, k FROM (SELECT k FROM t" + i
                                            + " LIMIT 1) one, (",
                                    ") ns")));
        }
        store.create(settings);
        for (int i = 0; i < kinds.size(); i++) {
            store.snapshot(NAMESPACE + ".t" + i);
            awaitRows(1);
            sql(
                    sourceKind.isPostgres()
                            ? "SET jit = off"
                            : "SET binlog_row_image = MINIMAL, sql_mode = 'ALLOW_INVALID_DATES'",
                    "UPDATE t" + i + " SET n = 0 WHERE n = 99");
            assertThat(store.awaitSnapshot("DONE").get("rows").asInt())
                    .as("rows that the scan met")
                    .isEqualTo(20);
        }
        assertReplayEqualsSelect();
    }

    @Test
    void oddIdentifiersAreQuoted() {
        String odd = sourceKind.isPostgres() ? "\"a\"\"; --? {fn x} \\ ö\"" : "`a``; --? {fn x} \\ ö`";
        sql("CREATE TABLE " + odd + " (" + odd + " INT PRIMARY KEY)", "INSERT INTO " + odd + " VALUES (1), (2), (3)");
        settings.put("snapshot.chunk", "2");
        store.create(settings);
        assertReplayEqualsSelect();
    }

    @Test
    void aSystemVersionedTableIsRefused() {
        assumeTrue(sourceKind.name().startsWith("mariadb"), "Only MariaDB has such tables");
        sql("CREATE TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING", "INSERT INTO t VALUES (1)");
        store.create(settings);

        assertThat(store.awaitSnapshot("FAILED").get("error").asText())
                .contains("snapshot of older.t failed", "system-versioned");
        assertThat(reads()).isEmpty();
    }

    private List<String> kinds() {
        if (!(source instanceof Postgres postgres)) {
            return Stream.concat(
                            MYSQL_KEYS.stream(),
                            MARIADB_KEYS.stream()
                                    .filter(kind -> sourceKind.name().startsWith("mariadb")))
                    .toList();
        }
        postgres.asSuperuser().execute("CREATE EXTENSION citext SCHEMA " + NAMESPACE);
        sql("CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')", "CREATE TYPE pair AS (n int, s text)");
        boolean hasIcu = !source.query("SELECT 1 FROM pg_collation WHERE collname = 'cs-x-icu'")
                .isEmpty();
        return POSTGRES_KEYS.stream()
                .filter(kind -> hasIcu || !kind.contains("-x-icu"))
                .toList();
    }

    /**
     * Creates a table with one row for each value of k and each n from 1 to {@code last}, and returns the row count.
     */
    private int create(String table, String kind, String key, int last) {
        String[] parts = kind.split(" \\| ", 2);
        List<String> rows = Stream.of(parts[1].split(", ", -1))
                .flatMap(value -> IntStream.rangeClosed(1, last).mapToObj(n -> "(" + value + ", " + n + ")"))
                .toList();
        String create = "CREATE TABLE " + table + " (k " + parts[0] + ", n INT, big TEXT, PRIMARY KEY ";
        sql(
                sourceKind.isPostgres()
                        ? create + key.replace(" DESC", "") + ")"
                        : "SET sql_mode = 'ALLOW_INVALID_DATES'",
                sourceKind.isPostgres()
                        ? "ALTER TABLE " + table + " ALTER big SET STORAGE EXTERNAL"
                        : create + key + ")",
                "INSERT INTO " + table + " (k, n) VALUES " + String.join(", ", rows));
        return rows.size();
    }
}
