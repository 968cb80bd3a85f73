package dev.cistern.itests.harness;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writer threads that insert, update and delete rows of the table {@code ledger} until closed, with key changes,
 * rollbacks and savepoints. A seed fixes their statements. Each writer has its own key range, and reconnects when the
 * server restarts.
 */
public final class WriteLoad implements AutoCloseable {
    private static final int WRITERS = 2;
    private static final int KEYS_PER_WRITER = 100_000_000;
    private static final int COMMITS_PER_FAULT = 400;

    private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    private final List<Future<?>> writers = new ArrayList<>();
    private final AtomicLong commits = new AtomicLong();
    private final String table;
    private final Duration pause;
    private final int keptKeys;
    private volatile boolean closed;
    private volatile long maxCommits = Long.MAX_VALUE;

    public WriteLoad(Database source, String namespace, long seed) {
        // The pause leaves some CPU time for Cistern.
        this(source, namespace, seed, Duration.ofMillis(2), KEYS_PER_WRITER);
    }

    /**
     * Starts a load for a long run. Each writer pauses after every transaction, and deletes all but its newest keys.
     */
    public WriteLoad(Database source, String namespace, long seed, Duration pause, int keptKeys) {
        this.pause = pause;
        this.keptKeys = keptKeys;
        table = namespace + ".ledger";
        createTables(source, namespace);
        for (int i = 0; i < WRITERS; i++) {
            int writer = i;
            writers.add(threads.submit(
                    () -> writeAcrossOutages(source, writer * KEYS_PER_WRITER, new Random(seed + writer))));
        }
    }

    /**
     * Creates the ledger and marker tables. Call this first if the reader needs them to exist before the store starts.
     */
    public static void createTables(Database source, String namespace) {
        source.execute("CREATE TABLE IF NOT EXISTS " + namespace
                + ".ledger (id INT PRIMARY KEY, version INT, amount DECIMAL(12,2), note VARCHAR(2000))");
        Replica.createMarkerTable(source, namespace);
    }

    /** Whether a statement failed because its server is stopping, gone or starting. */
    public static boolean isOutage(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches("(08|57|70).*");
    }

    /**
     * Waits for the given number of further commits. Returns early if a writer has failed, which {@link #close}
     * reports.
     */
    public void awaitCommits(int count) {
        long wanted = commits.get() + count;
        Await.until(
                "the writers to commit",
                () -> commits.get() >= wanted || writers.stream().anyMatch(Future::isDone));
    }

    /** Runs a fault, during which the writers make only some commits. The backlog is then the same on any machine. */
    public void during(Runnable fault) {
        maxCommits = commits.get() + COMMITS_PER_FAULT;
        try {
            fault.run();
        } finally {
            maxCommits = Long.MAX_VALUE;
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.shutdown();
        writers.forEach(writer -> Await.unchecked(writer::get));
    }

    private Void writeAcrossOutages(Database source, int firstKey, Random random) throws SQLException {
        AtomicInteger nextKey = new AtomicInteger(firstKey);
        while (!closed) {
            try {
                write(source, firstKey, nextKey, random);
            } catch (SQLException e) {
                if (!isOutage(e)) {
                    throw e;
                }
                Await.pause(Duration.ofMillis(100));
            }
        }
        return null;
    }

    private void write(Database source, int firstKey, AtomicInteger nextKey, Random random) throws SQLException {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            while (!closed) {
                for (int left = 1 + random.nextInt(4); left > 0; left--) {
                    boolean undone = random.nextInt(10) == 0;
                    if (undone) {
                        statement.execute("SAVEPOINT step");
                    }
                    statement.execute(change(random, firstKey, nextKey));
                    if (undone) {
                        statement.execute("ROLLBACK TO SAVEPOINT step");
                    }
                }
                if (random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    commits.incrementAndGet();
                }
                do {
                    Await.pause(pause);
                } while (commits.get() >= maxCommits);
            }
        }
    }

    private String change(Random random, int firstKey, AtomicInteger nextKey) {
        int oldest = Math.max(firstKey, nextKey.get() - keptKeys);
        if (oldest > firstKey && random.nextInt(100) == 0) {
            return "DELETE FROM " + table + " WHERE id >= " + firstKey + " AND id < " + oldest;
        }
        int old = oldest + random.nextInt(nextKey.get() - oldest + 1);
        return switch (random.nextInt(6)) {
            case 0 -> "DELETE FROM " + table + " WHERE id = " + old;
            case 1 -> "UPDATE " + table + " SET id = " + nextKey.incrementAndGet() + " WHERE id = " + old;
            case 2, 3 ->
                "UPDATE " + table + " SET version = version + 1, amount = amount - 0.01 WHERE id BETWEEN " + old
                        + " AND " + (old + 3);
            default -> {
                // An occasional large insert makes a transaction that spans several storage blocks.
                int rows = random.nextInt(60) == 0 ? 300 : 1;
                yield Stream.generate(() -> "(" + nextKey.incrementAndGet() + ", 0, " + random.nextInt(9999)
                                + ".25, REPEAT('é', " + random.nextInt(600) + "))")
                        .limit(rows)
                        .collect(Collectors.joining(
                                ", ", "INSERT INTO " + table + " (id, version, amount, note) VALUES ", ""));
            }
        };
    }
}
