package dev.cistern.itests.history;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A seeded writer that inserts, updates, rekeys and deletes across a whole table. Each commit is in the log well before queries see it. */
final class LateCommits implements AutoCloseable {
    static final String NAMESPACE = "older";
    static final int ROWS = 300;

    private final AtomicLong commits = new AtomicLong();
    private final CompletableFuture<Void> writer;
    private volatile boolean closed;

    LateCommits(StandIn source, long seed) {
        Replica.createMarkerTable(source, NAMESPACE);
        source.execute(
                "CREATE TABLE older.stock (id INT PRIMARY KEY, version INT, note VARCHAR(20))",
                IntStream.range(0, ROWS)
                        .mapToObj(row -> "(" + 2 * row + ", 0, 'é')")
                        .collect(Collectors.joining(", ", "INSERT INTO older.stock VALUES ", "")));
        writer = CompletableFuture.runAsync(
                () -> Await.unchecked(() -> write(source, new Random(seed))), task -> new Thread(task).start());
    }

    long commits() {
        return commits.get();
    }

    @Override
    public void close() {
        closed = true;
        writer.join();
    }

    private Void write(StandIn source, Random random) throws SQLException {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!closed) {
                int id = random.nextInt(2 * ROWS);
                int other = random.nextInt(2 * ROWS);
                String isFree = "NOT EXISTS (SELECT 1 FROM older.stock WHERE id = " + other + ")";
                statement.execute("UPDATE older.stock SET version = version + 1 WHERE MOD(id, 23) = " + id % 23);
                statement.execute(
                        switch (random.nextInt(3)) {
                            case 0 -> "DELETE FROM older.stock WHERE id = " + id;
                            case 1 -> "INSERT INTO older.stock SELECT " + other + ", 0, NULL WHERE " + isFree;
                            default -> "UPDATE older.stock SET id = " + other + " WHERE id = " + id + " AND " + isFree;
                        });
                statement.execute(ModelSession.LOG_COMMIT);
                Await.pause(Duration.ofMillis(random.nextInt(200)));
                connection.commit();
                commits.incrementAndGet();
                Await.pause(Duration.ofMillis(5));
            }
        }
        return null;
    }
}
