package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the SQL that the binlog inspector prints on the server, and checks that it replays or undoes the changes
 * exactly.
 */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class InspectorSqlIT extends MySqlFixture {
    private final Path folder = Workspace.scratch("inspector");

    InspectorSqlIT(String version) {
        super(version);
    }

    @ParameterizedTest
    @MethodSource("caseScripts")
    @Tag("slow")
    void aScriptIsUndoneAndReplayed(String script) {
        assumeItRuns(script);
        Path file = binlogOf(() -> server.runScript(SHOP, Workspace.resource("cases/mysql/" + script + ".sql")));
        if (script.equals("json-opaque") && server.is("5.7")) {
            assertThat(errorOf("sql", file.toString())).contains("shop.facts.doc", "no SQL literal");
        } else {
            assertRoundTrip(file);
        }
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void randomTablesAreUndoneAndReplayed(boolean keyed) {
        RandomTables tables = new RandomTables(keyed ? 6 : 7);
        assertRoundTrip(binlogOf(() -> IntStream.range(0, 25)
                .forEach(i -> sql(Stream.of(tables.script("t" + i))
                        .map(line -> keyed ? line : line.replace(" PRIMARY KEY", ""))
                        .toArray(String[]::new)))));
    }

    @Test
    void aMistakeIsUndoneWithNamesFromTheServer() {
        useMetadata(server.is("5.7") ? "DEFAULT" : "FULL");
        sql(
                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, twice INT AS (n * 2), at TIMESTAMP DEFAULT NOW() ON UPDATE NOW())",
                "CREATE TABLE twins (name VARCHAR(9), f FLOAT, u VARCHAR(9) CHARSET utf16, k VARCHAR(9) CHARSET cp932)",
                "CREATE TABLE orphans (id INT, FOREIGN KEY (id) REFERENCES t (id))",
                "SET sql_mode = NO_AUTO_VALUE_ON_ZERO, foreign_key_checks = 0",
                "INSERT INTO t (id, n, at) VALUES (0, 1, '2001-01-01'), (1, 2, '2002-02-02')",
                "INSERT INTO orphans VALUES (9)",
                "INSERT INTO twins VALUES ('a', 0.1, 'é', X'FA40'), ('A', 0.1, 'é', X'FA40'), ('A ', 0.1, 'é', X'EEEF'), (CHAR(27), 3.4028234e38, '', '')");
        Map<String, List<String>> before = contents();
        Path file = binlogOf(() -> sql(
                "UPDATE t SET n = 5, at = at, id = id + 1 ORDER BY id DESC",
                "UPDATE twins SET f = 2",
                "DELETE FROM twins WHERE CAST(name AS BINARY) <> 'a'",
                "DELETE FROM t WHERE id = 1",
                "SET foreign_key_checks = 0",
                "DELETE FROM orphans"));
        assertThat(apply("--flashback", url(), file.toString())).doesNotContain("\u001B");
        assertThat(contents()).isEqualTo(before);
        assertThat(mysql.query("SELECT HEX(k) FROM shop.twins ORDER BY 1"))
                .extracting(row -> row.get(0))
                .containsExactly("", "EEEF", "FA40", "FA40");
    }

    @Test
    @Tag("slow")
    void whatCannotBeExactIsRefusedAndNothingIsPrinted() {
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
                "CREATE TABLE other (id INT)",
                "INSERT INTO t VALUES (1, 2, 3)");
        Map<String, String> causes = Map.of(
                "SET binlog_row_image = MINIMAL; UPDATE t SET a = a + 1", "incomplete",
                "SET binlog_format = STATEMENT; UPDATE t SET a = a + 1", "logged as a statement",
                "ALTER TABLE t COMMENT 'harmless'; ALTER TABLE t MODIFY a INT", "schema changed");
        causes.forEach((statements, cause) -> {
            String file = binlogOf(() -> sql(("INSERT INTO other VALUES (1); " + statements).split("; ")))
                    .toString();
            assertThat(errorOf("sql", url(), file)).contains(cause).doesNotContain("BEGIN");
            assertThat(errorOf("sql", "--flashback", url(), file))
                    .contains(cause)
                    .doesNotContain("BEGIN");
            assertThat(apply("--flashback", "--exclude=shop.t", url(), file)).contains("DELETE FROM `shop`.`other`");
        });
        String file = binlogOf(() -> sql("INSERT INTO t VALUES (7, 8, 9)")).toString();
        assertThat(errorOf("sql", file)).contains("shop.t", "--url");
        assertThat(errorOf(
                        "sql", "--flashback", binlogOf(() -> sql("TRUNCATE t")).toString()))
                .contains("does not hold the rows");
        sql("ALTER TABLE t MODIFY a INT AFTER b");
        assertThat(errorOf("sql", url(), file)).contains("has changed it since");
    }

    @Test
    void threeSmallTransactionsHaveTheirKnownSizesOnMySql57() {
        assumeTrue(server.is("5.7"));
        MySqlServer own = MySqlServer.withGtids(server.version());
        MySql source = own.client();
        source.recreate("test");
        source.execute("CREATE TABLE test.test (a INT, b INT)", "FLUSH BINARY LOGS");
        String file = own.binlog(source.logEnd().split(":")[0]).toString();
        source.execute(
                "USE test", "INSERT INTO test VALUES (1, 2)", "INSERT INTO test VALUES (2, 3)", "DELETE FROM test");
        List<JsonNode> transactions = lines("transactions", file);
        assertThat(transactions)
                .extracting(one -> one.get("end").asInt() - one.get("start").asInt())
                .containsExactly(260, 260, 269);
        List<JsonNode> first = lines(
                "events",
                "--start-position=" + transactions.get(0).get("start"),
                "--stop-position=" + transactions.get(0).get("end"),
                file);
        assertThat(first)
                .extracting(event -> event.get("type").asText() + " " + event.get("size"))
                .containsExactly("Gtid 65", "Query 72", "Table map 48", "Insert 44", "Xid 31");
        assertThat(lines("transactions", "--stop-position=" + first.get(4).get("pos"), file))
                .extracting(one -> one.get("committed").asBoolean())
                .containsExactly(false);
        own.runScript(
                "test",
                save(binlog(
                        "sql",
                        "--flashback",
                        "--start-position=" + transactions.get(2).get("start"),
                        "--url=" + source.url().replace("//", "//root@"),
                        file)));
        assertThat(source.query("SELECT * FROM test.test"))
                .containsExactlyInAnyOrder(List.of("1", "2"), List.of("2", "3"));
        String start = source.logEnd().split(":")[1];
        source.execute("USE test", "SET binlog_format = STATEMENT", "DELETE FROM test");
        assertThat(lines("events", "--start-position=" + start, file))
                .extracting(event -> event.get("type").asText())
                .containsExactly("Gtid", "Query", "Query", "Xid");
    }

    /**
     * Checks three things: undoing the file empties the tables, replaying it restores them, and undoing a delete of all
     * rows restores them too.
     */
    private void assertRoundTrip(Path file) {
        Map<String, List<String>> expected = contents();
        apply("--flashback", file.toString());
        assertThat(contents().values()).allMatch(List::isEmpty);
        mysql.recreate(SHOP);
        apply(file.toString());
        assertThat(contents()).isEqualTo(expected);
        Path mistake = binlogOf(() ->
                mysql.tables(SHOP).forEach(table -> sql("DELETE FROM `" + table.replace("`", "``") + "`")));
        apply("--flashback", url(), mistake.toString());
        assertThat(contents()).isEqualTo(expected);
    }

    private Map<String, List<String>> contents() {
        return mysql.tables(SHOP).stream()
                .collect(Collectors.toMap(
                        table -> table,
                        table -> mysql.select(SHOP, table).stream()
                                .map(row -> new TreeMap<>(row).toString())
                                .sorted()
                                .toList()));
    }

    private String url() {
        return "--url=" + mysql.url().replace("//", "//" + MySql.USER + ":" + MySql.PASSWORD + "@");
    }

    private String apply(String... arguments) {
        String script =
                binlog(Stream.concat(Stream.of("sql"), Stream.of(arguments)).toArray(String[]::new));
        server.runScript("mysql", save(script));
        return script;
    }

    private Path save(String script) {
        return Await.unchecked(() -> Files.writeString(folder.resolve("script.sql"), script));
    }

    private static List<JsonNode> lines(String... arguments) {
        return binlog(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new))
                .lines()
                .map(Api::parse)
                .toList();
    }

    private static String binlog(String... arguments) {
        return Workspace.run(Installation.shared().command("binlog", arguments), "");
    }

    private static String errorOf(String... arguments) {
        Workspace.Outcome outcome = Workspace.attempt(Installation.shared().command("binlog", arguments), "");
        assertThat(outcome.exitCode()).as(outcome.output()).isEqualTo(1);
        return outcome.output();
    }
}
