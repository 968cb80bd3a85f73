package dev.cistern.itests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Manages and reads one store over HTTP. Closing the client deletes the store and its log. */
public record StoreClient(Api api, String path) implements AutoCloseable {
    /** Creates or replaces the store, and waits until it is running. */
    public StoreClient create(Map<String, String> settings) {
        put(settings);
        awaitRunning();
        return this;
    }

    public StoreClient put(Map<String, String> settings) {
        send("PUT", "", settings).ok();
        return this;
    }

    public Api.Response send(String method, String suffix, Object body) {
        return api.send(method, path + suffix, body);
    }

    public Api.Response get(String suffix) {
        return send("GET", suffix, null);
    }

    public JsonNode status() {
        return get("").ok().json();
    }

    public long nextOffset() {
        return status().path("nextOffset").asLong();
    }

    public void stop() {
        send("POST", "/stop", null).ok();
    }

    public void start() {
        send("POST", "/start", null).ok();
    }

    public void awaitRunning() {
        awaitState("RUNNING");
    }

    /** Waits until the store is in the given state, and returns the error from its status. */
    public String awaitState(String state) {
        return awaitStatus(state, status -> status.path("state").asText().equals(state))
                .path("error")
                .asText();
    }

    /** Waits for a status that satisfies the predicate. Fails at once if the store reaches FAILED instead. */
    public JsonNode awaitStatus(String what, Predicate<JsonNode> wanted) {
        return Await.value(what, this::status, status -> {
            boolean reached = wanted.test(status);
            if (!reached && status.path("state").asText().equals("FAILED")) {
                throw new AssertionError("Waited for " + what + ", but the store failed: " + status);
            }
            return reached;
        });
    }

    /** Returns the stored records that have one of the given ops, or all records if no op is given. */
    public List<JsonNode> records(String... ops) {
        return get("/records").ok().lines().stream()
                .filter(line -> line.has("offset")
                        && (ops.length == 0
                                || List.of(ops).contains(line.path("op").asText())))
                .toList();
    }

    /** Applies to the replica all records from its next offset to the end of the log. */
    public Replica replayInto(Replica replica) {
        try (BufferedReader lines = api.stream(path + "/records?from=" + replica.nextOffset())) {
            JsonNode line = Api.parse(lines.readLine());
            for (; line.has("offset"); line = Api.parse(lines.readLine())) {
                replica.apply(line);
            }
            if (!line.path("op").asText().equals("end")) {
                throw new AssertionError("The response ended early: " + line);
            }
            return replica;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until everything committed so far is in the log, and checks that replaying the log equals SELECT. */
    public Replica assertReplayEqualsSelect(Database source, String namespace) {
        Replica replica = catchUp(source, namespace, new Replica());
        replica.assertEquals(source, namespace);
        return replica;
    }

    /** Waits until the store keeps at least one table, and all of them are complete. */
    public StoreClient awaitKeptRows() {
        awaitStatus(
                "complete kept rows",
                status -> status.hasNonNull("keptRows")
                        && status.at("/keptRows/incomplete").isEmpty());
        return this;
    }

    /** Waits until everything committed so far is stored, and checks that the kept rows of each table equal SELECT. */
    public void assertKeptRowsEqualSelect(Database source, String namespace, List<String> tables) {
        awaitMarker(source, namespace);
        for (String table : tables) {
            List<JsonNode> lines = Await.value(
                    "the rows of " + table,
                    () -> get("/rows?include=" + namespace + "." + table).ok().lines(),
                    all -> true);
            Map<Map<String, Object>, Long> kept = lines.stream()
                    .filter(line -> line.has("after"))
                    .collect(Collectors.groupingBy(line -> Replica.values(line.get("after")), Collectors.counting()));
            Map<Map<String, Object>, Long> selected = source.select(namespace, table).stream()
                    .collect(Collectors.groupingBy(row -> row, Collectors.counting()));
            if (!kept.equals(selected)) {
                kept.entrySet().removeIf(row -> selected.remove(row.getKey(), row.getValue()));
                throw new AssertionError(
                        "Of " + table + ", only the kept rows have " + kept + ", and only SELECT has " + selected);
            }
        }
    }

    /** Requests a snapshot of the tables that match the patterns, or of all tables if the string is empty. */
    public StoreClient snapshot(String include) {
        send("POST", "/snapshots", Map.of("include", include)).ok();
        return this;
    }

    /**
     * Checks that the reader refuses snapshots, both on request and with {@code start=snapshot}. The store must be
     * running with the given settings.
     */
    public void assertHasNoSnapshots(Map<String, String> settings) {
        Map<String, String> withSnapshot = new HashMap<>(settings);
        withSnapshot.put("start", "snapshot");
        for (Api.Response response :
                List.of(send("POST", "/snapshots", Map.of()), api.send("PUT", path + "-copying", withSnapshot))) {
            if (response.status() != 400 || !response.detail().contains("has no snapshots")) {
                throw new AssertionError("A snapshot was not refused: " + response);
            }
        }
    }

    /** Waits until the snapshot has ended, checks that it ended in the given state, and returns its status. */
    public JsonNode awaitSnapshot(String state) {
        JsonNode snapshot = awaitStatus(
                        "the snapshot's end",
                        status -> status.at("/snapshot/state").asText().matches("DONE|FAILED|CANCELLED"))
                .get("snapshot");
        if (!snapshot.get("state").asText().equals(state)) {
            throw new AssertionError("The snapshot is not " + state + ": " + snapshot);
        }
        return snapshot;
    }

    /**
     * Checks that a snapshot returns the same values as the change stream did. All rows must have come through the log.
     */
    public void assertSnapshotEqualsStream(Database source, String namespace) {
        Replica replica = assertReplayEqualsSelect(source, namespace);
        int tablesDone = snapshot("").awaitSnapshot("DONE").get("tablesDone").asInt();
        if (replica.completedSnapshots() + tablesDone != replayInto(replica).completedSnapshots()
                || tablesDone != source.tables(namespace).size()) {
            throw new AssertionError("The snapshot did not read each of " + source.tables(namespace) + " once");
        }
    }

    /**
     * Waits for the snapshot, then checks that replaying the log equals SELECT. Use this for tables that had rows
     * before the store was created.
     */
    public void assertReplayAfterSnapshotEqualsSelect(Database source, String namespace) {
        awaitSnapshot("DONE");
        catchUp(source, namespace, Replica.ofExistingTables()).assertEquals(source, namespace);
    }

    /**
     * Waits until everything committed so far is in the log, then returns the records with the given ops, except those
     * of the marker table.
     */
    public List<JsonNode> caughtUp(Database source, String namespace, String... ops) {
        awaitMarker(source, namespace);
        return records(ops).stream()
                .filter(record -> !record.path("table").asText().equals(Replica.MARKER_TABLE))
                .toList();
    }

    /** Waits until everything committed so far is in the log. */
    public void awaitMarker(Database source, String namespace) {
        String marker = Replica.commitMarker(source, namespace);
        awaitStatus(
                "the marker row",
                status ->
                        get("/records?include=*." + Replica.MARKER_TABLE).body().contains(marker));
    }

    /** Commits a marker row, and replays the log into the replica until the marker has arrived. */
    public Replica catchUp(Database source, String namespace, Replica replica) {
        String marker = Replica.commitMarker(source, namespace);
        while (!replayInto(replica).hasSeen(marker)) {
            awaitStatus("the marker row", status -> status.path("nextOffset").asLong() > replica.nextOffset());
        }
        return replica;
    }

    @Override
    public void close() {
        send("DELETE", "?purge=true", null);
    }
}
