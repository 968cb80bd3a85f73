package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Commits 1,000 single-insert transactions per second on a background thread, and measures their latency to consumers.
 */
final class SteadyLoad implements AutoCloseable {
    private static final int PER_SECOND = 1000;
    private static final int MAX_ROWS = 120 * PER_SECOND;
    private static final int WARM_UP_ROWS = 10 * PER_SECOND;
    private static final int MEASURED_ROWS = 10 * PER_SECOND;

    /** The latency from commit to consumer in milliseconds, and the resources that the engine used meanwhile. */
    record Delays(double median, double p99, ResourceUsage used) {}

    /**
     * The time at which each row reached one consumer. Rows must arrive once and in order. One thread adds rows, and
     * its write of {@code latest} publishes them to the measuring thread.
     */
    static final class Arrivals {
        private final long[] micros = new long[MAX_ROWS];
        private volatile int latest;
        private volatile String orderViolation;

        void add(int id, long arrivedMicros) {
            if (latest != 0 && id != latest + 1) {
                orderViolation = id + " after " + latest;
            }
            micros[id] = arrivedMicros;
            latest = id;
        }

        private void await(int id) {
            Await.until("the row " + id, () -> latest >= id);
            Replay.require(orderViolation == null, "A row arrived out of order", orderViolation);
        }
    }

    private final Arrivals sent = new Arrivals();
    private final CompletableFuture<Void> writer;
    private volatile boolean closed;

    SteadyLoad(Database source) {
        writer = CompletableFuture.supplyAsync(
                () -> Await.unchecked(() -> write(source)), task -> new Thread(task).start());
    }

    static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    /** Waits for the warm-up rows to be sent, then measures the following rows. */
    Delays measure(List<Arrivals> consumers, Supplier<ResourceUsage> engine) {
        consumers.forEach(consumer -> consumer.await(1));
        int from = sent.latest + WARM_UP_ROWS;
        int to = from + MEASURED_ROWS;
        sent.await(from);
        ResourceUsage start = engine.get();
        sent.await(to);
        ResourceUsage used = engine.get().since(start);
        Replay.require(used.seconds() < 1.05 * MEASURED_ROWS / PER_SECOND, "The source did not keep the pace", used);
        consumers.forEach(consumer -> consumer.await(to));
        long[] delays = consumers.stream()
                .flatMapToLong(
                        consumer -> IntStream.range(from, to).mapToLong(id -> consumer.micros[id] - sent.micros[id]))
                .sorted()
                .toArray();
        return new Delays(delays[delays.length / 2] / 1e3, delays[delays.length / 100 * 99] / 1e3, used);
    }

    @Override
    public void close() {
        closed = true;
        writer.join();
    }

    private Void write(Database source) throws SQLException {
        Random random = new Random(1);
        byte[] text = new byte[90];
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            long startNanos = System.nanoTime();
            for (int id = 1; id < MAX_ROWS && !closed; id++) {
                random.nextBytes(text);
                String insert = "INSERT INTO bench.t VALUES (" + id + ", 1, '"
                        + HexFormat.of().formatHex(text, 0, 60) + "', '"
                        + HexFormat.of().formatHex(text, 60, 90) + "', 9.90, NOW(6))";
                LockSupport.parkNanos(startNanos + id * 1_000_000_000L / PER_SECOND - System.nanoTime());
                sent.add(id, nowMicros());
                statement.execute(insert);
            }
        }
        return null;
    }
}
