package dev.cistern.itests.harness;

import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.mariadb.jdbc.Driver;

/** A client of the MySQL server on a loopback port. */
public record MySql(int port) implements Database {
    public static final String USER = "cdc";
    public static final String PASSWORD = "s3cr\\et-größe";

    /** MariaDB prints a negative zero as 0, so queries replace a negative zero with this sentinel. */
    private static final double NEGATIVE_ZERO = -1.25e308;

    private static final String FLOATING = "IF(? = 0 AND ATAN2(?, -1) < 0, " + NEGATIVE_ZERO + ", ? * 1e0)";

    @Override
    public Connection connect() throws SQLException {
        String options =
                "user=root&allowPublicKeyRetrieval=true&cacheCodecs=true&connectionTimeZone=UTC&forceConnectionTimeZoneToSession=true";
        return new Driver().connect("jdbc:mariadb://127.0.0.1:" + port + "/?" + options, new Properties());
    }

    public String url() {
        return "mysql://127.0.0.1:" + port;
    }

    @Override
    public Map<String, String> storeSettings(String database) {
        return new LinkedHashMap<>(
                Map.of("url", url(), "user", USER, "password", PASSWORD, "include", database + ".*"));
    }

    @Override
    public void recreate(String database) {
        execute("DROP DATABASE IF EXISTS " + quote(database), "CREATE DATABASE " + quote(database));
    }

    @Override
    public List<String> tables(String database) {
        return query("SHOW TABLES FROM " + quote(database)).stream()
                .map(row -> row.get(0))
                .toList();
    }

    /** Whether the server's commands say SOURCE and REPLICA, where older versions say MASTER and SLAVE. */
    public boolean hasNewCommands() {
        return value("SELECT @@version").matches("(8\\.4|9)\\..*");
    }

    public String value(String sql) {
        return query(sql).get(0).get(0);
    }

    /** The end of the binlog, as {@code file:offset}. */
    public String logEnd() {
        List<String> status = query(hasNewCommands() ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .get(0);
        return status.get(0) + ":" + status.get(1);
    }

    @Override
    public List<Map<String, Object>> select(String database, String table) {
        String name = quote(database) + "." + quote(table);
        List<List<String>> columns = query("SHOW COLUMNS FROM " + name);
        List<ColumnReader> readers = columns.stream()
                .map(column -> readerOf(column.get(1).split("[ (]")[0]))
                .toList();
        String expressions = IntStream.range(0, columns.size())
                .mapToObj(i -> readers.get(i)
                        .expression
                        .replace("?", quote(columns.get(i).get(0))))
                .collect(Collectors.joining(", "));
        List<Map<String, Object>> rows = new ArrayList<>();
        for (List<String> texts : query("SELECT " + expressions + " FROM " + name)) {
            Map<String, Object> row = new HashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                row.put(
                        columns.get(i).get(0),
                        texts.get(i) == null ? null : readers.get(i).value.apply(texts.get(i)));
            }
            rows.add(row);
        }
        return rows;
    }

    /**
     * How to read one column type: the SELECT expression, in which {@code ?} stands for the column, and the conversion
     * from its text to the value that a record must hold.
     */
    private record ColumnReader(String expression, Function<String, Object> value) {}

    private static ColumnReader readerOf(String type) {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "bit", "year" ->
                new ColumnReader("? + 0", BigInteger::new);
            case "float" -> new ColumnReader(FLOATING, text -> Replica.float32((float) floating(text)));
            case "double" -> new ColumnReader(FLOATING, MySql::floating);
            // MySQL 5.7 leaves the line breaks of base64 unescaped, which is not JSON.
            case "json" -> new ColumnReader("CONVERT(? USING utf8mb4)", text -> text.replace("\n", "\\n"));
            case "datetime" -> new ColumnReader("CAST(? AS CHAR)", text -> text.replace(' ', 'T'));
            case "timestamp" -> new ColumnReader("CAST(? AS CHAR)", text -> text.replace(' ', 'T') + "Z");
            default ->
                type.matches(".*(binary|blob|geom.*|point|linestring|polygon|vector)")
                        ? new ColumnReader(
                                "HEX(?)",
                                hex -> Base64.getEncoder()
                                        .encodeToString(HexFormat.of().parseHex(hex)))
                        : new ColumnReader("CONVERT(? USING utf8mb4)", text -> text);
        };
    }

    private static double floating(String text) {
        return Double.parseDouble(text) == NEGATIVE_ZERO ? -0.0 : Double.parseDouble(text);
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
