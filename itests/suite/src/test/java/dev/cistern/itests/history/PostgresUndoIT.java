package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Undoes seeded histories on PostgreSQL, with psql and an account that is no superuser. */
class PostgresUndoIT extends UndoContract {
    private static final PostgresServer SERVER = PostgresServer.shared(18);
    private static final List<String> ACTIONS = List.of("CASCADE", "CASCADE", "SET NULL", "NO ACTION");

    PostgresUndoIT() {
        super(SERVER.client(), SERVER::runScript);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "array-shapes",
                "bc-infinity-dates",
                "many-types",
                "numeric-specials",
                "partition-routing",
                "toast-unchanged"
            })
    @Tag("slow")
    void valuesOfEveryTypeAreComparedAndRestored(String script) {
        runFile(Workspace.resource("cases/postgres/" + script + ".sql"));
        List<String> tables = contents().keySet().stream()
                .map(table -> '"' + table.replace("\"", "\"\"") + '"')
                .sorted()
                .toList();
        tables.forEach(table -> sql("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
        start();
        assertUndoes(() -> tables.forEach(table -> sql("DELETE FROM " + table)));

        // Undoing that undo deletes each row only if all its values compare as equal.
        run(undo("from="
                        + store.get("/records?op=insert&limit=1&exclude=*." + Replica.MARKER_TABLE)
                                .lines()
                                .get(0)
                                .get("offset"))
                .ok()
                .body());
        assertThat(contents().values()).allMatch(List::isEmpty);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    @Tag("slow")
    void randomCascadesAreUndone(int seed) {
        Random random = new Random(seed);
        for (int table = 0; table < 5; table++) {
            sql("CREATE TABLE t" + table + " (id int, a int, b int, note int" + (table < 4 ? ", PRIMARY KEY (id)" : "")
                    + foreignKey(random, "a", random.nextInt(Math.min(table + 1, 4)))
                    + (table == 0 ? "" : foreignKey(random, table == 2 ? "id" : "b", random.nextInt(table))) + ")");
        }
        sql("ALTER TABLE t4 REPLICA IDENTITY FULL");
        start();
        for (int round = 0; round < 6; round++) {
            tryEach(Stream.generate(() -> statement(random))
                    .filter(sql -> sql.matches("INSERT.*|.* SET [ab] .*"))
                    .limit(200));
            assertUndoes(() -> tryEach(Stream.generate(() -> statement(random)).limit(60)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CASCADE", "SET NULL"})
    @Tag("slow")
    void aTreeIsRenumberedAndDeletedAndRestored(String action) {
        sql(
                "CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree ON UPDATE " + action + " ON DELETE "
                        + action + ")",
                "INSERT INTO tree VALUES (3, 2), (1, NULL), (2, 1), (4, 4), (5, 6), (6, 5)");
        start();
        assertUndoes(() -> sql("UPDATE tree SET id = id + 1000"));
        assertUndoes(() -> sql("DELETE FROM tree WHERE id <> 3"));
        assertUndoes(() -> sql("INSERT INTO tree VALUES (7, 8), (8, 7), (10, 9), (9, 1)"));
    }

    @Test
    @Tag("slow")
    void identityColumnsTriggersAndDeferredKeysAreHandled() {
        sql(
                "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED, other int REFERENCES t DEFERRABLE)",
                "CREATE TABLE stamped (id int PRIMARY KEY, n int, at timestamptz)",
                "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at = clock_timestamp(); RETURN NEW; END'",
                "CREATE TRIGGER stamp BEFORE UPDATE ON stamped FOR EACH ROW EXECUTE FUNCTION stamp()",
                "INSERT INTO t (n, other) VALUES (1, 2), (2, 1)",
                "INSERT INTO stamped VALUES (1, 1, now())");
        start();
        assertUndoes(() -> sql("UPDATE t SET n = 5", "DELETE FROM t"));
        run(undo("tx=" + transaction("UPDATE stamped SET n = 2", "UPDATE stamped SET n = 3"))
                .ok()
                .body());
        assertThat(source.query("SELECT n FROM undone.stamped")).containsExactly(List.of("1"));
    }

    @Test
    @Tag("slow")
    void theImageOfATableThatIsNotKeptIsRefused() {
        sql("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");
        settings.remove("keep");
        start();
        assertRefused("tx=" + transaction("UPDATE t SET n = 2"), "undone.t.n is untrusted", "keep");
    }

    private static String foreignKey(Random random, String column, int parent) {
        return ", FOREIGN KEY (%s) REFERENCES t%d ON DELETE %s ON UPDATE %s"
                .formatted(column, parent, ACTIONS.get(random.nextInt(4)), ACTIONS.get(random.nextInt(4)));
    }

    private static String statement(Random random) {
        String table = "t" + random.nextInt(5);
        int number = random.nextInt(8);
        String where = " WHERE id " + (random.nextInt(4) == 0 ? "> " : "= ") + random.nextInt(8);
        return switch (random.nextInt(12)) {
            case 0 -> "DELETE FROM " + table + where;
            case 1 -> "UPDATE " + table + " SET id = " + number + where;
            case 2 -> "UPDATE " + table + " SET id = id " + (random.nextBoolean() ? "+" : "-") + " 1" + where;
            case 3 -> "UPDATE " + table + " SET note = " + number;
            case 4, 5 -> "UPDATE " + table + " SET a = " + number + where;
            case 6, 7 -> "UPDATE " + table + " SET b = " + number + where;
            case 8 ->
                "INSERT INTO %s (id, a) VALUES (%d, %d), (%3$d, NULL)".formatted(table, number, random.nextInt(8));
            default -> "INSERT INTO " + table + " (id) VALUES (" + number + ")";
        };
    }
}
