package dev.cistern.itests.reliability;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WriteLoad;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * One source under write load with everything downstream of it: a proxy, a store, a {@link StabilityChecker}, and a
 * JDBC sink that keeps a copy through a second proxy.
 */
final class LoadedPipeline implements AutoCloseable {
    static final String NAMESPACE = "torture";
    private static final String COPY = "torture_copy";

    /** Longer than any reader takes to detect a stalled connection. */
    private static final Duration RECOVERY_TIMEOUT = Duration.ofMinutes(4);

    private static final int FAULTS_BEFORE_AUDIT = 3;

    private static final Duration SHARED_CPU_PAUSE = Duration.ofMillis(150);

    /** A test writes more slowly than {@code ./run torture}, because another JVM's tests share the CPUs. */
    private static final Duration WRITERS_PAUSE =
            System.getProperty("cistern.fork") != null ? SHARED_CPU_PAUSE : Duration.ofMillis(30);

    private final Database source;
    private final Proxy proxy;
    private final StoreClient store;
    private final Supplier<List<StoreClient>> copies;
    private final Proxy sinkProxy;
    private final SinkClient sink;
    private final StabilityChecker checker;
    private final WriteLoad load;
    private final Deque<Long> awaitingAudit = new ArrayDeque<>();

    /** The source must have the tables of {@link WriteLoad}. */
    LoadedPipeline(Database source, StoreClient store, long seed) throws IOException {
        this(source, store, () -> List.of(store), seed);
    }

    /** {@code copies} gives the store on each member of a cluster. */
    LoadedPipeline(Database source, StoreClient store, Supplier<List<StoreClient>> copies, long seed)
            throws IOException {
        this.copies = copies;
        this.source = source;
        this.store = store;
        proxy = new Proxy(source.port());
        Map<String, String> settings = proxy.reroute(source.storeSettings(NAMESPACE));
        // With these settings a segment is rolled, rewritten and deleted about every second.
        settings.putAll(
                Map.of("retention.time", "6s", "segment.size", "1MB", "snapshot.chunk", "50", "snapshot.rate", "500"));
        settings.put("keep", keepsRows() ? NAMESPACE + ".ledger" : "none");
        store.create(settings);
        checker = new StabilityChecker(store, copies);
        source.recreate(COPY);
        sinkProxy = new Proxy(source.port());
        Map<String, String> sinkSettings = CopyTarget.settings(source, COPY, sinkProxy.port());
        sinkSettings.put("store", store.status().get("name").asText());
        // The sink must get every row from the log, and must not have a lost one replaced from the kept rows.
        sinkSettings.put("from", "0");
        // The sink applies DDL more slowly than SchemaChurn issues it, and a lagging sink would hold retention back.
        sinkSettings.put("exclude", NAMESPACE + ".passing*");
        sink = store.api().sink(sinkSettings.get("store"));
        sink.send("PUT", "", sinkSettings).ok();
        // The members of a cluster share the CPUs too.
        load = new WriteLoad(source, NAMESPACE, seed, copies.get().size() > 1 ? SHARED_CPU_PAUSE : WRITERS_PAUSE, 2000);
    }

    /** Creates the tables that the load writes to. */
    static void prepare(Database source) {
        source.recreate(NAMESPACE);
        WriteLoad.createTables(source, NAMESPACE);
        if (source instanceof Postgres) {
            // With full before images, a lost or repeated update is detected at the row's next change.
            source.execute("ALTER TABLE " + NAMESPACE + ".ledger REPLICA IDENTITY FULL");
        }
    }

    /** Only one of the two stores keeps rows, so that the faults hit both kinds. PostgreSQL's images depend on them. */
    boolean keepsRows() {
        return source instanceof Postgres;
    }

    Proxy proxy() {
        return proxy;
    }

    Proxy sinkProxy() {
        return sinkProxy;
    }

    /** Requests a snapshot unless one is running, and waits until it has read some rows. */
    void beginSnapshot() {
        if (!store.status().at("/snapshot/state").asText().equals("RUNNING")) {
            store.snapshot(NAMESPACE + ".ledger");
        }
        store.awaitStatus(
                "the snapshot's first rows",
                status -> status.at("/snapshot/rows").asLong() > 0);
    }

    StoreClient store() {
        return store;
    }

    /**
     * Waits until the store has recovered by itself and a new record has reached the checker. Then audits the records
     * from a few faults ago.
     */
    void awaitRecovery() {
        awaitProgress();
        awaitingAudit.add(checker.nextOffset());
        if (awaitingAudit.size() > FAULTS_BEFORE_AUDIT) {
            checker.audit(awaitingAudit.remove());
        }
    }

    /** Waits until the store runs, and a record that it has stored since the call has reached the checker. */
    void awaitProgress() {
        long end = Await.value("the log", store::status, status -> failed(status) || status.hasNonNull("nextOffset"))
                .path("nextOffset")
                .asLong();
        JsonNode status = Await.value(
                "capture to resume",
                RECOVERY_TIMEOUT,
                store::status,
                now -> failed(now)
                        || (checker.nextOffset() > end
                                && now.path("state").asText().equals("RUNNING")));
        if (failed(status)) {
            throw new AssertionError("The store failed: " + status.get("error").asText());
        }
        JsonNode copy = Await.value("the sink's status", sink::status, any -> true);
        if (failed(copy)) {
            throw new AssertionError("The sink failed: " + copy.get("error").asText());
        }
    }

    /** Audits every record that the checker has seen, which allows retention to remove them. */
    Replica auditAll() {
        awaitingAudit.clear();
        return checker.audit(checker.nextOffset());
    }

    /**
     * Stops the load, checks that both the replayed log and the copy equal the source, and returns the record count.
     */
    long finish() {
        load.close();
        if (store.status().hasNonNull("snapshot")) {
            store.awaitSnapshot("DONE");
        }
        String marker = Replica.commitMarker(source, NAMESPACE);
        Replica replica = Await.value("the last row", RECOVERY_TIMEOUT, this::auditAll, all -> all.hasSeen(marker));
        long end = store.nextOffset();
        Await.value("its commit", this::auditAll, all -> all.nextOffset() >= end);
        replica.assertEquals(source, NAMESPACE);
        Await.value(
                "the copy",
                RECOVERY_TIMEOUT,
                sink::status,
                status -> failed(status) || status.path("nextOffset").asLong() >= end);
        sink.awaitState("RUNNING");
        TableContents.assertEqual(source, NAMESPACE, source, COPY, List.of("ledger", Replica.MARKER_TABLE));
        if (keepsRows()) {
            copies.get().forEach(copy -> copy.assertKeptRowsEqualSelect(source, NAMESPACE, List.of("ledger")));
        }
        copies.get().forEach(copy -> copy.send("POST", "/verify", null).ok());
        store.awaitStatus("retention", status -> status.get("firstOffset").asLong() > 0);
        return end;
    }

    @Override
    public void close() throws IOException {
        try (proxy;
                sinkProxy;
                checker) {
            load.close();
        }
    }

    private static boolean failed(JsonNode status) {
        return status.path("state").asText().equals("FAILED");
    }
}
