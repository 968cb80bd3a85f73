package dev.cistern.itests.snapshots;

import dev.cistern.itests.harness.Await;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Seeded writer threads that contend for the rows of one table, across its whole key range. Many of their updates,
 * including key changes, leave an unchanged large value out of the log.
 */
final class ConcurrentWriters implements AutoCloseable {
    static final String TABLE = "stock";

    private static final int WRITERS = 3;
    private static final List<String> BINS = List.of("a", "B", "c", "É");

    private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    private final List<Future<?>> writers = new ArrayList<>();
    private final AtomicLong commits = new AtomicLong();
    private final SourceKind sourceKind;
    private final String table;
    private final int ids;
    private volatile boolean closed;

    /** Without a pause, the writers take so much of two cores that capture never catches up with them. */
    private volatile Duration pause = Duration.ofMillis(3);

    /** Creates the table with about the given number of rows and as many unused keys, and starts the writers. */
    ConcurrentWriters(SourceKind sourceKind, String namespace, int rows, long seed) {
        this.sourceKind = sourceKind;
        table = namespace + "." + TABLE;
        ids = 2 * rows / BINS.size();
        Random random = new Random(seed);
        sourceKind
                .database()
                .execute(
                        "CREATE TABLE " + table
                                + " (bin VARCHAR(9), id INT, version INT, note TEXT, PRIMARY KEY (bin, id))"
                                + (sourceKind.isPostgres()
                                        ? "; ALTER TABLE " + table + " ALTER note SET STORAGE EXTERNAL"
                                        : " CHARSET utf8mb4"),
                        IntStream.range(0, ids * BINS.size())
                                .filter(slot -> random.nextBoolean())
                                .mapToObj(slot -> row(BINS.get(slot % BINS.size()), slot / BINS.size(), random))
                                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
        for (int i = 0; i < WRITERS; i++) {
            Random writerRandom = new Random(random.nextLong());
            writers.add(threads.submit(() -> write(writerRandom)));
        }
    }

    /** Keeps the backlog small enough for a JVM that has just started. */
    void slowDown() {
        pause = Duration.ofMillis(40);
    }

    long commits() {
        return commits.get();
    }

    @Override
    public void close() {
        closed = true;
        threads.shutdown();
        writers.forEach(writer -> Await.unchecked(writer::get));
    }

    private Void write(Random random) throws SQLException {
        try (Connection connection = sourceKind.database().connect();
                Statement statement = connection.createStatement()) {
            boolean alternativeSetting = random.nextBoolean();
            statement.execute(
                    sourceKind.isPostgres()
                            ? "SET synchronous_commit = " + alternativeSetting
                            : "SET binlog_row_image = " + (alternativeSetting ? "NOBLOB" : "FULL"));
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            while (!closed) {
                try {
                    // Locking the bins in a fixed order keeps deadlocks rare. The server is slow to detect them.
                    for (String bin : BINS) {
                        statement.execute(change(bin, random));
                    }
                    connection.commit();
                    commits.incrementAndGet();
                } catch (SQLException e) {
                    // Duplicate keys (class 23) and deadlocks (class 40) are expected.
                    if (!e.getSQLState().matches("(23|40).*")) {
                        throw e;
                    }
                    connection.rollback();
                }
                Await.pause(pause);
            }
        }
        return null;
    }

    private String change(String bin, Random random) {
        int id = random.nextInt(ids);
        String where = " WHERE bin = '" + bin + "' AND id";
        int kind = random.nextInt(12);
        if (kind == 0) {
            return "DELETE FROM " + table + where + " = " + id;
        } else if (kind == 1) {
            return sourceKind.isPostgres()
                    ? "INSERT INTO " + table + " VALUES " + row(bin, id, random) + " ON CONFLICT DO NOTHING"
                    : "INSERT IGNORE INTO " + table + " VALUES " + row(bin, id, random);
        } else if (kind < 5) {
            return "UPDATE " + table + " SET id = " + random.nextInt(ids) + where + " = " + id;
        }
        String note = kind == 5 ? ", note = " + note(random) : "";
        return "UPDATE " + table + " SET version = version + 1" + note + where + " BETWEEN " + id + " AND " + (id + 8);
    }

    private static String row(String bin, int id, Random random) {
        return "('" + bin + "', " + id + ", 0, " + note(random) + ")";
    }

    private static String note(Random random) {
        return "REPEAT('" + (1000 + random.nextInt(9000)) + "', " + (random.nextInt(3) == 0 ? 550 : 1) + ")";
    }
}
