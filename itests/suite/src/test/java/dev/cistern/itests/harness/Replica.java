package dev.cistern.itests.harness;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Tables rebuilt from records. It is strict: a hole in the offsets, a record outside a transaction, a repeated insert
 * a before image that was never the row, or a snapshot that does not show the rows as they are at its place, fails at once.
 */
public final class Replica {
    public static final String MARKER_TABLE = "marker";

    /** By table, then by key. Rows without a key are their own key, and may repeat. */
    private final Map<String, Map<Map<String, Object>, List<Map<String, Object>>>> tables = new HashMap<>();

    /** Null if all tables are: those of which it knows every row. */
    private Set<String> whole;

    /** By table, while it is not whole. */
    private final Map<String, Set<Map<String, Object>>> deletedKeys = new HashMap<>();

    private int copies;
    private String copying;

    /** The rows that the table being copied had at its start, and that no record has named since. */
    private Map<Map<String, Object>, List<Map<String, Object>>> unmet = new HashMap<>();

    private long nextOffset;
    private String transaction;

    /** For tables that are older than the log. It expects a snapshot of each, and takes a gap for a new start. */
    public static Replica ofOlderTables() {
        Replica replica = new Replica();
        replica.whole = new HashSet<>();
        return replica;
    }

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

    /** How many tables' copies have ended well. */
    public int copies() {
        return copies;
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
            case "update", "delete" -> change(record);
            case "snapshot-begin" -> {
                require(copying == null, "begins within the copy of " + copying, record);
                copying = table;
                unmet = new HashMap<>();
                rowsOf(table).forEach((key, rows) -> unmet.put(key, new ArrayList<>(rows)));
            }
            case "read" -> read(record);
            case "snapshot-end" -> endCopy(record);
            case "gap" -> {
                require(whole != null, "cannot be replayed", record);
                (record.has("table") ? Set.of(table) : Set.copyOf(tables.keySet())).forEach(this::forget);
            }
            case "truncate" -> {
                rowsOf(table).clear();
                unmet.keySet().removeIf(key -> table.equals(copying));
            }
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

    private void change(JsonNode record) {
        String table = record.get("table").asText();
        boolean update = record.has("after");
        Map<String, Object> former =
                record.has("key") ? values(record.get(record.has("oldKey") ? "oldKey" : "key")) : null;
        if (former == null && !isWhole(table)) {
            return;
        }
        boolean known = isWhole(table) || rowsOf(table).containsKey(former);
        Map<String, Object> row = known ? remove(record) : new HashMap<>();
        if (table.equals(copying) && (!update || record.has("oldKey"))) {
            unmet.remove(former);
        }
        if (!isWhole(table)) {
            deletedIn(table).add(former);
            deletedIn(table).remove(update ? values(record.get("key")) : null);
        }
        if (update && (known || !record.has("unchanged"))) {
            row.putAll(values(record.get("after")));
            add(record, row);
        }
    }

    private void read(JsonNode record) {
        String table = record.get("table").asText();
        require(table.equals(copying), "lies outside its table's copy", record);
        require(!record.has("unchanged"), "is not a whole row", record);
        Map<String, Object> row = values(record.get("after"));
        Map<String, Object> key = record.has("key") ? values(record.get("key")) : row;
        List<Map<String, Object>> known = (record.has("key") ? rowsOf(table) : unmet).get(key);
        if (known == null) {
            require(!isWhole(table) && !deletedIn(table).contains(key), "shows a row that does not exist", record);
            add(record, row);
        } else {
            require(known.get(0).equals(row), "is not " + shortened(known.get(0)), record);
            unmet.computeIfPresent(key, (same, rows) -> rows.size() == 1 ? null : rows.subList(1, rows.size()));
        }
    }

    private void endCopy(JsonNode record) {
        String table = record.get("table").asText();
        require(table.equals(copying), "ends no copy", record);
        copying = null;
        if (record.get("outcome").asText().equals("done")) {
            require(unmet.isEmpty(), "comes without a read of " + shortened(unmet.keySet()), record);
            copies++;
            deletedIn(table).clear();
            Optional.ofNullable(whole).ifPresent(names -> names.add(table));
        } else if (!isWhole(table)) {
            forget(table);
        }
    }

    private void forget(String table) {
        rowsOf(table).clear();
        deletedIn(table).clear();
        whole.remove(table);
    }

    private boolean isWhole(String table) {
        return whole == null || whole.contains(table);
    }

    private Set<Map<String, Object>> deletedIn(String table) {
        return deletedKeys.computeIfAbsent(table, unused -> new HashSet<>());
    }

    private void add(JsonNode record, Map<String, Object> row) {
        Map<String, Object> key = record.has("key") ? values(record.get("key")) : new HashMap<>(row);
        List<Map<String, Object>> same =
                rowsOf(record.get("table").asText()).computeIfAbsent(key, unused -> new ArrayList<>(1));
        require(same.isEmpty() || !record.has("key"), "makes a row that exists", record);
        same.add(row);
        if (record.has("key")) {
            deletedIn(record.get("table").asText()).remove(key);
            if (record.get("table").asText().equals(copying)) {
                unmet.remove(key);
            }
        }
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
