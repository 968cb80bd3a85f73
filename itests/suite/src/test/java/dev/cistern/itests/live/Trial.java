package dev.cistern.itests.live;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Tests one assumption, on a new table with a store of its own. Closing the trial removes both. */
final class Trial implements AutoCloseable {
    private static final String LARGE_TEXT = "é'中x".repeat(10_000);
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    private final LiveServer server;
    private final Assumption assumption;
    private final String table;
    private final StoreClient store;
    private final Connection writer;
    private final Connection otherWriter;
    private int lastMarker = 1_000_000;

    Trial(LiveServer server, Assumption assumption) throws SQLException {
        this.server = server;
        this.assumption = assumption;
        table = server.schema() + ".cistern_live_"
                + UUID.randomUUID().toString().substring(0, 8);
        store = server.cistern().api().store("live");
        writer = server.connect();
        otherWriter = server.connect();
    }

    /**
     * Returns what the check says of the server, with this trial's table as the only one.
     */
    JsonNode check() throws SQLException {
        run("CREATE", writer);
        return server.cistern()
                .api()
                .send("POST", "/api/v1/check", server.storeSettings(table))
                .ok()
                .json();
    }

    /**
     * Fails with an {@link AssertionError} if the assumption does not hold.
     *
     * @throws SQLException if the server refuses the trial's own SQL, so that nothing was tested
     */
    void run() throws SQLException {
        run("CREATE", writer);
        awaitRunning(store.put(server.storeSettings(table)));
        for (String step : assumption.steps()) {
            run(step, writer);
        }
        awaitMarker(writer);
        Map<String, String> logged = replay(store.records());
        Map<String, String> selected = assumption.expected().isPresent()
                ? Map.of("1", assumption.expected().get())
                : select();
        require("The log", logged, assumption.expected().isPresent() ? "the documented value" : "SELECT", selected);
        if (server.hasSnapshots()) {
            store.snapshot("").awaitSnapshot("DONE");
            require("A snapshot", replay(store.records("read")), "the log", logged);
        }
    }

    @Override
    public void close() throws SQLException {
        store.close();
        try (writer;
                otherWriter) {
            writer.rollback();
            otherWriter.rollback();
            run("DROP TABLE $T", writer);
        }
    }

    private void run(String step, Connection connection) throws SQLException {
        String[] words = step.split(" ", 3);
        switch (words[0]) {
            case "START" -> store.start();
            case "STOP" -> {
                awaitMarker(otherWriter);
                store.stop();
            }
            case "COMMIT" -> connection.commit();
            case "OTHER" -> run(step.substring("OTHER ".length()), otherWriter);
            default -> {
                boolean repeats = words.length == 3 && words[1].equals("TIMES");
                for (int i = 1; i <= (repeats ? Integer.parseInt(words[0]) : 1); i++) {
                    execute((repeats ? words[2] : step).replace("$I", String.valueOf(i)), connection);
                }
            }
        }
    }

    private void execute(String step, Connection connection) throws SQLException {
        String create = "CREATE TABLE $T (id " + server.vendor().integerType + " NOT NULL PRIMARY KEY, val "
                + assumption.type() + ")";
        for (String sql :
                server.vendor().translate((step.equals("CREATE") ? create : step).replace("$T", table), table)) {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                if (sql.contains("?")) {
                    statement.setObject(1, LARGE_TEXT);
                }
                statement.execute();
            }
            // Db2 does not commit DDL by itself.
            if (sql.matches("(CREATE|ALTER|DROP|TRUNCATE) TABLE.*")) {
                connection.commit();
            }
        }
    }

    /** Inserts and deletes a row. Once that is in the log, so is every earlier commit. */
    private void awaitMarker(Connection connection) throws SQLException {
        String id = String.valueOf(++lastMarker);
        for (String step : List.of(
                "INSERT INTO $T (id) VALUES (" + id + ")", "COMMIT", "DELETE FROM $T WHERE id = " + id, "COMMIT")) {
            run(step, connection);
        }
        store.awaitStatus(
                "the last commit",
                status -> store.records("delete").stream()
                        .anyMatch(record ->
                                id.equals(column(record.path("key"), "id").asText())));
    }

    /** OceanBase's first message can take minutes. A store that retries would not get better. */
    private static void awaitRunning(StoreClient store) {
        JsonNode status = Await.value(
                "the store's start",
                PATIENCE,
                store::status,
                seen -> seen.path("state").asText().matches("RUNNING|RETRYING|FAILED"));
        if (status.hasNonNull("error")) {
            throw new AssertionError(
                    "The store did not start: " + status.get("error").asText());
        }
    }

    /** Returns each row's {@code val} by its id. */
    private static Map<String, String> replay(List<JsonNode> records) {
        Map<String, String> rows = new TreeMap<>();
        for (JsonNode record : records) {
            String op = record.get("op").asText();
            if (op.equals("gap")) {
                throw new AssertionError("The store lost changes: " + record);
            }
            if (op.equals("truncate") || record.has("dropped")) {
                rows.clear();
            }
            String old = rows.remove(column(record.path(record.has("oldKey") ? "oldKey" : "key"), "id")
                    .asText());
            if (op.matches("insert|update|delete") && (old == null) != op.equals("insert")) {
                throw new AssertionError("A change is repeated, or an earlier one is missing: " + record);
            }
            if (record.has("after")) {
                JsonNode value = column(record.get("after"), "val");
                rows.put(
                        column(record.get("key"), "id").asText(),
                        value.isMissingNode() ? String.valueOf(old) : value.asText());
            }
        }
        return rows;
    }

    private Map<String, String> select() throws SQLException {
        Map<String, String> rows = new TreeMap<>();
        try (PreparedStatement query = writer.prepareStatement("SELECT id, val FROM " + table);
                ResultSet result = query.executeQuery()) {
            while (result.next()) {
                rows.put(result.getString(1), String.valueOf(result.getString(2)));
            }
        }
        writer.commit();
        return rows;
    }

    private static JsonNode column(JsonNode row, String name) {
        return row.has(name) ? row.get(name) : row.path(name.toUpperCase(Locale.ROOT));
    }

    private static void require(
            String subject, Map<String, String> actual, String reference, Map<String, String> expected) {
        Stream.concat(actual.keySet().stream(), expected.keySet().stream())
                .filter(id -> !Objects.equals(actual.get(id), expected.get(id)))
                .findFirst()
                .ifPresent(id -> {
                    throw new AssertionError("%s has %.100s in row %s, where %s has %.100s"
                            .formatted(
                                    subject,
                                    actual.getOrDefault(id, "no row"),
                                    id,
                                    reference,
                                    expected.getOrDefault(id, "no row")));
                });
    }
}
