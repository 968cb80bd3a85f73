package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Checks that a record never changes once a consumer has seen it, using two consumers of one store. The consumer
 * "witness" follows the end of the log on a background thread, and remembers each record. The consumer "auditor" runs
 * on the test's thread some faults later: it reads the same offsets again, compares them and replays them. Retention
 * can remove only the records that the auditor has passed.
 */
final class StabilityChecker implements AutoCloseable {
    private static final long COMMIT_PAUSE_NANOS = Duration.ofMillis(500).toNanos();

    private final StoreClient store;
    private final Supplier<List<StoreClient>> copies;
    private final Queue<String> unaudited = new ConcurrentLinkedQueue<>();
    private final Replica replica = new Replica();
    private final Thread thread = new Thread(this::follow);
    private volatile long nextOffset;
    private volatile long committedOffset;
    private volatile String violation;
    private volatile boolean closed;

    /** The auditor reads each of the copies, which are the members of a cluster or else the one store. */
    StabilityChecker(StoreClient store, Supplier<List<StoreClient>> copies) {
        this.store = store;
        this.copies = copies;
        commit("auditor", 0);
        commit("witness", 0);
        thread.setDaemon(true);
        thread.start();
    }

    long nextOffset() {
        if (violation != null) {
            throw new AssertionError(violation);
        }
        return nextOffset;
    }

    /**
     * Audits the records before an offset that the witness has reached, and returns the replica of all audited records.
     */
    Replica audit(long end) {
        long committed = committedOffset;
        long stored = Await.value(
                        "the witness's offset",
                        () -> store.get("/consumers/witness").ok().json(),
                        any -> true)
                .get("offset")
                .asLong();
        if (stored < committed) {
            throw new AssertionError("The offset " + committed + " was committed, and is now " + stored);
        }
        long from = replica.nextOffset();
        if (from < end) {
            List<String> seen =
                    Stream.generate(unaudited::remove).limit(end - from).toList();
            copies.get().forEach(copy -> requireUnchanged(copy, from, seen));
            seen.forEach(line -> replica.apply(Api.parse(line)));
            Await.until("the auditor's commit", () -> commit("auditor", end));
        }
        return replica;
    }

    @Override
    public void close() {
        closed = true;
    }

    private static void requireUnchanged(StoreClient copy, long from, List<String> seen) {
        try (BufferedReader lines = Await.value(
                "a member that has caught up",
                () -> copy.api().stream(copy.path() + "/records?from=" + from + "&limit=" + seen.size()),
                any -> true)) {
            for (String before : seen) {
                String now = lines.readLine();
                if (!before.equals(now)) {
                    throw new AssertionError("A consumer saw " + before + " where the log now has " + now);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void follow() {
        long dueNanos = System.nanoTime();
        while (!closed) {
            try (BufferedReader lines = store.api().stream(store.path() + "/records?follow=true&from=" + nextOffset)) {
                for (String line = lines.readLine(); line != null && !closed; line = lines.readLine()) {
                    if (Api.parse(line).has("offset")) {
                        unaudited.add(line);
                        nextOffset++;
                    }
                    if (System.nanoTime() - dueNanos > 0) {
                        dueNanos = System.nanoTime() + COMMIT_PAUSE_NANOS;
                        commit("witness", nextOffset);
                        committedOffset = nextOffset;
                    }
                }
            } catch (IOException | IllegalStateException e) {
                if (String.valueOf(e.getMessage()).matches("(?s)HTTP (410|416|500).*")) {
                    violation = "A consumer at offset " + nextOffset + " got " + e.getMessage();
                }
                Await.pause(Duration.ofMillis(100));
            }
        }
    }

    private boolean commit(String consumer, long offset) {
        return store.send("PUT", "/consumers/" + consumer, Map.of("offset", offset))
                        .ok()
                        .status()
                == 200;
    }
}
