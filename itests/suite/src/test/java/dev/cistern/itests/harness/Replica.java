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
 * Rebuilds tables in memory by replaying a store's records, so that they can be compared with the source. Not
 * thread-safe.
 *
 * <p>Replay is strict. It fails at once on a hole in the offsets, a record outside a transaction, a repeated insert, a
 * before image that differs from the row, or a snapshot read that differs from the row at that position in the log.
 */
public final class Replica {
    public static final String MARKER_TABLE = "marker";

    /**
     * The rows, by table and then by key. In a table without a key, the whole row is the key and may occur repeatedly.
     */
    private final Map<String, Map<Map<String, Object>, List<Map<String, Object>>>> tables = new HashMap<>();

    /**
     * The tables of which every row is known. Null means all tables, which holds when they are younger than the log.
     */
    private Set<String> completeTables;

    /** The keys deleted from each table that is not complete yet. A later snapshot read of such a key is an error. */
    private final Map<String, Set<Map<String, Object>>> deletedKeys = new HashMap<>();

    private int completedSnapshots;
    private String snapshotTable;

    /** The rows that the snapshot's table held when the snapshot began, and that no record has touched since. */
    private Map<Map<String, Object>, List<Map<String, Object>>> unreadRows = new HashMap<>();

    /** The copies of each row that were deleted before a snapshot without a key. The rows stay, to check the reads. */
    private final Map<Map<String, Object>, Integer> deletedBeforeSnapshot = new HashMap<>();

    private final Set<String> tablesWithoutKey = new HashSet<>();
    private long nextOffset;
    private String transaction;

    /**
     * Creates a replica of tables that existed before the log began. A table is complete only after its snapshot, and a
     * gap makes it incomplete again.
     */
    public static Replica ofExistingTables() {
        Replica replica = new Replica();
        replica.completeTables = new HashSet<>();
        return replica;
    }

    public static void createMarkerTable(Database source, String namespace) {
        source.execute(
                "CREATE TABLE IF NOT EXISTS " + namespace + "." + MARKER_TABLE + " (id VARCHAR(36) PRIMARY KEY)");
    }

    /** Commits a marker row and returns its id. Once the marker is in the log, so is every earlier commit. */
    public static String commitMarker(Database source, String namespace) {
        String id = UUID.randomUUID().toString();
        String table = namespace + "." + MARKER_TABLE;
        if (!source.tables(namespace).contains(MARKER_TABLE)) {
            createMarkerTable(source, namespace);
        }
        source.execute("INSERT INTO " + table + " VALUES ('" + id + "')");
        return id;
    }

    /**
     * Converts a 32-bit float to the double that results from parsing its shortest decimal form, as JSON readers do.
     */
    public static Double float32(float value) {
        return Double.valueOf(NumberOutput.toString(value, true));
    }

    public boolean hasSeen(String marker) {
        return rowsOf(MARKER_TABLE).containsKey(Map.of("id", marker));
    }

    /** Returns the number of table snapshots that ended with the outcome "done". */
    public int completedSnapshots() {
        return completedSnapshots;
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
            case "snapshot-begin" -> beginSnapshot(record);
            case "read" -> read(record);
            case "snapshot-end" -> endSnapshot(record);
            case "gap" -> {
                require(completeTables != null, "cannot be replayed", record);
                (record.has("table") ? Set.of(table) : Set.copyOf(tables.keySet())).forEach(this::forget);
            }
            case "truncate" -> {
                rowsOf(table).clear();
                unreadRows.keySet().removeIf(key -> table.equals(snapshotTable));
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

    /** Checks that the replica holds exactly the rows that SELECT returns, for every table of the namespace. */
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
            String examples = surplus.entrySet().stream()
                    .map(row -> "\n" + shortened(new TreeMap<>(row.getKey()))
                            + (row.getValue() > 0 ? " only replayed" : " only selected"))
                    .sorted()
                    .limit(6)
                    .collect(Collectors.joining());
            require(surplus.isEmpty(), "differs from SELECT in " + surplus.size() + " rows:" + examples, table);
        }
    }

    private void change(JsonNode record) {
        String table = record.get("table").asText();
        boolean update = record.has("after");
        Map<String, Object> oldKey =
                record.has("key") ? values(record.get(record.has("oldKey") ? "oldKey" : "key")) : null;
        if (oldKey == null && !isComplete(table)) {
            return;
        }
        if (oldKey == null && transaction.startsWith("snapshot:")) {
            deletedBeforeSnapshot.merge(values(record.get("before")), 1, Integer::sum);
            return;
        }
        boolean known = isComplete(table) || rowsOf(table).containsKey(oldKey);
        Map<String, Object> row = known ? remove(record) : new HashMap<>();
        if (table.equals(snapshotTable) && (!update || record.has("oldKey"))) {
            unreadRows.remove(oldKey);
        }
        if (!isComplete(table)) {
            deletedIn(table).add(oldKey);
            deletedIn(table).remove(update ? values(record.get("key")) : null);
        }
        if (update && (known || !record.has("unchanged"))) {
            row.putAll(values(record.get("after")));
            add(record, row);
        }
    }

    private void beginSnapshot(JsonNode record) {
        require(snapshotTable == null, "begins within the snapshot of " + snapshotTable, record);
        snapshotTable = record.get("table").asText();
        unreadRows = new HashMap<>();
        rowsOf(snapshotTable).forEach((key, rows) -> unreadRows.put(key, new ArrayList<>(rows)));
        if (tablesWithoutKey.contains(snapshotTable) && isComplete(snapshotTable)) {
            Map<Map<String, Object>, Integer> held = new HashMap<>();
            unreadRows.forEach((row, copies) -> held.put(row, copies.size()));
            require(
                    deletedBeforeSnapshot.equals(held),
                    "follows deletes of other rows than " + shortened(held),
                    record);
        }
        deletedBeforeSnapshot.clear();
    }

    private void read(JsonNode record) {
        String table = record.get("table").asText();
        require(table.equals(snapshotTable), "lies outside its table's snapshot", record);
        require(!record.has("unchanged"), "is not a whole row", record);
        Map<String, Object> row = values(record.get("after"));
        Map<String, Object> key = record.has("key") ? values(record.get("key")) : row;
        List<Map<String, Object>> known = (record.has("key") ? rowsOf(table) : unreadRows).get(key);
        if (known == null) {
            require(!isComplete(table) && !deletedIn(table).contains(key), "shows a row that does not exist", record);
            add(record, row);
        } else {
            require(known.get(0).equals(row), "is not " + shortened(known.get(0)), record);
            unreadRows.computeIfPresent(key, (same, rows) -> rows.size() == 1 ? null : rows.subList(1, rows.size()));
        }
    }

    private void endSnapshot(JsonNode record) {
        String table = record.get("table").asText();
        require(table.equals(snapshotTable), "ends no snapshot", record);
        snapshotTable = null;
        if (record.get("outcome").asText().equals("done")) {
            require(unreadRows.isEmpty(), "comes without a read of " + shortened(unreadRows.keySet()), record);
            completedSnapshots++;
            deletedIn(table).clear();
            Optional.ofNullable(completeTables).ifPresent(names -> names.add(table));
        } else if (!isComplete(table)) {
            forget(table);
        }
    }

    private void forget(String table) {
        rowsOf(table).clear();
        deletedIn(table).clear();
        completeTables.remove(table);
    }

    private boolean isComplete(String table) {
        return completeTables == null || completeTables.contains(table);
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
        if (!record.has("key")) {
            tablesWithoutKey.add(record.get("table").asText());
        } else {
            tablesWithoutKey.remove(record.get("table").asText());
            deletedIn(record.get("table").asText()).remove(key);
            if (record.get("table").asText().equals(snapshotTable)) {
                unreadRows.remove(key);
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

    /** Converts a row image to the form that {@link Database#select} returns. */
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

    private static void require(boolean condition, String problem, Object subject) {
        if (!condition) {
            throw new AssertionError(shortened(subject) + " " + problem);
        }
    }

    private static String shortened(Object value) {
        String text = String.valueOf(value);
        return text.length() > 1500 ? text.substring(0, 1500) + "..." : text;
    }
}
