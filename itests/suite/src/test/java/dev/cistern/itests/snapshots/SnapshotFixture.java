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
    static final String NAMESPACE = "older";

    final SourceKind sourceKind;
    final Database source;
    final Map<String, String> settings;
    final StoreClient store = Installation.shared().api().store(NAMESPACE);

    SnapshotFixture(SourceKind sourceKind) {
        this.sourceKind = sourceKind;
        source = sourceKind.database();
        settings = source.storeSettings(NAMESPACE);
        settings.put("start", "snapshot");
    }

    @BeforeEach
    void emptyNamespace() {
        source.recreate(NAMESPACE);
        Replica.createMarkerTable(source, NAMESPACE);
    }

    /** Also drops the tables, because one without a key would make other tests' publications of all tables fail. */
    @AfterEach
    void purge() {
        store.close();
        source.recreate(NAMESPACE);
    }

    void sql(String... statements) {
        String use = sourceKind.isPostgres() ? "SET search_path = " + NAMESPACE : "USE " + NAMESPACE;
        source.execute(Stream.concat(Stream.of(use), Stream.of(statements)).toArray(String[]::new));
    }

    /** Creates a table with the ids 1 to {@code rows}. */
    void fill(String table, int rows) {
        sql(
                "CREATE TABLE " + table + " (id INT PRIMARY KEY, note VARCHAR(40))",
                IntStream.rangeClosed(1, rows)
                        .mapToObj(id -> "(" + id + ", 'first')")
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
    }

    /** Starts the store with a snapshot that is slow enough for the test to act while it runs. */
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

    /** Returns the table and outcome of each finished table snapshot, such as "t done". */
    List<String> snapshotOutcomes() {
        return store.caughtUp(source, NAMESPACE, "snapshot-end").stream()
                .map(end -> end.get("table").asText() + " " + end.get("outcome").asText())
                .toList();
    }

    List<String> reads() {
        return store.caughtUp(source, NAMESPACE, "read").stream()
                .map(read -> read.get("after").toString().replace("\"", ""))
                .toList();
    }

    void assertReplayEqualsSelect() {
        store.assertReplayAfterSnapshotEqualsSelect(source, NAMESPACE);
    }
}
