package dev.cistern.itests.copies;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Runs seeded migrations and writes on a source. It has no model: it looks the columns up, and passes over a statement
 * that the server refuses. Every column's type accepts the literal of a small number.
 */
final class RandomMigrations {
    private static final List<String> TABLES = List.of("t0", "t1", "t2", "t3");
    private static final List<String> TYPES =
            List.of("int", "bigint", "varchar(20)", "varchar(40)", "decimal(9,1)", "decimal(12,3)", "text");
    private static final int IDS = 40;

    private final TestServer server;
    private final String namespace;
    private final Random random;
    private final boolean postgres;
    private final List<String> history = new ArrayList<>();

    RandomMigrations(TestServer server, String namespace, long seed) {
        this.server = server;
        this.namespace = namespace;
        random = new Random(seed);
        postgres = server == TestServer.POSTGRES;
        server.sql(
                namespace,
                postgres
                        ? "CREATE TABLE parts (id int PRIMARY KEY, a int) PARTITION BY RANGE (id)"
                        : "CREATE TABLE parts (id int PRIMARY KEY, a int) PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (10))");
        TABLES.subList(1, TABLES.size()).forEach(table -> run(create(table)));
    }

    /** Runs one migration that the server accepts, and then a few writes or none. */
    void migrate() {
        boolean accepted = false;
        while (!accepted) {
            accepted = run(migration(pick(TABLES)));
        }
        for (int writes = random.nextInt(6) - 1; writes > 0; writes--) {
            run(List.of(write(random.nextInt(4) == 0 ? "parts" : pick(TABLES))));
        }
    }

    /** Returns and forgets the statements that have run. */
    String takeHistory() {
        String text = String.join("\n", history);
        history.clear();
        return text;
    }

    private List<String> migration(String name) {
        String table = random.nextInt(8) == 0 ? "parts" : name;
        String alter = "ALTER TABLE " + table + " ";
        String column = columnOf(table);
        String other = "c" + random.nextInt(6);
        String type = pick(TYPES);
        return switch (random.nextInt(20)) {
            case 0, 1, 2 -> create(name);
            case 3 -> List.of("DROP TABLE " + name);
            case 4 -> List.of("ALTER TABLE " + name + " RENAME TO " + pick(TABLES));
            case 5 -> swap(name, pick(TABLES));
            case 6 -> List.of(alter + "ADD " + other + " " + type);
            case 7 ->
                List.of(
                        alter + "ADD " + other + " " + type + " DEFAULT '7'",
                        alter + "ALTER " + other + " SET DEFAULT '8'");
            case 8 -> List.of(alter + "ADD " + other + " int DEFAULT " + (postgres ? "random() * 99" : "(id * 2)"));
            case 9 -> List.of(alter + "DROP " + column);
            case 10 -> List.of(alter + "DROP " + column, alter + "ADD " + column + " " + type);
            case 11 -> List.of(alter + "RENAME COLUMN " + column + " TO " + other);
            case 12 -> swapColumns(alter, column, columnOf(table));
            case 13 ->
                List.of(alter
                        + (postgres
                                ? "ALTER " + column + " TYPE " + type + " USING " + column + "::numeric"
                                : "MODIFY " + column + " " + type));
            case 14 ->
                List.of(alter
                        + (postgres
                                ? "ALTER " + column + " TYPE int USING id * 3"
                                : "ADD " + other + " int AS (id + 1) STORED"));
            case 15 ->
                List.of("ALTER TABLE " + name + (postgres ? " ALTER id TYPE " : " MODIFY id ")
                        + pick(List.of("int", "bigint", "decimal(9,1)", "decimal(12,3)")));
            case 16 ->
                List.of(
                        random.nextBoolean()
                                ? "TRUNCATE " + table
                                : postgres ? "VACUUM FULL " + table : alter + "FORCE");
            default -> partition(random.nextInt(IDS / 10));
        };
    }

    private List<String> create(String table) {
        return List.of(
                "CREATE TABLE " + table + " (id int PRIMARY KEY, a int, b varchar(20))",
                "INSERT INTO " + table + " VALUES (1, 1, '1'), (2, " + random.nextInt(99) + ", NULL), (13, NULL, '3')");
    }

    private List<String> swap(String one, String other) {
        return List.of(
                postgres
                        ? "ALTER TABLE %1$s RENAME TO x; ALTER TABLE %2$s RENAME TO %1$s; ALTER TABLE x RENAME TO %2$s"
                                .formatted(one, other)
                        : "RENAME TABLE %1$s TO x, %2$s TO %1$s, x TO %2$s".formatted(one, other));
    }

    private List<String> swapColumns(String alter, String one, String other) {
        String statement = postgres
                ? "%1$s RENAME %2$s TO x; %1$s RENAME %3$s TO %2$s; %1$s RENAME x TO %3$s"
                : "%1$s RENAME COLUMN %2$s TO %3$s, RENAME COLUMN %3$s TO %2$s";
        return List.of(statement.formatted(alter, one, other));
    }

    private List<String> partition(int number) {
        String name = "p" + number;
        String bounds = " FOR VALUES FROM (" + number * 10 + ") TO (" + (number + 1) * 10 + ")";
        String declared = "PARTITION " + name + " VALUES LESS THAN (" + (number + 1) * 10 + ")";
        String fill = " (id) VALUES (" + number * 10 + ")";
        return switch (random.nextInt(5)) {
            case 0 -> List.of(postgres ? "DROP TABLE " + name : "ALTER TABLE parts DROP PARTITION " + name);
            case 1 -> List.of(postgres ? "TRUNCATE " + name : "ALTER TABLE parts TRUNCATE PARTITION " + name);
            case 2 ->
                List.of(
                        postgres
                                ? "CREATE TABLE %1$s (LIKE parts INCLUDING ALL); INSERT INTO %1$s%2$s; ALTER TABLE parts ATTACH PARTITION %1$s%3$s"
                                        .formatted(name, fill, bounds)
                                : "ALTER TABLE parts REORGANIZE PARTITION p" + random.nextInt(IDS / 10) + " INTO ("
                                        + declared + ", PARTITION p" + (number + 1) + " VALUES LESS THAN ("
                                        + (number + 2) * 10 + "))");
            default ->
                List.of(
                        postgres
                                ? "CREATE TABLE " + name + " PARTITION OF parts" + bounds
                                : "ALTER TABLE parts ADD PARTITION (" + declared + ")",
                        "INSERT INTO parts" + fill);
        };
    }

    private String write(String table) {
        int id = random.nextInt(IDS);
        String value = "'" + random.nextInt(99) + "'";
        return switch (random.nextInt(5)) {
            case 0 -> "DELETE FROM " + table + " WHERE id BETWEEN " + id + " AND " + (id + 2);
            case 1, 2 -> "UPDATE " + table + " SET " + columnOf(table) + " = " + value + " WHERE id > " + id / 2;
            default -> "INSERT INTO " + table + " (id, " + columnOf(table) + ") VALUES (" + id + ", " + value + ")";
        };
    }

    private String columnOf(String table) {
        List<List<String>> columns = server.database()
                .query("SELECT column_name FROM information_schema.columns WHERE table_schema = '" + namespace
                        + "' AND table_name = '" + table + "' AND column_name <> 'id' ORDER BY 1");
        return columns.isEmpty() ? "absent" : pick(columns).get(0);
    }

    /** Runs statements until the server refuses one. Returns whether it accepted the first. */
    private boolean run(List<String> statements) {
        int before = history.size();
        try {
            for (String statement : statements) {
                server.sql(namespace, statement);
                history.add(statement);
            }
        } catch (IllegalStateException refused) {
            if (!(refused.getCause() instanceof SQLException cause)
                    || String.valueOf(cause.getSQLState()).startsWith("08")) {
                throw refused;
            }
        }
        return history.size() > before;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
