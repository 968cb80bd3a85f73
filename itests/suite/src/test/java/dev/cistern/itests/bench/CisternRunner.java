package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.Map;

/** Runs Cistern's archive for a benchmark. A row counts as captured once it is synced and visible to consumers. */
final class CisternRunner implements AutoCloseable {
    private static final long MIN_PAUSE_NANOS = 10_000_000;
    private static final long MAX_PAUSE_NANOS = 250_000_000;

    private final Installation cistern;

    CisternRunner() {
        this("bench-cistern");
    }

    CisternRunner(String name) {
        cistern = new Installation(name, Map.of());
    }

    /** Creates one stopped store per run, each positioned at the current end of the source's log. */
    CisternRunner prepare(Map<String, String> settings) {
        cistern.start();
        for (int run = 0; run < Benchmark.RUNS; run++) {
            StoreClient store = store(run).create(settings);
            if (settings.containsKey("keep")) {
                store.awaitKeptRows();
            }
            store.stop();
        }
        cistern.stop();
        return this;
    }

    /** Restarts Cistern in a new JVM, and returns the resources that it used until its stores were open. */
    ResourceUsage restart() {
        cistern.close();
        double startTime = System.nanoTime() / 1e9;
        cistern.start();
        ResourceUsage start = usage().since(new ResourceUsage(startTime, 0, 0, 0, 0));
        // Let the container finish booting, so that its startup is not measured.
        Await.pause(Duration.ofSeconds(3));
        return start;
    }

    /** Starts a prepared store in a fresh JVM, and stops it once it holds all records. */
    DrainResult drain(int run, long rows, long records) {
        restart();
        StoreClient store = store(run);
        store.start();
        long first = awaitRecords(store, 1);
        ResourceUsage start = usage();
        long last = awaitRecords(store, records);
        ResourceUsage used = usage().since(start);
        store.stop();
        if (last != records) {
            throw new IllegalStateException("The log holds " + last + " records, not " + records);
        }
        return DrainResult.of((double) rows * (last - first) / records, used);
    }

    Installation installation() {
        return cistern;
    }

    StoreClient store(int run) {
        return cistern.api().store("run" + run);
    }

    int segments(int run) {
        return cistern.home().resolve("stores/run" + run).toFile().list((folder, name) -> name.endsWith(".mv")).length;
    }

    ResourceUsage usage() {
        return ResourceUsage.of(cistern.process());
    }

    /** Kills the JVM, so that it takes no CPU time from the engine that is measured next. */
    @Override
    public void close() {
        cistern.close();
    }

    static long awaitRecords(StoreClient store, long wanted) {
        long startTime = System.nanoTime();
        long first = -1;
        while (true) {
            JsonNode status = store.status();
            if (!status.get("error").isNull()) {
                throw new IllegalStateException(status.get("error").asText());
            }
            long reached = status.get("nextOffset").asLong();
            if (reached >= wanted) {
                return reached;
            }
            first = first < 0 ? reached : first;
            // Each poll costs Cistern CPU time, so poll rarely until the end is near.
            double nanosLeft = reached == first
                    ? 0
                    : (double) (System.nanoTime() - startTime) * (wanted - reached) / (reached - first);
            Await.pause(Duration.ofNanos((long) Math.max(MIN_PAUSE_NANOS, Math.min(MAX_PAUSE_NANOS, nanosLeft / 4))));
        }
    }
}
