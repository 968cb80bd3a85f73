package dev.cistern.itests.rows;

import dev.cistern.itests.harness.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Generates tables that refer to each other, and statements that change their rows. A seed fixes both. */
public final class RandomForeignKeys {
    private static final int TABLES = 6;
    private static final List<String> TEXTS =
            List.of("a", "A", "á", "a ", "b", "B", "ß", "ss", "s", "c", "ä", "ae", "å", "aa");
    private static final List<String> COLLATIONS = List.of(
            "utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_bin", "utf8mb4_danish_ci", "latin1_german2_ci");
    private static final List<String> ACTIONS = List.of("CASCADE", "CASCADE", "CASCADE", "SET NULL");

    private final Random random;
    private final String textType;
    private final boolean selfReferences;
    private final boolean mixesDeleteActions;

    /**
     * MySQL 8 adds a collation in which trailing spaces count. A strict replay needs two exceptions. MySQL 9.6 logs the
     * delete of a row that refers to itself twice. On MySQL 5.7, a table with both delete actions is repaired by a read.
     */
    public RandomForeignKeys(long seed, MySqlServer server) {
        boolean hasNoPadCollation = server.is("8") || server.is("9");
        selfReferences = !server.is("9");
        mixesDeleteActions = !server.is("5");
        random = new Random(seed);
        textType =
                "VARCHAR(4) COLLATE " + (hasNoPadCollation && seed % 2 == 0 ? "utf8mb4_0900_ai_ci" : pick(COLLATIONS));
    }

    /**
     * Each table can be referred to by its number, its text or both, and refers to up to three earlier tables or itself.
     * The last table has no primary key.
     */
    public List<String> schema() {
        List<String> statements = new ArrayList<>();
        for (int table = 0; table < TABLES; table++) {
            StringBuilder sql = new StringBuilder(
                    "CREATE TABLE t%d (id INT NOT NULL, code %2$s, n INT, t %2$s, pn INT, pt %2$s, note INT"
                            .formatted(table, textType));
            sql.append(table == TABLES - 1 ? "" : ", PRIMARY KEY (id), UNIQUE (code), UNIQUE (id, code)");
            if (table > 0) {
                sql.append(foreignKey(
                                table,
                                "n",
                                random.nextInt(selfReferences ? Math.min(table + 1, TABLES - 1) : table),
                                "id"))
                        .append(foreignKey(table, "t", random.nextInt(table), "code"));
                sql.append(foreignKey(table, "pn, pt", random.nextInt(table), "id, code"));
            }
            statements.add(sql.append(")").toString());
        }
        return statements;
    }

    /** A statement, which the server may refuse. */
    public String statement() {
        String table = "t" + random.nextInt(TABLES);
        String where = " WHERE id = " + number();
        return switch (random.nextInt(20)) {
            case 0 -> "DELETE FROM " + table + where;
            case 1 -> "UPDATE " + table + " SET id = " + number() + where;
            case 2, 3 -> "UPDATE " + table + " SET code = " + text() + where;
            case 4 -> "UPDATE " + table + " SET note = " + number();
            case 5 -> "REPLACE INTO " + table + " (id, code) VALUES (" + number() + ", " + text() + ")";
            case 6 -> "SET foreign_key_checks = " + (random.nextInt(4) == 0 ? 0 : 1);
            case 7, 8, 9 -> "UPDATE " + table + " SET n = " + number() + where;
            case 10, 11, 12 -> "UPDATE " + table + " SET t = " + text() + where;
            case 13, 14 -> "UPDATE " + table + " SET pn = " + number() + ", pt = " + text() + where;
            default -> "INSERT INTO " + table + " (id, code) VALUES (" + number() + ", " + text() + ")";
        };
    }

    private String foreignKey(int child, String columns, int parent, String referenced) {
        return ", FOREIGN KEY (%s) REFERENCES t%d (%s) ON DELETE %s ON UPDATE %s"
                .formatted(
                        columns,
                        parent,
                        referenced,
                        mixesDeleteActions ? pick(ACTIONS) : ACTIONS.get(child % ACTIONS.size()),
                        pick(ACTIONS));
    }

    private int number() {
        return random.nextInt(6);
    }

    private String text() {
        return "'" + pick(TEXTS) + "'";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
