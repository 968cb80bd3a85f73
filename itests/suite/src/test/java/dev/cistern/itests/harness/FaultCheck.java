package dev.cistern.itests.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * Injects a fault repeatedly under write load, while a consumer thread follows the store. Afterwards, replaying the log
 * must equal SELECT, and every record that the consumer saw must still be at its offset. The check works with any
 * source and any fault.
 */
public final class FaultCheck {
    private final List<String> seen = Collections.synchronizedList(new ArrayList<>());
    private final StoreClient store;
    private volatile boolean finished;

    private FaultCheck(StoreClient store) {
        this.store = store;
    }

    /**
     * Runs the check. The store must be running, and its namespace must be empty. The fault must restart whatever
     * process it stops.
     */
    public static void run(
            StoreClient store, Database source, String namespace, int rounds, long seed, Runnable fault) {
        FaultCheck check = new FaultCheck(store);
        CompletableFuture<Void> consumer = CompletableFuture.runAsync(check::consume, task -> new Thread(task).start());
        Random random = new Random(seed);
        try (WriteLoad load = new WriteLoad(source, namespace, seed)) {
            for (int round = 0; round < rounds; round++) {
                int before = check.seen.size();
                store.awaitRunning();
                store.awaitStatus("the consumer to get records", status -> check.seen.size() > before);
                load.awaitCommits(random.nextInt(300));
                load.during(fault);
            }
            load.awaitCommits(50);
        } finally {
            check.finished = true;
        }
        store.assertReplayEqualsSelect(source, namespace);
        consumer.join();
        check.assertNothingSeenHasChanged();
    }

    private void consume() {
        while (!finished) {
            try (BufferedReader lines = store.api().stream(store.path() + "/records?follow=true&from=" + seen.size())) {
                for (String line = lines.readLine(); line != null && !finished; line = lines.readLine()) {
                    if (Api.parse(line).has("offset")) {
                        seen.add(line);
                    }
                }
            } catch (IOException | IllegalStateException e) {
                Await.pause(Duration.ofMillis(100));
            }
        }
    }

    private void assertNothingSeenHasChanged() {
        try (BufferedReader lines = store.api().stream(store.path() + "/records")) {
            for (String earlier : seen) {
                String now = lines.readLine();
                if (!earlier.equals(now)) {
                    throw new AssertionError("A consumer saw " + earlier + " where the log now has " + now);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
