package dev.cistern.itests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One store, over HTTP. Closing it purges the store. */
public record StoreClient(Api api, String path) implements AutoCloseable {
    /** Makes the store and waits until it runs. */
    public StoreClient create(Map<String, String> settings) {
        put(settings);
        awaitRunning();
        return this;
    }

    public StoreClient put(Map<String, String> settings) {
        send("PUT", "", settings).ok();
        return this;
    }

    public Api.Answer send(String method, String suffix, Object body) {
        return api.send(method, path + suffix, body);
    }

    public Api.Answer get(String suffix) {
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

    /** Waits for a state, and returns the error that goes with it. */
    public String awaitState(String state) {
        return awaitStatus(state, status -> status.path("state").asText().equals(state))
                .path("error")
                .asText();
    }

    /** Gives up at once if the store fails instead. */
    public JsonNode awaitStatus(String what, Predicate<JsonNode> wanted) {
        JsonNode status = Await.value(
                what,
                this::status,
                seen -> wanted.test(seen) || seen.path("state").asText().equals("FAILED"));
        if (!wanted.test(status)) {
            throw new AssertionError("Waited for " + what + ", but the store failed: " + status);
        }
        return status;
    }

    /** The stored records of these ops, or of all. */
    public List<JsonNode> records(String... ops) {
        return get("/records").ok().lines().stream()
                .filter(line -> line.has("offset")
                        && (ops.length == 0
                                || List.of(ops).contains(line.path("op").asText())))
                .toList();
    }

    /** Brings a replica up to the end of the log. */
    public Replica replayInto(Replica replica) {
        try (BufferedReader lines = api.stream(path + "/records?from=" + replica.nextOffset())) {
            JsonNode line = Api.parse(lines.readLine());
            for (; line.has("offset"); line = Api.parse(lines.readLine())) {
                replica.apply(line);
            }
            if (!line.path("op").asText().equals("end")) {
                throw new AssertionError("The answer broke off: " + line);
            }
            return replica;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until all that is committed now is in the log, and checks that replaying it equals SELECT. */
    public Replica assertReplayEqualsSelect(Database source, String namespace) {
        Replica replica = catchUp(source, namespace, new Replica());
        replica.assertEquals(source, namespace);
        return replica;
    }

    /** Orders a snapshot of some tables, or with empty text of all. */
    public StoreClient snapshot(String include) {
        send("POST", "/snapshots", Map.of("include", include)).ok();
        return this;
    }

    /** For a running store with these settings. */
    public void assertHasNoSnapshots(Map<String, String> settings) {
        Map<String, String> copying = new HashMap<>(settings);
        copying.put("start", "snapshot");
        for (Api.Answer answer :
                List.of(send("POST", "/snapshots", Map.of()), api.send("PUT", path + "-copying", copying))) {
            if (answer.status() != 400 || !answer.detail().contains("has no snapshots")) {
                throw new AssertionError("A snapshot was not refused: " + answer);
            }
        }
    }

    /** Waits until the snapshot has ended, which it must do in this state, and returns its status. */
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

    /** For tables whose rows all came through the log: checks that a snapshot of them has just the same values. */
    public void assertSnapshotEqualsStream(Database source, String namespace) {
        Replica replica = assertReplayEqualsSelect(source, namespace);
        int copied = snapshot("").awaitSnapshot("DONE").get("tablesDone").asInt();
        if (replica.copies() + copied != replayInto(replica).copies()
                || copied != source.tables(namespace).size()) {
            throw new AssertionError("The snapshot did not copy each of " + source.tables(namespace) + " once");
        }
    }

    /** For tables that are older than the store: waits for the snapshot, and checks that replaying the log equals SELECT. */
    public void assertCopiedReplayEqualsSelect(Database source, String namespace) {
        awaitSnapshot("DONE");
        catchUp(source, namespace, Replica.ofOlderTables()).assertEquals(source, namespace);
    }

    /** The records of these ops once all that is committed now has arrived, without those of the marker table. */
    public List<JsonNode> caughtUp(Database source, String namespace, String... ops) {
        String marker = Replica.mark(source, namespace);
        awaitStatus(
                "the marker row",
                status ->
                        get("/records?include=*." + Replica.MARKER_TABLE).body().contains(marker));
        return records(ops).stream()
                .filter(record -> !record.path("table").asText().equals(Replica.MARKER_TABLE))
                .toList();
    }

    /** Commits a marker row, and replays the log until the marker has come. */
    public Replica catchUp(Database source, String namespace, Replica replica) {
        String marker = Replica.mark(source, namespace);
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
