package dev.cistern.itests.mysql;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Generates seeded DDL on a few tables. Names come from a small pool, so they are swapped and reused, and the server
 * rejects some of the statements.
 */
final class RandomDdl {
    private final Random random;
    private final RandomTables types;

    RandomDdl(long seed) {
        random = new Random(seed);
        types = new RandomTables(seed);
    }

    /** Returns the next statement, given the existing tables and their column names. */
    String next(Map<String, List<String>> tables) {
        String other = "t" + random.nextInt(5);
        if (!tables.containsKey(other) && tables.size() < 3) {
            return "CREATE TABLE " + other + " (" + several(5, () -> newName() + " " + type()) + ") "
                    + pick("", charset());
        }
        String table = pick(tables.keySet().toArray(String[]::new));
        return switch (random.nextInt(20)) {
            case 0 -> "DROP TABLE IF EXISTS " + other;
            case 1 -> "CREATE TABLE IF NOT EXISTS " + other + " LIKE " + table;
            case 2 -> "RENAME TABLE " + table + " TO swap, " + other + " TO " + table + ", swap TO " + other;
            case 3 -> "ALTER DATABASE " + charset();
            default -> "ALTER TABLE " + table + " " + several(3, () -> edit(tables.get(table)));
        };
    }

    private String edit(List<String> columns) {
        Supplier<String> old = () -> {
            String name = pick(columns.toArray(String[]::new));
            return pick(name, "`" + name + "`", name.toUpperCase(Locale.ROOT));
        };
        String position = pick("", "", " FIRST", " AFTER " + old.get(), " AFTER " + newName());
        return switch (random.nextInt(14)) {
            case 0, 1, 2 -> pick("ADD ", "ADD COLUMN ") + newName() + " " + type() + position;
            case 3, 4 -> "DROP " + old.get();
            case 5, 6 -> "MODIFY " + old.get() + " " + type() + position;
            case 7, 8 -> "CHANGE " + old.get() + " " + newName() + " " + type() + position;
            case 9 -> "RENAME COLUMN " + old.get() + " TO " + newName();
            case 10 -> pick("ADD PRIMARY KEY (" + several(2, old) + ")", "DROP PRIMARY KEY");
            case 11 -> pick("CONVERT TO ", "DEFAULT ") + charset();
            case 12 -> "RENAME TO t" + random.nextInt(5);
            default -> "ADD INDEX (" + old.get() + ")";
        };
    }

    /**
     * Returns a column type. Enum labels stay ASCII, because CONVERT TO garbles other labels, which stops the store.
     */
    private String type() {
        return pick("INT", "VARCHAR(9)", pick("TEXT", "ENUM('b', 'a')"), types.columnType(), types.columnType())
                .replace("é", "e");
    }

    private String charset() {
        return "CHARACTER SET " + pick("latin1", "utf8mb4", "cp1251", "greek", "utf8");
    }

    private String newName() {
        return "c" + random.nextInt(12);
    }

    private String several(int maxCount, Supplier<String> part) {
        return Stream.generate(part).limit(1 + random.nextInt(maxCount)).collect(Collectors.joining(", "));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
