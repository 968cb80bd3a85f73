package dev.cistern.itests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.postgresql.Driver;

/**
 * A client of the PostgreSQL database {@code app} on a loopback port. The role {@link #USER} has REPLICATION and is not
 * a superuser.
 */
public record Postgres(int port, String user) implements Database {
    public static final String USER = "cdc";
    public static final String PASSWORD = "s3cr\\et-größe";

    private static final String COLUMNS = """
            WITH RECURSIVE t(name, place, type, is_array) AS (
                SELECT attname, attnum, atttypid, false FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped
              UNION ALL
                SELECT name, place, CASE WHEN typbasetype <> 0 THEN typbasetype ELSE typelem END, is_array OR typbasetype = 0
                FROM t JOIN pg_type ON oid = type WHERE typbasetype <> 0 OR typname LIKE '\\_%%')
            SELECT quote_ident(name), name, typname, is_array FROM t JOIN pg_type ON oid = type
            WHERE typbasetype = 0 AND typname NOT LIKE '\\_%%' ORDER BY place""";

    public Postgres asSuperuser() {
        return new Postgres(port, "postgres");
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(
                Map.of("user", user, "password", PASSWORD, "preferQueryMode", "simple", "sslmode", "disable"));
        Connection connection = new Driver().connect("jdbc:postgresql://127.0.0.1:" + port + "/app", properties);
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "SET TimeZone = UTC; SET IntervalStyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3");
        }
        return connection;
    }

    @Override
    public Map<String, String> storeSettings(String schema) {
        String url = "postgresql://127.0.0.1:" + port + "/app";
        return new LinkedHashMap<>(Map.of("url", url, "user", user, "password", PASSWORD, "include", schema + ".*"));
    }

    @Override
    public void recreate(String schema) {
        asSuperuser()
                .execute(
                        "DROP SCHEMA IF EXISTS " + schema + " CASCADE",
                        "CREATE SCHEMA " + schema + " AUTHORIZATION " + USER);
    }

    @Override
    public List<String> tables(String schema) {
        return query("SELECT relname FROM pg_class WHERE relnamespace = '" + schema
                        + "'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition")
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    public String value(String sql) {
        return query(sql).get(0).get(0);
    }

    @Override
    public List<Map<String, Object>> select(String schema, String table) {
        String name = schema + ".\"" + table.replace("\"", "\"\"") + "\"";
        List<List<String>> columns = query(COLUMNS.formatted(name.replace("'", "''")));
        // The server splits arrays into elements, so the expected values do not depend on a parser like the reader's.
        String expressions = columns.stream()
                .map(column -> (column.get(3).equals("t")
                                ? "CASE WHEN ?::text LIKE '[%' THEN to_json(?::text) ELSE to_json(?::text[]) END"
                                : "?")
                        .replace("?", column.get(0)))
                .collect(Collectors.joining(", "));
        List<Map<String, Object>> rows = new ArrayList<>();
        for (List<String> texts : query("SELECT " + expressions + " FROM " + name)) {
            Map<String, Object> row = new HashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                String type = columns.get(i).get(2);
                JsonNode array =
                        texts.get(i) != null && columns.get(i).get(3).equals("t") ? Api.parse(texts.get(i)) : null;
                row.put(
                        columns.get(i).get(1),
                        array == null
                                ? scalar(type, texts.get(i))
                                : array.isArray() ? elements(type, array) : array.asText());
            }
            rows.add(row);
        }
        return rows;
    }

    private static Object elements(String type, JsonNode node) {
        return node.isArray()
                ? node.valueStream().map(element -> elements(type, element)).toList()
                : scalar(type, node.textValue());
    }

    private static Object scalar(String type, String text) {
        return switch (text == null ? "null" : type) {
            case "bool" -> text.startsWith("t");
            case "int2", "int4", "int8", "oid" -> new BigInteger(text);
            case "float4", "float8" ->
                text.matches("NaN|-?Infinity")
                        ? text
                        : (Object)
                                (type.equals("float8")
                                        ? Double.valueOf(text)
                                        : Replica.float32(Float.parseFloat(text)));
            case "bytea" -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.substring(2)));
            case "timestamp", "timestamptz" -> text.replaceFirst(" ", "T").replace("+00", "Z");
            default -> text;
        };
    }
}
