package dev.cistern.itests.reliability;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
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

/** One database under load, the proxy in front of it, its store, that store's consumers, and a live copy. */
final class LoadedPipeline implements AutoCloseable {
    static final String NAMESPACE = "torture";
    private static final String COPY = "torture_copy";

    /** Longer than any reader takes to notice a silent link. */
    private static final Duration PATIENCE = Duration.ofMinutes(4);

    private static final int FAULTS_BEFORE_AUDIT = 3;

    /** In the quick run, another JVM's tests share the processors, and the copies must keep up. */
    private static final Duration WRITERS_PAUSE =
            Duration.ofMillis(System.getProperty("cistern.excluded", "").contains("slow") ? 150 : 30);

    private final Database source;
    private final Proxy proxy;
    private final StoreClient store;
    private final Proxy sinkProxy;
    private final SinkClient sink;
    private final StabilityChecker witness;
    private final WriteLoad load;
    private final Deque<Long> awaitingAudit = new ArrayDeque<>();

    /** The source must have the tables of {@link WriteLoad}. */
    LoadedPipeline(Database source, StoreClient store, long seed) throws IOException {
        this.source = source;
        this.store = store;
        proxy = new Proxy(source.port());
        Map<String, String> settings = source.storeSettings(NAMESPACE);
        settings.computeIfPresent("url", (key, url) -> url.replace(":" + source.port(), ":" + proxy.port()));
        // A roll, a rewrite and a deletion come about every second.
        settings.putAll(
                Map.of("retention.time", "6s", "segment.size", "1MB", "snapshot.chunk", "50", "snapshot.rate", "500"));
        store.create(settings);
        witness = new StabilityChecker(store);
        source.recreate(COPY);
        sinkProxy = new Proxy(source.port());
        Map<String, String> copying = CopyTarget.settings(source, COPY, sinkProxy.port());
        copying.put("store", store.status().get("name").asText());
        // A copy follows DDL more slowly than SchemaChurn makes it, and would hold retention back.
        copying.put("exclude", NAMESPACE + ".passing*");
        sink = store.api().sink(copying.get("store"));
        sink.send("PUT", "", copying).ok();
        load = new WriteLoad(source, NAMESPACE, seed, WRITERS_PAUSE, 2000);
    }

    Proxy proxy() {
        return proxy;
    }

    Proxy sinkProxy() {
        return sinkProxy;
    }

    /** Orders a snapshot unless one is running, and returns once it has read some rows. */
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

    /** Waits until a record that is stored from now on has reached the witness, with no help from anyone. */
    void awaitRecovery() {
        long end = Await.value("the log", store::status, status -> failed(status) || status.hasNonNull("nextOffset"))
                .path("nextOffset")
                .asLong();
        JsonNode status = Await.value(
                "capture to go on",
                PATIENCE,
                store::status,
                now -> failed(now)
                        || (witness.nextOffset() > end
                                && now.path("state").asText().equals("RUNNING")));
        if (failed(status)) {
            throw new AssertionError("The store failed: " + status.get("error").asText());
        }
        awaitingAudit.add(witness.nextOffset());
        if (awaitingAudit.size() > FAULTS_BEFORE_AUDIT) {
            witness.audit(awaitingAudit.remove());
        }
    }

    /** Checks all that the witness has seen, which lets retention remove it. */
    Replica auditAll() {
        awaitingAudit.clear();
        return witness.audit(witness.nextOffset());
    }

    /** Ends the load, checks that replay equals SELECT, and returns the number of records. */
    long finish() {
        load.close();
        if (store.status().hasNonNull("snapshot")) {
            store.awaitSnapshot("DONE");
        }
        String marker = Replica.mark(source, NAMESPACE);
        Replica replica = Await.value("the last row", PATIENCE, this::auditAll, all -> all.hasSeen(marker));
        long end = store.nextOffset();
        Await.value("its commit", this::auditAll, all -> all.nextOffset() >= end);
        replica.assertEquals(source, NAMESPACE);
        Await.value(
                "the copy",
                PATIENCE,
                sink::status,
                status -> failed(status) || status.path("nextOffset").asLong() >= end);
        sink.awaitState("RUNNING");
        TableContents.assertEqual(source, NAMESPACE, source, COPY, List.of("ledger", Replica.MARKER_TABLE));
        store.send("POST", "/verify", null).ok();
        store.awaitStatus("retention", status -> status.get("firstOffset").asLong() > 0);
        return end;
    }

    @Override
    public void close() throws IOException {
        try (proxy;
                sinkProxy;
                witness) {
            load.close();
        }
    }

    private static boolean failed(JsonNode status) {
        return status.path("state").asText().equals("FAILED");
    }
}
