package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.cistern.itests.mysql.RandomTables;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks between real servers that a copy holds the source's values, or that the sink names the value that does not
 * fit.
 */
class CopyValuesIT {
    private static final String MYSQL_CASES =
            "binary-padding bit-widths compressed-transaction create-select early-dates enum-set"
                    + " json-partial negative-time savepoint-rollback xa-rollback awkward-columns";
    private static final String POSTGRES_CASES =
            "array-shapes key-change partition-routing streamed-subabort toast-unchanged";

    @ParameterizedTest
    @CsvSource({
        "MYSQL, POSTGRES, json-opaque " + MYSQL_CASES,
        "MYSQL, MYSQL, charsets zero-dates " + MYSQL_CASES,
        "POSTGRES, MYSQL, " + POSTGRES_CASES,
        "POSTGRES, POSTGRES, bc-infinity-dates numeric-specials many-types " + POSTGRES_CASES
    })
    void theCaseScriptsAreCopied(TestServer from, TestServer to, String scripts) {
        try (CopyPipeline pipeline = new CopyPipeline(from, to).start()) {
            for (String script : scripts.split(" ")) {
                from.run(pipeline.name, "cases/" + from.name().toLowerCase(Locale.ROOT) + "/" + script + ".sql");
            }
            pipeline.assertCopyEqualsSource();
            pipeline.assertComparisonFindsNothing();
        }
    }

    @ParameterizedTest
    @EnumSource(TestServer.class)
    void aDoubleInJsonKeepsEveryDigitInMySql(TestServer from) {
        Random random = new Random(1);
        Stream<Double> numbers = IntStream.range(0, 2000)
                .mapToObj(i -> i % 2 == 0
                        ? random.nextGaussian()
                        : random.nextDouble() * Math.pow(10, random.nextInt(-300, 300)));
        String rows = numbers.map(number -> from == MYSQL
                        ? "(JSON_ARRAY(CAST('" + number + "' AS DOUBLE)))"
                        : "('["
                                + NumberOutput.toString(
                                        number / Math.pow(10, Math.floor(Math.log10(Math.abs(number)))), true)
                                + "]')")
                .collect(Collectors.joining(","));
        try (CopyPipeline pipeline = new CopyPipeline(from, MYSQL).start()) {
            pipeline.inSource("CREATE TABLE t (j JSON)", "INSERT INTO t VALUES " + rows);
            pipeline.assertCopyEqualsSource();
        }
    }

    @Test
    void mySqlsCommonTypesFitPostgreSqlApartFromZeroDates() {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, POSTGRES).start()) {
            MYSQL.run(pipeline.name, "formats/mysql-tables.sql");
            MYSQL.run(pipeline.name, "formats/mysql-changes.sql");
            assertThat(pipeline.sink.awaitState("FAILED"))
                    .contains("the row id=2 of " + pipeline.name + ".times", "its d is 0000-00-00", "zero.dates=null");
            assertThat(pipeline.targetRows("times")).isEmpty();

            pipeline.start("zero.dates", "null").awaitDelivery();
            assertThat(pipeline.targetRows("times"))
                    .singleElement()
                    .asString()
                    .contains("required=NULL", "t3=-00:00:01.5", "t6=838:59:59");
            pipeline.inSource(
                    "DELETE FROM times",
                    "INSERT INTO times VALUES (3, 2155, '1000-01-01', '9999-12-31', '-838:59:59', '00:00:00.001', '23:59:59.999999',"
                            + " '2024-02-29 23:59:59', '1969-12-31 23:59:59.12', '9999-12-31 23:59:59.999999', '1000-01-01', NULL, NULL, '2038-01-18 01:02:03.000004')");
            pipeline.assertCopyEqualsSource();
            pipeline.assertComparisonFindsNothing();
            assertThat(typesOf(pipeline, "numbers"))
                    .containsSubsequence(
                            "integer",
                            "smallint",
                            "integer",
                            "bigint",
                            "numeric",
                            "real",
                            "double precision",
                            "numeric",
                            "bit");
            assertThat(typesOf(pipeline, "texts"))
                    .containsSubsequence("character varying", "text", "jsonb", "text", "bytea");
        }
    }

    @Test
    void postgreSqlsCommonTypesFitMySqlAndOtherValuesFitATextColumn() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, MYSQL).start()) {
            POSTGRES.run(pipeline.name, "formats/postgres-tables.sql");
            POSTGRES.run(pipeline.name, "formats/postgres-changes.sql");
            assertThat(pipeline.sink.awaitState("FAILED"))
                    .contains("the row id=2 of " + pipeline.name + ".numbers", "single", "making the column text");
            assertThat(typesOf(pipeline, "numbers"))
                    .containsSubsequence("int", "smallint", "bigint", "float", "double", "decimal", "tinyint");

            pipeline.inTarget("ALTER TABLE numbers MODIFY single TEXT, MODIFY twice TEXT");
            pipeline.restart();
            assertThat(pipeline.sink.awaitState("FAILED"))
                    .contains("the row id=2 of " + pipeline.name + ".times", "infinity");
            pipeline.inTarget(
                    "ALTER TABLE times MODIFY d TEXT, MODIFY ts TEXT, MODIFY ts0 TEXT, MODIFY ts3 TEXT, MODIFY tz TEXT, MODIFY tz3 TEXT");
            pipeline.restart();
            pipeline.awaitDelivery();
            assertThat(pipeline.targetRows("times").toString())
                    .contains("d=0044-03-15 BC", "ts=-infinity", "t=24:00:00", "span=-1 days -00:00:01.5");
            assertThat(pipeline.targetRows("numbers").toString())
                    .contains("single=NaN", "twice=-Infinity", "big=9223372036854775807");

            pipeline.inSource(
                    "DELETE FROM times",
                    "UPDATE numbers SET single = 1.5, twice = 0.25",
                    "INSERT INTO lists VALUES (3, '{{1},{NULL}}', '{9223372036854775807}', '{\"a \\\"b\"}', '{t}', '{1.50}', '{0.1,NaN}',"
                            + " '{2024-02-29}', '{\"2024-02-29 23:59:59.5\"}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}')",
                    "CREATE TABLE usual (id uuid PRIMARY KEY, d date, t time, ts timestamp(3), tz timestamptz, f real, g float8)",
                    "INSERT INTO usual VALUES (gen_random_uuid(), '0001-01-01', '23:59:59.000001', '1969-12-31 23:59:59.12',"
                            + " '9999-12-31 23:59:59.999999+02', 3.4028235e38, 5e-324)");
            pipeline.assertCopyEqualsSource();
            pipeline.assertComparisonFindsNothing();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MYSQL    | POSTGRES | TEXT      | CONCAT('a', CHAR(0))   | its v holds the character NUL
            MYSQL    | POSTGRES | JSON      | JSON_ARRAY(CHAR(0 USING utf8mb4)) | unsupported Unicode escape
            POSTGRES | MYSQL    | numeric   | 1e-31                  | decimal(65,30) would round
            POSTGRES | MYSQL    | numeric   | 'NaN'::numeric         | Incorrect decimal value
            POSTGRES | MYSQL    | jsonb     | '["1", 1.000000000000000001]'::jsonb | would round 1.000000000000000001
            POSTGRES | MYSQL    | date      | date '0044-03-15 BC'   | Incorrect date value
            """)
    void aValueThatDoesNotFitHoldsBackItsTransactionAndCanBeSkippedAlone(
            TestServer from, TestServer to, String type, String value, String cause) {
        try (CopyPipeline pipeline = new CopyPipeline(from, to)) {
            pipeline.inSource(
                    "CREATE TABLE t (id INT PRIMARY KEY, v " + type + ")",
                    "INSERT INTO t VALUES (1, NULL)",
                    "INSERT INTO t VALUES (2, NULL), (3, " + value + "), (4, NULL)",
                    "INSERT INTO t VALUES (5, NULL)");
            String error = pipeline.start().sink.awaitState("FAILED");
            assertThat(error).contains("the row id=3 of " + pipeline.name + ".t", cause);
            assertThat(pipeline.targetRows("t")).containsExactly("{id=1, v=NULL}");

            pipeline.skip(error);
            pipeline.inSource("DELETE FROM t WHERE id = 3");
            pipeline.assertCopyEqualsSource();
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, POSTGRES", "POSTGRES, MYSQL"})
    void oddIdentifiersAreQuotedAndDuplicateRowsWithoutAKeyChangeOneAtATime(TestServer from, TestServer to) {
        String odd = "\"a\"\"; DROP TABLE `x`.'y' -- ? {fn z} \\\"";
        try (CopyPipeline pipeline = new CopyPipeline(from, to).start()) {
            pipeline.inSource(
                    "CREATE TABLE " + odd + " (\"select\" VARCHAR(9), " + odd
                            + " INT, \"Größe.$1\" TEXT, PRIMARY KEY (\"select\", " + odd + "))",
                    "INSERT INTO " + odd + " VALUES ('a', 1, '''); --'), ('b', 2, '?'), ('c', 3, NULL)",
                    "CREATE TABLE \"order\" (\"from\" INT, doc JSON, f FLOAT(24), amount DECIMAL(30,2), note TEXT)",
                    from == POSTGRES ? "ALTER TABLE \"order\" REPLICA IDENTITY FULL" : "DO 0",
                    "INSERT INTO \"order\" SELECT n, '{\"a\": 1}', 0.1, 1234567890123456789012.5 + n, NULL"
                            + " FROM (SELECT 1 AS n UNION ALL SELECT 1 UNION ALL SELECT 1 UNION ALL SELECT 2) AS ns");
            pipeline.awaitDelivery();
            String one = from == POSTGRES
                    ? "ctid = (SELECT min(ctid) FROM \"order\" WHERE \"from\" = 1)"
                    : "\"from\" = 1 LIMIT 1";
            pipeline.inSource(
                    "UPDATE " + odd + " SET " + odd + " = 9 WHERE \"select\" = 'a'",
                    "DELETE FROM " + odd + " WHERE \"select\" = 'b'",
                    "DELETE FROM \"order\" WHERE " + one,
                    "UPDATE \"order\" SET note = 'changed' WHERE " + one);
            pipeline.assertCopyEqualsSource();
            assertThat(pipeline.targetRows("order")).hasSize(3);
        }
    }

    @Test
    void keysThatMySqlWouldCollateAsEqualStayDistinctAndADeferrableKeyMayOverlap() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, MYSQL).start()) {
            pipeline.inSource(
                    "CREATE TABLE words (id text PRIMARY KEY)",
                    "INSERT INTO words VALUES ('a'), ('A'), ('a '), ('á')",
                    "CREATE TABLE ranks (id int PRIMARY KEY DEFERRABLE, who text)",
                    "ALTER TABLE ranks REPLICA IDENTITY FULL",
                    "INSERT INTO ranks VALUES (1, 'x'), (2, 'y'), (3, 'z')",
                    "UPDATE ranks SET id = id + 1");
            pipeline.assertCopyEqualsSource();
        }
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void randomTablesAreCopied(boolean keyed) {
        RandomTables tables = new RandomTables(keyed ? 8 : 9);
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, MYSQL).start()) {
            for (int i = 0; i < 60; i++) {
                pipeline.inSource(Stream.of(tables.script("t" + i))
                        // The random JSON documents hold numbers that MySQL's JSON parser would round.
                        .map(line -> line.replaceAll("(c\\d+) JSON", "$1 LONGTEXT"))
                        .map(line -> keyed ? line : line.replace(" PRIMARY KEY", ""))
                        .toArray(String[]::new));
            }
            pipeline.assertCopyEqualsSource();
        }
    }

    private static List<String> typesOf(CopyPipeline pipeline, String table) {
        return pipeline
                .to
                .database()
                .query("SELECT data_type FROM information_schema.columns WHERE table_schema = '" + pipeline.copyName
                        + "' AND table_name = '" + table + "' ORDER BY ordinal_position")
                .stream()
                .map(row -> row.get(0))
                .toList();
    }
}
