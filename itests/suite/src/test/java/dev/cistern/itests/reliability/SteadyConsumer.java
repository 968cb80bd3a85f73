package dev.cistern.itests.reliability;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** A well-behaved consumer: it follows, stores its offset now and then, and reconnects from there. It allows no hole. */
final class SteadyConsumer implements AutoCloseable {
    private static final int RECORDS_PER_REQUEST = 5000;
    private static final int RECORDS_PER_OFFSET = 500;

    private final StoreClient store;
    private final String id;
    private final FutureTask<Void> work = new FutureTask<>(this::follow);
    private volatile long nextOffset;
    private volatile boolean closed;

    /** The log must still begin at offset 0. */
    SteadyConsumer(StoreClient store, String id) {
        this.store = store;
        this.id = id;
        storeOffset();
        Thread thread = new Thread(work, "consumer-" + id);
        thread.setDaemon(true);
        thread.start();
    }

    /** Throws if the consumer has failed. */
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
                    more = take(Api.parse(lines.readLine()));
                }
            }
            storeOffset();
        }
        return null;
    }

    /** False at the answer's end. */
    private boolean take(JsonNode line) {
        boolean isRecord = line.has("offset");
        if (line.path(isRecord ? "offset" : "nextOffset").asLong(-1) != nextOffset
                || line.path("op").asText().equals("error")) {
            throw new AssertionError("The consumer " + id + " expected offset " + nextOffset + ", and got " + line);
        }
        if (isRecord) {
            nextOffset = line.get("offset").asLong() + 1;
            if (nextOffset % RECORDS_PER_OFFSET == 0) {
                storeOffset();
            }
        }
        return !line.path("op").asText().equals("end");
    }

    private void storeOffset() {
        store.send("PUT", "/consumers/" + id, Map.of("offset", nextOffset)).ok();
    }
}
