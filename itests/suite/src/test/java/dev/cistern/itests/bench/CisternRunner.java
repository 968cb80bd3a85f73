package dev.cistern.itests.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.Map;

/** Cistern in its archive with default settings. A row counts once it is synced and visible to consumers. */
final class CisternRunner implements AutoCloseable {
    private static final String NAMESPACE = "bench";
    private static final Duration POLL = Duration.ofMillis(10);

    private final Database source;
    private final Installation cistern = new Installation("bench-cistern", Map.of());

    /** Leaves a stopped store for each run at the present end of the source's log. */
    CisternRunner(Database source, int runs) {
        this.source = source;
        cistern.start();
        for (int run = 0; run < runs; run++) {
            store(run).create(source.storeSettings(NAMESPACE)).stop();
        }
        cistern.stop();
    }

    Measurement drain(int run, Benchmark.Workload workload) {
        cistern.start();
        // Lets the container finish booting, so that its start-up is not timed.
        Await.pause(Duration.ofSeconds(3));
        try (StoreClient store = store(run)) {
            store.start();
            Measurement.Sample first = awaitRows(store, workload, 1);
            Measurement.Sample last = awaitRows(store, workload, workload.rows());
            Measurement result = Measurement.between(first, last, cistern.process());
            store.replayInto(new Replica()).assertEquals(source, NAMESPACE);
            return result;
        } finally {
            cistern.stop();
        }
    }

    @Override
    public void close() {
        cistern.close();
    }

    private Measurement.Sample awaitRows(StoreClient store, Benchmark.Workload workload, long wanted) {
        long records = workload.rows() + 2 * workload.transactions();
        while (true) {
            JsonNode status = store.status();
            if (!status.get("error").isNull()) {
                throw new IllegalStateException(status.get("error").asText());
            }
            long rows = status.get("nextOffset").asLong() * workload.rows() / records;
            if (rows >= wanted) {
                return Measurement.Sample.of(cistern.process(), rows);
            }
            Await.pause(POLL);
        }
    }

    private StoreClient store(int run) {
        return cistern.api().store("run" + run);
    }
}
