package dev.cistern.itests.mysql;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Generates seeded tables of random column types, with values at and between the limits of each type. */
public final class RandomTables {
    private record Type(String sql, Supplier<String> value) {}

    private final Random random;

    public RandomTables(long seed) {
        random = new Random(seed);
    }

    public String[] script(String table) {
        List<Type> types =
                Stream.generate(this::type).limit(1 + random.nextInt(20)).toList();
        List<String> script = new ArrayList<>(List.of("SET sql_mode = ''"));
        script.add("CREATE TABLE " + table + " (id INT PRIMARY KEY, "
                + each(types, i -> "c" + i + " " + types.get(i).sql) + ")");
        for (int id = 0; id < 12; id++) {
            script.add("INSERT INTO " + table + " VALUES (" + id + ", " + each(types, i -> value(types.get(i))) + ")");
        }
        script.add("UPDATE " + table + " SET id = id + 100, " + each(types, i -> "c" + i + " = " + value(types.get(i)))
                + " WHERE id < 3");
        script.add("DELETE FROM " + table + " WHERE id IN (4, 5)");
        return script.toArray(String[]::new);
    }

    /** Returns a script of JSON updates that the server logs as partial updates. */
    String[] partialUpdates(String table) {
        List<String> script = new ArrayList<>(
                List.of(
                        "CREATE TABLE " + table + " (id INT PRIMARY KEY, a JSON, n INT, b JSON)",
                        "SET binlog_row_value_options = PARTIAL_JSON",
                        "SET @doc = JSON_OBJECT('pad', REPEAT('x', 900), 'a', REPEAT('y', 300), 'b \"c', JSON_ARRAY(REPEAT('z', 99), 2, JSON_OBJECT('a', 'é')))"));
        for (int id = 0; id < 100; id++) {
            script.add("INSERT INTO " + table + " VALUES (" + id + ", @doc, 0, " + pick("@doc", "NULL") + ")");
            for (int step = 0; step < 3; step++) {
                String column = pick("a", "b");
                script.add("UPDATE " + table + " SET n = n + 1, " + column + " = "
                        + edit(random.nextBoolean() ? column : edit(column)) + " WHERE id = " + id);
            }
        }
        return script.toArray(String[]::new);
    }

    /** Returns the SQL of a random column type. */
    String columnType() {
        return type().sql;
    }

    private String edit(String document) {
        String path = "'$"
                + pick(
                        ".a",
                        ".new",
                        ".a[0]",
                        ".\"b \\\\\"c\"" + pick("", "[0]", "[1]", "[7]", "[last]", "[last-1]", "[2].a", "[2].b"))
                + "'";
        return random.nextInt(3) == 0
                ? "JSON_REMOVE(" + document + ", " + path + ")"
                : pick("JSON_SET(", "JSON_REPLACE(") + document + ", " + path + ", "
                        + pick(integer(), "'é'", "NULL", "JSON_ARRAY(1)") + ")";
    }

    private Type type() {
        int fraction = random.nextInt(7);
        int precision = 1 + random.nextInt(65);
        int scale = random.nextInt(Math.min(30, precision) + 1);
        String charset = " CHARSET " + pick("utf8mb4", "latin1", "utf16", "binary", "gbk");
        return switch (random.nextInt(14)) {
            case 0, 1 ->
                new Type(
                        pick("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT") + pick("", " UNSIGNED"),
                        this::integer);
            case 2, 3 ->
                new Type(
                        "DECIMAL(" + precision + "," + scale + ")",
                        () -> pick("", "-") + digits(random.nextInt(precision - scale + 1)) + "." + digits(scale + 1));
            case 4 -> new Type(pick("FLOAT", "DOUBLE"), this::floating);
            case 5 ->
                new Type(
                        "BIT(" + (1 + random.nextInt(64)) + ")", () -> integer().replace("-", ""));
            case 6 -> new Type(pick("DATE", "DATETIME(" + fraction + ")"), () -> "'" + digits(4) + dayAndTime());
            case 7 ->
                new Type("TIMESTAMP(" + fraction + ") NULL", () -> "'" + (1970 + random.nextInt(69)) + dayAndTime());
            case 8 ->
                new Type("TIME(" + fraction + ")", () -> "'" + pick("", "-") + pick("0", "23", "837") + minutes());
            case 9 -> new Type("YEAR", () -> String.valueOf(1900 + random.nextInt(256)));
            case 10 ->
                new Type(
                        pick("CHAR(", "VARCHAR(") + pick("0", "1", "63", "64", "85", "128", "255") + ")" + charset,
                        this::text);
            case 11 -> new Type(pick("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT") + charset, this::text);
            case 12 ->
                new Type(
                        pick("ENUM", "SET") + "('a', 'b c', 'é')" + charset.replace("binary", "utf8mb3"),
                        () -> String.valueOf(random.nextInt(4)));
            default -> new Type("JSON", () -> "JSON_ARRAY(" + document(3) + ")");
        };
    }

    private String value(Type type) {
        return random.nextInt(8) == 0 ? "NULL" : type.value.get();
    }

    private String document(int depth) {
        return switch (random.nextInt(depth == 0 ? 5 : 7)) {
            case 0 -> integer();
            case 1 -> floating();
            case 2 -> text();
            case 3 -> pick("TRUE", "FALSE", "NULL", "1.50", "-0.001");
            case 4 -> "REPEAT('j', " + pick("127", "128", "70000") + ")";
            case 5 ->
                "JSON_ARRAY("
                        + Stream.generate(() -> document(depth - 1))
                                .limit(random.nextInt(5))
                                .collect(Collectors.joining(","))
                        + ")";
            default ->
                "JSON_OBJECT("
                        + Stream.generate(() -> text() + "," + document(depth - 1))
                                .limit(random.nextInt(5))
                                .collect(Collectors.joining(","))
                        + ")";
        };
    }

    private String integer() {
        BigInteger edge = BigInteger.ONE.shiftLeft(random.nextInt(65)).subtract(BigInteger.valueOf(random.nextInt(2)));
        return pick("", "-") + (random.nextBoolean() ? edge : new BigInteger(1 + random.nextInt(64), random));
    }

    private String floating() {
        return pick("", "-") + digits(1 + random.nextInt(17)) + "e"
                + (random.nextInt(4) == 0 ? random.nextInt(580) - 300 : random.nextInt(40) - 30);
    }

    private String text() {
        return Stream.generate(() -> pick(
                        "a",
                        "Z",
                        " ",
                        "é",
                        "水",
                        "🌊",
                        "\"",
                        "''",
                        "\\\\",
                        "\\n",
                        "\\0",
                        "\u007F",
                        "\u2028",
                        "plain run of text"))
                .limit(random.nextInt(random.nextBoolean() ? 4 : 90))
                .collect(Collectors.joining("", "'", "'"));
    }

    private String dayAndTime() {
        return "-" + random.nextInt(13) + "-" + random.nextInt(29) + " " + random.nextInt(24) + minutes();
    }

    private String minutes() {
        return ":" + random.nextInt(60) + ":" + random.nextInt(60) + "." + pick("0", "000001", "5", digits(6)) + "'";
    }

    private String digits(int count) {
        return Stream.generate(() -> pick("0", "0", "9", String.valueOf(random.nextInt(10))))
                .limit(count)
                .collect(Collectors.joining());
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String each(List<Type> types, IntFunction<String> text) {
        return IntStream.range(0, types.size()).mapToObj(text).collect(Collectors.joining(", "));
    }
}
