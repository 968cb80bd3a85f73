package dev.cistern.itests.snapshots;

import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty namespace, and the settings of a store that starts with a snapshot of it. */
abstract class SnapshotFixture {
    static final String OLD = "older";

    final SourceKind flavour;
    final Database source;
    final Map<String, String> settings;
    final StoreClient store = Installation.shared().api().store(OLD);

    SnapshotFixture(SourceKind flavour) {
        this.flavour = flavour;
        source = flavour.database();
        settings = source.storeSettings(OLD);
        settings.put("start", "snapshot");
    }

    @BeforeEach
    void emptyNamespace() {
        source.recreate(OLD);
        Replica.createMarkerTable(source, OLD);
    }

    /** A table without a key would keep other tests from publishing all. */
    @AfterEach
    void purge() {
        store.close();
        source.recreate(OLD);
    }

    void sql(String... statements) {
        String use = flavour.isPostgres() ? "SET search_path = " + OLD : "USE " + OLD;
        source.execute(Stream.concat(Stream.of(use), Stream.of(statements)).toArray(String[]::new));
    }

    /** Makes a table whose ids count from 1. */
    void fill(String table, int rows) {
        sql(
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, note VARCHAR(40))",
                IntStream.rangeClosed(1, rows)
                        .mapToObj(id -> "(" + id + ", 'first')")
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
    }

    /** Starts the store so slowly that a test can act in mid-copy. */
    void startSlowly() {
        settings.put("snapshot.rate", "10");
        store.create(settings);
        awaitRows(1);
    }

    void awaitRows(long count) {
        store.awaitStatus(count + " rows", status -> status.at("/snapshot/rows").asLong() >= count);
    }

    void speedUp() {
        settings.remove("snapshot.rate");
        store.put(settings);
    }

    void awaitWaiting(String reason) {
        store.awaitStatus(
                "a wait for " + reason,
                status -> status.at("/snapshot/waiting").asText().contains(reason));
    }

    /** Each copy that has ended, as its table and its outcome. */
    List<String> endings() {
        return store.caughtUp(source, OLD, "snapshot-end").stream()
                .map(end -> end.get("table").asText() + " " + end.get("outcome").asText())
                .toList();
    }

    List<String> reads() {
        return store.caughtUp(source, OLD, "read").stream()
                .map(read -> read.get("after").toString().replace("\"", ""))
                .toList();
    }

    void assertReplayEqualsSelect() {
        store.assertCopiedReplayEqualsSelect(source, OLD);
    }
}
