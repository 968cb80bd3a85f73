package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Runs DDL, and after each statement inserts and deletes a probe row in every table that changed. It remembers what
 * SELECT returned for each probe, to compare with the captured inserts later.
 */
final class ProbedDdl implements AutoCloseable {
    private record Probe(String ddl, String table, Map<String, Object> row, Set<String> key) {}

    private final MySql mysql;
    private final String database;
    private final Connection connection;
    private final List<Probe> probes = new ArrayList<>();

    /** The columns of each table, as rows of the information_schema query in {@link #run}. */
    private Map<String, List<List<String>>> tables = Map.of();

    ProbedDdl(MySql mysql, String database) throws SQLException {
        this.mysql = mysql;
        this.database = database;
        connection = mysql.connect();
        connection.setCatalog(database);
    }

    void run(String ddl) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(ddl);
        } catch (SQLException e) {
            throw new SQLException(ddl, e);
        }
        Map<String, List<List<String>>> before = tables;
        List<String> baseTables =
                mysql.query("SHOW FULL TABLES FROM " + database + " WHERE Table_type = 'BASE TABLE'").stream()
                        .map(row -> row.get(0))
                        .toList();
        tables = mysql.query("""
                SELECT COLUMN_NAME, COLUMN_TYPE, EXTRA, CHARACTER_SET_NAME, ORDINAL_POSITION, COLUMN_KEY, TABLE_NAME
                FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = '%s' ORDER BY ORDINAL_POSITION""".formatted(database)).stream()
                .filter(column -> baseTables.contains(column.get(6)))
                .collect(Collectors.groupingBy(column -> column.get(6), TreeMap::new, Collectors.toList()));
        tables.forEach((table, columns) -> {
            if (!columns.equals(before.get(table)) || ddl.contains(table)) {
                probe(ddl, table, columns);
            }
        });
    }

    /** Runs the statement, and ignores the error if the server rejects it. */
    void tryToRun(String ddl) throws SQLException {
        try {
            run(ddl);
        } catch (SQLException refused) {
            if (!connection.isValid(1)) {
                throw refused;
            }
        }
    }

    /** The names of each table's columns. */
    Map<String, List<String>> columns() {
        Map<String, List<String>> names = new TreeMap<>();
        tables.forEach((table, columns) ->
                names.put(table, columns.stream().map(column -> column.get(0)).toList()));
        return names;
    }

    void assertArrived(List<JsonNode> inserts) {
        assertThat(inserts).hasSizeGreaterThan(30).hasSameSizeAs(probes);
        for (int i = 0; i < probes.size(); i++) {
            Probe probe = probes.get(i);
            JsonNode insert = inserts.get(i);
            assertThat(insert.get("table").asText()).as(probe.ddl).isEqualTo(probe.table);
            assertThat(Replica.values(insert.get("after"))).as(probe.ddl).isEqualTo(probe.row);
            assertThat(Replica.values(insert.path("key")).keySet())
                    .as("the key after " + probe.ddl)
                    .isEqualTo(probe.key);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void probe(String ddl, String table, List<List<String>> columns) {
        String name = quote(database) + "." + quote(table);
        List<List<String>> writable = columns.stream()
                .filter(column -> !column.get(2).matches(".*(VIRTUAL|STORED).*"))
                .toList();
        mysql.execute(
                "SET sql_mode = '', foreign_key_checks = 0",
                "INSERT INTO " + name
                        + writable.stream()
                                .map(column -> quote(column.get(0)))
                                .collect(Collectors.joining(", ", " (", ")"))
                        + writable.stream().map(ProbedDdl::value).collect(Collectors.joining(", ", " VALUES (", ")")));
        Set<String> key = mysql.query("SHOW INDEX FROM " + name + " WHERE Key_name = 'PRIMARY'").stream()
                .map(part -> part.get(4))
                .collect(Collectors.toSet());
        probes.add(new Probe(ddl, table, mysql.select(database, table).get(0), key));
        mysql.execute("DELETE FROM " + name);
    }

    /**
     * Returns a value that would decode differently with a wrong column order, signedness, enum label or character set.
     */
    private static String value(List<String> column) {
        String type = column.get(1).split("[ (]")[0];
        String ordinal = column.get(4);
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "bigint" ->
                column.get(1).contains("unsigned") ? "18446744073709551615" : "-" + ordinal;
            case "int" -> column.get(1).contains("unsigned") ? "4000000000 + " + ordinal : ordinal;
            case "enum", "set", "bit" -> "1";
            case "date", "datetime", "timestamp" -> "'2020-01-01 10:00:00.123456' + INTERVAL " + ordinal + " DAY";
            case "decimal", "float", "double", "year", "time" -> ordinal + ".25";
            case "json" -> "'{\"x\": [" + ordinal + "]}'";
            case "longtext" -> "'\"é" + ordinal + "\"'";
            case "geometry", "point" -> "POINT(1, 2)";
            default -> type.matches(".*(char|text|binary|blob)") ? "'éяλ" + ordinal + "'" : "NULL";
        };
    }

    private static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
