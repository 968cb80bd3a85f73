package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Measures how many offsets a growing number of consumers can commit. Each waits for its commit before it sends the next. */
final class CommitsBenchmark {
    private static final String TABLE = "Consumers | Commits/s";
    private static final Duration RUN = Duration.ofSeconds(3);

    private CommitsBenchmark() {}

    static void run(MarkdownReport report) {
        try (Installation cistern = new Installation("bench-commits", Map.of())) {
            new GeneratedLog(100_000, 8).writeTo(cistern.home().resolve("stores/old"));
            StoreClient store = cistern.start().api().store("old");
            for (int warmUp = 0; warmUp < 5; warmUp++) {
                rate(store, 64);
            }
            for (int consumers : List.of(1, 4, 16, 64)) {
                Runs<Double> rates = new Runs<>();
                IntStream.range(0, Benchmark.RUNS).forEach(run -> rates.add(rate(store, consumers)));
                report.row(TABLE, "%d | %,.0f", consumers, rates.median(rate -> rate));
            }
        }
    }

    private static double rate(StoreClient store, int consumers) {
        long deadline = System.nanoTime() + RUN.toNanos();
        List<CompletableFuture<Long>> all = IntStream.range(0, consumers)
                .mapToObj(id -> CompletableFuture.supplyAsync(
                        () -> commitUntil(store, "/consumers/c" + id, deadline), task -> new Thread(task).start()))
                .toList();
        return all.stream().mapToLong(CompletableFuture::join).sum() / (double) RUN.toSeconds();
    }

    private static long commitUntil(StoreClient store, String consumer, long deadline) {
        long commits = 0;
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), store.api().port())) {
            BufferedReader responses = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            while (System.nanoTime() < deadline) {
                PlainHttp.put(socket, responses, store, consumer, "{\"offset\":" + ++commits + "}");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Replay.require(
                store.get(consumer).json().get("offset").asLong() == commits, "An offset was not stored", consumer);
        return commits;
    }
}
