package dev.cistern.itests.harness;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Tables rebuilt from records. It is strict: a hole in the offsets, a record outside a transaction, a repeated insert
 * or a before image that was never the row fails at once.
 */
public final class Replica {
    public static final String MARKER_TABLE = "marker";

    /** By table, then by key. Rows without a key are their own key, and may repeat. */
    private final Map<String, Map<Map<String, Object>, List<Map<String, Object>>>> tables = new HashMap<>();

    private long nextOffset;
    private String transaction;

    public static void createMarkerTable(Database source, String namespace) {
        source.execute(
                "CREATE TABLE IF NOT EXISTS " + namespace + "." + MARKER_TABLE + " (id VARCHAR(36) PRIMARY KEY)");
    }

    /** Commits a row that is known to come after all that was committed before, and returns its id. */
    public static String mark(Database source, String namespace) {
        String id = UUID.randomUUID().toString();
        String table = namespace + "." + MARKER_TABLE;
        if (!source.tables(namespace).contains(MARKER_TABLE)) {
            createMarkerTable(source, namespace);
        }
        source.execute("INSERT INTO " + table + " VALUES ('" + id + "')");
        return id;
    }

    /** How a four-byte float is held: as its shortest digits read. */
    public static Double float32(float value) {
        return Double.valueOf(NumberOutput.toString(value, true));
    }

    public boolean hasSeen(String marker) {
        return rowsOf(MARKER_TABLE).containsKey(Map.of("id", marker));
    }

    public long nextOffset() {
        return nextOffset;
    }

    public void apply(JsonNode record) {
        String op = record.path("op").asText();
        require(record.path("offset").asLong(-1) == nextOffset++, "is not at offset " + (nextOffset - 1), record);
        if (op.equals("begin")) {
            require(transaction == null, "begins inside a transaction", record);
            transaction = record.path("tx").asText();
        }
        require(record.path("tx").asText().equals(transaction), "lies outside its transaction", record);
        String table = record.path("table").asText();
        switch (op) {
            case "begin" -> require(record.has("time"), "has no time", record);
            case "commit" -> transaction = null;
            case "insert" -> add(record, values(record.get("after")));
            case "update" -> {
                Map<String, Object> row = remove(record);
                row.putAll(values(record.get("after")));
                add(record, row);
            }
            case "delete" -> remove(record);
            case "truncate" -> rowsOf(table).clear();
            case "ddl" -> {
                if (record.has("renamedFrom")) {
                    tables.put(table, tables.remove(record.get("renamedFrom").asText()));
                } else if (record.has("dropped")) {
                    tables.remove(table);
                }
            }
            default -> require(false, "cannot be replayed", record);
        }
    }

    /** Checks that the replica holds just what SELECT returns for every table of a namespace. */
    public void assertEquals(Database source, String namespace) {
        require(transaction == null, "is not whole", transaction);
        Set<String> names = new TreeSet<>(source.tables(namespace));
        tables.forEach((table, rows) ->
                require(rows == null || rows.isEmpty() || names.contains(table), "is not in the source", table));
        for (String table : names) {
            Map<Map<String, Object>, Integer> surplus = new HashMap<>();
            rowsOf(table).values().forEach(rows -> rows.forEach(row -> surplus.merge(row, 1, Integer::sum)));
            source.select(namespace, table).forEach(row -> surplus.merge(row, -1, Integer::sum));
            surplus.values().removeIf(count -> count == 0);
            String some = surplus.entrySet().stream()
                    .map(row -> "\n" + shortened(new TreeMap<>(row.getKey()))
                            + (row.getValue() > 0 ? " only replayed" : " only selected"))
                    .sorted()
                    .limit(6)
                    .collect(Collectors.joining());
            require(surplus.isEmpty(), "differs from SELECT in " + surplus.size() + " rows:" + some, table);
        }
    }

    private void add(JsonNode record, Map<String, Object> row) {
        Map<String, Object> key = record.has("key") ? values(record.get("key")) : new HashMap<>(row);
        List<Map<String, Object>> same =
                rowsOf(record.get("table").asText()).computeIfAbsent(key, unused -> new ArrayList<>(1));
        require(same.isEmpty() || !record.has("key"), "makes a row that exists", record);
        same.add(row);
    }

    private Map<String, Object> remove(JsonNode record) {
        Map<String, Object> before = values(record.get("before"));
        Map<String, Object> key =
                record.has("key") ? values(record.get(record.has("oldKey") ? "oldKey" : "key")) : before;
        Map<Map<String, Object>, List<Map<String, Object>>> rows =
                rowsOf(record.get("table").asText());
        List<Map<String, Object>> same = rows.get(key);
        require(same != null, "changes a row that does not exist", record);
        Map<String, Object> row = same.remove(0);
        if (same.isEmpty()) {
            rows.remove(key);
        }
        record.path("untrusted").forEach(column -> before.remove(column.asText()));
        require(
                row.entrySet().containsAll(before.entrySet()),
                "has a before image that is not " + shortened(row),
                record);
        return row;
    }

    private Map<Map<String, Object>, List<Map<String, Object>>> rowsOf(String table) {
        return tables.computeIfAbsent(table, unused -> new HashMap<>());
    }

    /** An image's values, as {@link Database#select} gives them. */
    public static Map<String, Object> values(JsonNode image) {
        Map<String, Object> values = new HashMap<>();
        image.properties().forEach(member -> values.put(member.getKey(), value(member.getValue())));
        return values;
    }

    private static Object value(JsonNode node) {
        if (node.isNumber()) {
            return node.isIntegralNumber() ? node.bigIntegerValue() : (Object) node.doubleValue();
        }
        if (node.isArray()) {
            return node.valueStream().map(Replica::value).toList();
        }
        return node.isBoolean() ? (Object) node.booleanValue() : node.textValue();
    }

    private static void require(boolean holds, String otherwise, Object subject) {
        if (!holds) {
            throw new AssertionError(shortened(subject) + " " + otherwise);
        }
    }

    private static String shortened(Object value) {
        String text = String.valueOf(value);
        return text.length() > 1500 ? text.substring(0, 1500) + "..." : text;
    }
}
