package dev.cistern.itests.reliability;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.FutureTask;

/**
 * A well-behaved consumer on its own thread. It follows the log, commits its offset periodically, and reconnects from
 * the committed offset. It fails if an offset is skipped or repeated.
 */
final class SteadyConsumer implements AutoCloseable {
    private static final int RECORDS_PER_REQUEST = 5000;
    private static final int RECORDS_PER_COMMIT = 500;

    private final StoreClient store;
    private final String id;
    private final FutureTask<Void> work = new FutureTask<>(this::follow);
    private volatile long nextOffset;
    private volatile boolean closed;

    /** Starts consuming at offset 0, which retention must not have removed yet. */
    SteadyConsumer(StoreClient store, String id) {
        this.store = store;
        this.id = id;
        commitOffset();
        Thread thread = new Thread(work, "consumer-" + id);
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the offset of the next record to read, or throws if the consumer has failed. */
    long nextOffset() {
        if (work.isDone()) {
            Await.unchecked(work::get);
        }
        return nextOffset;
    }

    @Override
    public void close() {
        closed = true;
        Await.unchecked(work::get);
    }

    private Void follow() throws IOException {
        String path = store.path() + "/records?follow=true&limit=" + RECORDS_PER_REQUEST + "&consumer=" + id;
        while (!closed) {
            try (BufferedReader lines = store.api().stream(path)) {
                boolean more = true;
                while (more && !closed) {
                    more = accept(Api.parse(lines.readLine()));
                }
            }
            commitOffset();
        }
        return null;
    }

    /** Checks and consumes one line of the response. Returns false for the last line. */
    private boolean accept(JsonNode line) {
        boolean isRecord = line.has("offset");
        if (line.path(isRecord ? "offset" : "nextOffset").asLong(-1) != nextOffset
                || line.path("op").asText().equals("error")) {
            throw new AssertionError("The consumer " + id + " expected offset " + nextOffset + ", and got " + line);
        }
        if (isRecord) {
            nextOffset = line.get("offset").asLong() + 1;
            if (nextOffset % RECORDS_PER_COMMIT == 0) {
                commitOffset();
            }
        }
        return !line.path("op").asText().equals("end");
    }

    private void commitOffset() {
        store.send("PUT", "/consumers/" + id, Map.of("offset", nextOffset)).ok();
    }
}
