package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.mysql.RandomTables;
import dev.cistern.itests.rows.RandomForeignKeys;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Undoes seeded histories on MySQL and MariaDB, with the server's own client. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.cistern.itests.harness.MySqlServer#versions")
class MySqlUndoIT extends UndoContract {
    private final MySqlServer server;

    MySqlUndoIT(String version) {
        super(MySqlServer.plain(version).client(), MySqlServer.plain(version)::runScript);
        server = MySqlServer.plain(version);
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void changesOfEveryTypeAreUndone(boolean keyed) {
        RandomTables random = new RandomTables(keyed ? 11 : 12);
        List<List<String>> scripts = IntStream.range(0, 25)
                .mapToObj(i -> Stream.of(random.script("t" + i))
                        .map(line -> keyed ? line : line.replace(" PRIMARY KEY", ""))
                        .toList())
                .toList();
        start();
        scripts.forEach(script -> sql(script.subList(0, 10).toArray(String[]::new)));
        assertUndoes(() -> scripts.forEach(script ->
                sql(Stream.concat(Stream.of(script.get(0)), script.stream().skip(10))
                        .toArray(String[]::new))));
        assertUndoes(this::deleteEverything);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "binary-padding",
                "bit-widths",
                "charsets",
                "early-dates",
                "enum-set",
                "negative-time",
                "zero-dates"
            })
    @Tag("slow")
    void awkwardValuesAreRestored(String script) {
        start();
        runFile(Workspace.resource("cases/mysql/" + script + ".sql"));
        assertUndoes(this::deleteEverything);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    @Tag("slow")
    void randomCascadesAreUndone(int seed) {
        RandomForeignKeys random = new RandomForeignKeys(seed, server);
        // A REPLACE on MySQL 9.6 can delete a row and leave its children, which no order of statements reverses.
        String leftOut = server.is("9") ? "(SET|REPLACE).*" : "SET.*";
        Supplier<Stream<String>> statements =
                () -> Stream.generate(random::statement).filter(sql -> !sql.matches(leftOut));
        start();
        sql(random.schema().toArray(String[]::new));
        for (int round = 0; round < 6; round++) {
            tryEach(statements
                    .get()
                    .filter(sql -> sql.matches("INSERT.*|.* SET (n|t|pn) .*"))
                    .limit(200));
            List<String> frame = round % 2 == 0 ? List.of("DO 0", "DO 0") : List.of("BEGIN", "COMMIT");
            assertUndoes(() ->
                    tryEach(Stream.of(Stream.of(frame.get(0)), statements.get().limit(80), Stream.of(frame.get(1)))
                            .flatMap(Function.identity())));
        }
    }

    @Test
    @Tag("slow")
    void columnsThatTheServerSetsAreLeftToIt() {
        sql(
                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, a INT, b INT, twice INT AS (a * 2), at TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6))",
                "INSERT INTO t (a, b) VALUES (1, 1), (2, 2)");
        start();
        assertUndoes(() -> sql("UPDATE t SET a = 5", "UPDATE t SET b = 6, at = at", "DELETE FROM t WHERE id = 1"));

        String mistake = transaction("UPDATE t SET a = 0");
        sql("UPDATE t SET b = 9");
        List<List<String>> times = source.query("SELECT at FROM undone.t");
        run(undo("tx=" + mistake).ok().body());
        assertThat(source.query("SELECT a, b FROM undone.t")).containsExactly(List.of("1", "9"), List.of("2", "9"));
        assertThat(source.query("SELECT at FROM undone.t")).isEqualTo(times);
    }

    @Test
    @Tag("slow")
    void aClientThatIgnoresErrorsStillChangesNothing() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        start();
        String script = undo("tx=" + transaction("DELETE FROM t")).ok().body();
        sql("INSERT INTO t VALUES (2, 9)");
        assertThat(Workspace.attempt(server.clientCommand("mysql", "--force"), script)
                        .output())
                .contains("Nothing was undone: undone.t (id=2)");
        assertThat(rowsOf("t")).containsExactly("{id=2, n=9}");
    }

    @Test
    @Tag("slow")
    void aMinimalImageAndAnEngineWithoutRollbackAreRefused() {
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                "INSERT INTO t VALUES (1, 1)",
                "CREATE TABLE old (id INT) ENGINE = MyISAM");
        settings.remove("keep");
        start();
        long from = end();
        sql("SET binlog_row_image = MINIMAL", "UPDATE t SET n = 2", "INSERT INTO old VALUES (1)");
        assertRefused("from=" + from, "undone.t.n is untrusted");
        assertRefused("from=" + from + "&include=undone.old", "MyISAM");
    }

    private void deleteEverything() {
        contents().keySet().forEach(table -> sql("DELETE FROM `" + table.replace("`", "``") + "`"));
    }
}
