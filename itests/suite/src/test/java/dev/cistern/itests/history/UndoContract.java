package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What search, past rows and undo do alike on every source that has them. */
abstract class UndoContract extends UndoFixture {
    UndoContract(Database source, BiConsumer<String, Path> client) {
        super(source, client);
    }

    private void startShop() {
        sql(
                "CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(8,2), note VARCHAR(40))",
                "CREATE TABLE items (order_id INT, line INT, n INT, PRIMARY KEY (order_id, line), FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO orders VALUES (1, 9.90, 'a'), (2, 5, 'b'), (3, 7, 'c')",
                "INSERT INTO items VALUES (1, 1, 1), (1, 2, 2), (2, 1, 3)");
        start();
    }

    @Test
    void aMistakeIsFoundAndUndoneAroundTheRowsThatChangedAgain() {
        startShop();
        String mistake = transaction("UPDATE orders SET total = 0");
        transaction("UPDATE orders SET note = 'later' WHERE id = 1", "UPDATE orders SET total = 4 WHERE id = 2");

        JsonNode largest = store.get("/largest-transactions").ok().json().get(0);
        assertThat(largest.get("tx").asText()).isEqualTo(mistake);
        assertThat(largest.at("/tables/0"))
                .hasToString("{\"name\":\"undone.orders\",\"inserts\":0,\"updates\":3,\"deletes\":0}");
        assertThat(summaries("/records?include=undone.orders&key=2&order=desc"))
                .containsExactly("update 2 4.00", "update 2 0.00");
        assertThat(summaries("/rows?include=undone.orders&at=" + largest.get("offset")))
                .containsExactly("read 1 9.90", "read 2 5.00", "read 3 7.00");

        String script = undo("tx=" + mistake).ok().body();
        assertThat(script).contains("CONFLICT: the update of undone.orders (id=2)", "its total was changed again");
        sql("UPDATE orders SET total = 1 WHERE id = 1");
        List<String> changed = rowsOf("orders");
        assertThatThrownBy(() -> run(script))
                .hasMessageContaining("Nothing was undone: undone.orders (id=1) has changed since");
        assertThat(rowsOf("orders")).isEqualTo(changed);

        sql("UPDATE orders SET total = 0 WHERE id = 1");
        run(script);
        assertThat(rowsOf("orders"))
                .containsExactly(
                        "{id=1, note=later, total=9.90}", "{id=2, note=b, total=4.00}", "{id=3, note=c, total=7.00}");
    }

    @Test
    void aSnapshotOfATableWithoutAKeyIsNeitherUndoneNorAConflict() {
        sql(
                "CREATE TABLE bag (n INT)",
                source instanceof Postgres ? "ALTER TABLE bag REPLICA IDENTITY FULL" : "DO 0",
                "INSERT INTO bag VALUES (1), (1), (2)");
        start();

        assertUndoes(() -> {
            sql("UPDATE bag SET n = 3 WHERE n = 2");
            store.snapshot("undone.bag").awaitSnapshot("DONE");
        });
    }

    @Test
    void cascadesAreUndoneWithTheirCauseAndNeverReachNewRows() {
        startShop();
        assertUndoes(() ->
                sql("UPDATE orders SET id = id + 10", "UPDATE items SET n = 0", "DELETE FROM orders WHERE id = 11"));

        List<String> items = rowsOf("items");
        String deletion = transaction("DELETE FROM orders");
        run(undo("tx=" + deletion + "&include=undone.orders&key=1").ok().body());
        assertThat(rowsOf("items")).isEqualTo(List.of(items.get(0), items.get(2)));

        sql("INSERT INTO orders VALUES (2, 0, 'another')");
        assertThat(undo("tx=" + deletion).ok().body())
                .contains("delete of undone.items (order_id=2, line=1)", "its row of undone.orders is gone");

        String insertion = transaction("INSERT INTO orders VALUES (8, 0, '')");
        String script = undo("tx=" + insertion).ok().body();
        sql("INSERT INTO items VALUES (8, 1, 1)");
        assertThatThrownBy(() -> run(script)).hasMessageContaining("has new rows in undone.items");
        assertThat(rowsOf("items")).hasSize(3);
        assertThat(undo("tx=" + insertion).ok().body())
                .contains("rows of undone.items refer to it")
                .doesNotContain("DELETE");
    }

    @Test
    @Tag("slow")
    void whatIsNotKnownIsRefusedByTableAndColumn() {
        sql(
                "CREATE TABLE people (id INT PRIMARY KEY, ssn INT, n INT)",
                "CREATE TABLE altered (id INT PRIMARY KEY)",
                "CREATE TABLE parents (id INT PRIMARY KEY)",
                "CREATE TABLE skipped (id INT, FOREIGN KEY (id) REFERENCES parents (id) ON DELETE CASCADE)",
                "INSERT INTO people VALUES (1, 2, 3)",
                "INSERT INTO parents VALUES (1)");
        settings.putAll(Map.of("exclude.columns", "undone.people.ssn", "exclude", "undone.skipped"));
        store.create(settings)
                .awaitStatus(
                        "the kept rows",
                        status -> status.at("/keptRows/completeTables").asInt() == 4);

        assertRefused("tx=" + transaction("UPDATE people SET n = 4"), "undone.people", "ssn", "hidden");
        String deletion = transaction("DELETE FROM parents");
        assertRefused("tx=" + deletion, "undone.skipped", "does not capture");
        run(undo("tx=" + deletion + "&exclude=undone.skipped").ok().body());
        assertThat(rowsOf("parents")).hasSize(1);

        String insertion = transaction("INSERT INTO altered VALUES (1)");
        sql("CREATE INDEX harmless ON altered (id)");
        assertThat(undo("tx=" + insertion).ok().body()).contains("DELETE");
        sql("ALTER TABLE altered ADD added INT", "INSERT INTO altered VALUES (2, 2)");
        assertRefused("tx=" + insertion, "undone.altered", "DDL changed its column added");
        assertThat(undo("tx=nothing").status()).isEqualTo(404);
        assertThat(undo("op=delete").detail()).contains("Give tx, or since");
    }

    @Test
    @Tag("slow")
    void aHistoryAndAPastRowFollowChangesOfTheKeyAndRenames() {
        startShop();
        sql("INSERT INTO orders VALUES (7, 1, '')");
        long inserted = end();
        sql(
                "UPDATE orders SET id = 8, total = 2 WHERE id = 7",
                "INSERT INTO orders VALUES (7, 100, 'another')",
                "ALTER TABLE orders RENAME TO purchases",
                "ALTER TABLE purchases ADD extra INT",
                "UPDATE purchases SET id = 9, total = 3 WHERE id = 8",
                "DELETE FROM purchases WHERE id = 9",
                "INSERT INTO purchases VALUES (9, 200, 'a third', 0)");
        end();
        assertThat(summaries("/records?include=undone.purchases&key=8"))
                .containsExactly("insert 7 1.00", "update 8 2.00", "update 9 3.00", "delete 9");
        assertThat(Installation.shared()
                        .shell("cdc:history undone undone.orders '{\"id\":8}' --desc")
                        .lines()
                        .filter(line -> line.startsWith("{")))
                .hasSize(4);
        JsonNode past = store.get("/rows?include=undone.purchases&key=7&at=" + inserted)
                .ok()
                .lines()
                .get(0);
        assertThat(past.get("table").asText()).isEqualTo("orders");
        assertThat(past.get("after")).hasToString("{\"id\":7,\"total\":\"1.00\",\"note\":\"\"}");
    }

    @Test
    @Tag("slow")
    void valuesAndNamesStayText() {
        String quote = source instanceof Postgres ? "\"" : "`";
        String table = quote + "a'; $$ -- " + quote + quote + quote;
        sql("CREATE TABLE " + table + " (id VARCHAR(80) PRIMARY KEY, found VARCHAR(80))");
        start();
        sql("INSERT INTO " + table + " VALUES ('x\nDROP TABLE y; $$ $undo$ '' \\\\', '\u001B\r\t é🌊 */ :v \\\\!')");
        assertUndoes(() -> sql("UPDATE " + table + " SET found = id", "DELETE FROM " + table));
        String deletion = transaction("DELETE FROM " + table);
        String printed = Installation.shared().shell("cdc:undo undone --tx " + deletion);
        assertThat(printed).contains(undo("tx=" + deletion).ok().body().strip());
        run(undo("tx=" + deletion).ok().body());
        assertThat(undo("tx=" + deletion).ok().body().lines())
                .anyMatch(line -> line.contains("CONFLICT"))
                .noneMatch(line -> line.startsWith("DROP"));
    }

    void assertRefused(String query, String... parts) {
        Api.Response response = undo(query);
        assertThat(response.status()).as(response.body()).isEqualTo(409);
        assertThat(response.detail()).contains(parts);
    }

    private List<String> summaries(String path) {
        return store.get(path).ok().lines().stream()
                .filter(line -> line.has("offset"))
                .map(Api::summary)
                .toList();
    }
}
