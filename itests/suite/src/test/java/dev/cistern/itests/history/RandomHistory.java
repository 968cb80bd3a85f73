package dev.cistern.itests.history;

import dev.cistern.itests.harness.Database;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/**
 * Generates seeded, interleaved transactions with savepoints, failed statements, rollbacks, large values and DDL. One
 * thread drives all sessions, and each session has its own key range.
 */
public final class RandomHistory implements AutoCloseable {
    public static final String NAMESPACE = "mix";

    private static final int SESSIONS = 4;
    private static final int KEYS = 12;
    private static final String[] PIECES = {
        "a", "it''s", " and ", "\"", ",", "||", "é", "海", "😀", "\\", "\n", "NULL", " "
    };

    private final Database source;
    private final Random random;
    private final List<Connection> sessions = new ArrayList<>();
    private final List<List<String>> savepoints = new ArrayList<>();
    private final ColumnChanges columnChanges;
    private final Deque<String> extraColumns = new ArrayDeque<>();
    private int counter;

    /** The kinds of ALTER TABLE that a history contains. */
    public enum ColumnChanges {
        ADD_ONLY,
        ADD_AND_DROP
    }

    /** Creates the tables and opens the sessions. */
    public RandomHistory(Database source, long seed, ColumnChanges columnChanges) throws SQLException {
        this.source = source;
        this.columnChanges = columnChanges;
        random = new Random(seed);
        source.execute(
                "CREATE TABLE mix.items (id INT PRIMARY KEY, name VARCHAR(3000), price DECIMAL(9,3), weight DOUBLE, made TIMESTAMP(6), code VARBINARY(8))",
                "CREATE TABLE mix.notes (id INT PRIMARY KEY, name VARCHAR(3000), body CLOB)",
                "CREATE TABLE mix.parted (id INT PRIMARY KEY, name VARCHAR(3000))",
                "CREATE TABLE mix.ignored (id INT PRIMARY KEY, name VARCHAR(3000))",
                "CREATE TABLE mix.marker (id VARCHAR(36) PRIMARY KEY)");
        for (int i = 0; i < SESSIONS; i++) {
            sessions.add(source.connect());
            sessions.get(i).setAutoCommit(false);
            savepoints.add(new ArrayList<>());
        }
    }

    /** Runs the given number of random steps, and leaves transactions open. */
    public void play(int steps) throws SQLException {
        for (int step = 0; step < steps; step++) {
            int session = random.nextInt(SESSIONS);
            List<String> activeSavepoints = savepoints.get(session);
            int choice = random.nextInt(200);
            if (choice == 0) {
                runRandomDdl();
            } else if (choice < 30) {
                // The first session rarely ends its transaction, so that it spans several log files.
                if (session > 0 || choice < 5) {
                    end(session, choice % 5 == 0 ? "ROLLBACK" : "COMMIT");
                }
            } else if (choice < 45) {
                activeSavepoints.add("s" + ++counter);
                run(session, "SAVEPOINT s" + counter);
            } else if (choice < 57 && !activeSavepoints.isEmpty()) {
                activeSavepoints
                        .subList(1 + random.nextInt(activeSavepoints.size()), activeSavepoints.size())
                        .clear();
                run(session, "ROLLBACK TO SAVEPOINT " + activeSavepoints.get(activeSavepoints.size() - 1));
            } else {
                run(session, change(session));
            }
        }
    }

    @Override
    public void close() throws SQLException {
        for (Connection session : sessions) {
            session.commit();
            session.close();
        }
    }

    private String change(int session) {
        String table = "mix."
                + List.of("items", "items", "notes", "notes", "parted", "ignored")
                        .get(random.nextInt(6));
        int key = session * 100 + random.nextInt(KEYS);
        int other = session * 100 + random.nextInt(KEYS);
        String where = " WHERE id BETWEEN " + key + " AND " + (key + random.nextInt(3));
        int choice = random.nextInt(10);
        if (choice < 4) {
            // A duplicate key makes this statement fail, possibly after its first row was inserted.
            return "INSERT INTO " + table + row(table, key)
                    + (choice == 0 ? ", " + row(table, other).replaceFirst("(?s).*? VALUES ", "") : "");
        }
        return switch (choice) {
            case 4 -> "DELETE FROM " + table + where;
            case 5 -> "UPDATE " + table + " SET id = " + other + " WHERE id = " + key + " AND id <> " + other;
            case 6, 7 ->
                "UPDATE " + table + " SET " + (table.endsWith("notes") ? "body = " + text(9000) : "name = " + text(20))
                        + where;
            default ->
                "UPDATE " + table + " SET name = " + text(1200)
                        + (table.endsWith("items") && !extraColumns.isEmpty()
                                ? ", " + extraColumns.peekLast() + " = " + counter
                                : "")
                        + (table.endsWith("notes") && choice == 8 ? ", body = " + text(9000) : "")
                        + where;
        };
    }

    private String row(String table, int key) {
        String values = key + ", " + text(1200);
        return switch (table) {
            case "mix.items" ->
                " (id, name, price, weight, made, code) VALUES (" + values + ", "
                        + orNull(BigDecimal.valueOf(random.nextInt(2_000_000) - 1_000_000, random.nextInt(2) + 2)
                                .toPlainString())
                        + ", "
                        + orNull(String.valueOf(random.nextGaussian() * 1e9)) + ", "
                        + orNull("TIMESTAMP '"
                                + LocalDateTime.ofEpochSecond(
                                                random.nextInt(), random.nextInt(1_000_000) * 1000, ZoneOffset.UTC)
                                        .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS"))
                                + "'")
                        + ", "
                        + orNull("X'" + HexFormat.of().toHexDigits(random.nextInt()) + "'") + ")";
            case "mix.notes" -> " (id, name, body) VALUES (" + values + ", " + text(9000) + ")";
            default -> " (id, name) VALUES (" + values + ")";
        };
    }

    /**
     * Returns a string literal or NULL. Most strings are short, and one in three has up to {@code maxLength}
     * characters.
     */
    private String text(int maxLength) {
        StringBuilder text = new StringBuilder("v" + ++counter);
        int length = random.nextInt(3) == 0 ? random.nextInt(maxLength) : 10;
        while (text.length() < length) {
            text.append(PIECES[random.nextInt(PIECES.length)]);
        }
        return orNull("'" + text + "'");
    }

    private String orNull(String value) {
        return random.nextInt(8) == 0 ? "NULL" : value;
    }

    private void runRandomDdl() throws SQLException {
        for (int session = 0; session < SESSIONS; session++) {
            end(session, "COMMIT");
        }
        int choice = random.nextInt(5);
        if (choice == 0) {
            source.execute("TRUNCATE TABLE mix.parted");
        } else if (choice == 1) {
            source.execute(
                    "CREATE TABLE mix.new" + ++counter + " (id INT PRIMARY KEY, name VARCHAR(9))",
                    "INSERT INTO mix.new" + counter + " VALUES (1, 'first')");
        } else if (choice == 2 && columnChanges == ColumnChanges.ADD_AND_DROP && !extraColumns.isEmpty()) {
            source.execute("ALTER TABLE mix.items DROP COLUMN " + extraColumns.removeFirst());
        } else {
            extraColumns.add("extra" + ++counter);
            source.execute("ALTER TABLE mix.items ADD " + extraColumns.peekLast() + " INT");
        }
    }

    private void end(int session, String how) throws SQLException {
        run(session, how);
        savepoints.get(session).clear();
    }

    private void run(int session, String sql) throws SQLException {
        try (Statement statement = sessions.get(session).createStatement()) {
            statement.execute(sql);
        } catch (SQLIntegrityConstraintViolationException duplicateKey) {
            // Only the statement is rolled back, and its transaction continues.
            return;
        }
    }
}
