package dev.cistern.sink.jdbc.connection;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.common.jdbc.JdbcSession.RowReader;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to the target, with auto-commit off. One thread uses it, taking turns with a {@link BackgroundWrite}. Any thread may call {@link #abort}. */
public final class TargetConnection implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(TargetConnection.class);
    private static final int NETWORK_TIMEOUT_MILLIS = 120_000;

    private static final int FETCH_ROWS = 1000;

    /** Handles the current row of a result. */
    public interface RowAction {
        void accept(ResultSet row) throws SQLException;
    }

    private final TargetDriver driver;
    private volatile @Nullable Connection jdbc;
    private volatile boolean aborted;
    private boolean holdsTableLocks;
    private String prologue = "";
    private boolean prologueSent;
    private boolean pooled;
    private boolean hasSavepoint;
    private @Nullable BackgroundWrite background;

    public TargetConnection(TargetDriver driver) {
        this.driver = driver;
    }

    public TargetErrors errors() {
        return new TargetErrors(driver);
    }

    public void open() throws SQLException {
        Connection opened = driver.connect();
        jdbc = opened;
        if (aborted) {
            abort();
        }
        opened.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        driver.initSession(this);
        opened.setAutoCommit(false);
    }

    /** Adds statements that run at the start of every later transaction. */
    public void addToPrologue(String sql) {
        prologue += sql;
    }

    /** Whether the connection goes through a pooler, so that other clients share its server sessions. */
    public boolean isPooled() {
        return pooled;
    }

    public void setPooled(boolean isPooled) {
        pooled = isPooled;
    }

    public <T> List<T> query(String sql, RowReader<T> reader, Object... values) throws SQLException {
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
            driver.bind(statement, List.of(values));
            try (ResultSet rows = statement.executeQuery()) {
                List<T> read = new ArrayList<>();
                while (rows.next()) {
                    read.add(reader.read(rows));
                }
                return read;
            }
        }
    }

    /** Passes on each row of a query, as {@link #stream} reads them. */
    public void forEachRow(String sql, List<Object> values, RowAction action) throws SQLException {
        stream(sql, values, rows -> {
            while (rows.next()) {
                action.accept(rows);
            }
            return rows;
        });
    }

    /** Streams the rows of a query, which may take hours to find them. The reader gets the result before its first row. */
    public <T> T stream(String sql, List<Object> values, RowReader<T> reader) throws SQLException {
        T result;
        jdbc().setNetworkTimeout(Runnable::run, 0);
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
            statement.setFetchSize(FETCH_ROWS);
            driver.bind(statement, values);
            try (ResultSet rows = statement.executeQuery()) {
                result = reader.read(rows);
            }
        }
        jdbc().setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        return result;
    }

    /** Returns the first row of a query that always has one. */
    public <T> T queryOne(String sql, RowReader<T> reader, Object... values) throws SQLException {
        return query(sql, reader, values).get(0);
    }

    /** Whether a query returns any row. */
    public boolean exists(String sql, Object... values) throws SQLException {
        return !query(sql, row -> true, values).isEmpty();
    }

    /** Returns the number of rows that the statement matched, changed or not. */
    public int update(String sql, List<Object> values) throws SQLException {
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
            driver.bind(statement, values);
            return statement.executeUpdate();
        }
    }

    /** Runs a statement once for each list of values, without waiting for each result before it sends the next. */
    public void updateEach(String sql, List<List<Object>> valueLists) throws SQLException {
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
            for (List<Object> values : valueLists) {
                driver.bind(statement, values);
                statement.addBatch();
            }
            statement.executeBatch();
        } catch (BatchUpdateException e) {
            // The batch's own message quotes all values of the statement.
            throw requireNonNullElse(e.getNextException(), e);
        }
    }

    /** Starts statements and returns at once. The next use of the connection waits for them, and throws their failure. */
    public void runInBackground(BackgroundWrite.Statements statements) throws SQLException {
        awaitBackground();
        background = new BackgroundWrite(statements);
        background.start();
    }

    public void awaitBackground() throws SQLException {
        BackgroundWrite running = background;
        if (running != null && !running.isCurrentThread()) {
            running.join();
            running.throwIfFailed();
            background = null;
        }
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = jdbc().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Sets the savepoint. The previous one is released only now, which saves a round trip. */
    public void setSavepoint() throws SQLException {
        execute((hasSavepoint && driver.product().nestsSavepoints() ? "RELEASE SAVEPOINT batch;" : "")
                + "SAVEPOINT batch");
        hasSavepoint = true;
    }

    public void rollBackToSavepoint() throws SQLException {
        execute("ROLLBACK TO SAVEPOINT batch");
    }

    /** Runs DDL or another statement on a whole table, which may take hours. */
    public void executeWithoutTimeout(String sql) throws SQLException {
        jdbc().setNetworkTimeout(Runnable::run, 0);
        execute(sql);
        holdsTableLocks = true;
        jdbc().setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
    }

    /**
     * Whether the open transaction has run a statement on a whole table. DDL on another connection could then block on
     * this transaction's locks.
     */
    public boolean holdsTableLocks() {
        return holdsTableLocks;
    }

    public void commit() throws SQLException {
        awaitBackground();
        requireNonNull(jdbc).commit();
        holdsTableLocks = false;
        hasSavepoint = false;
        prologueSent = false;
    }

    /** Closes the connection at once, even while another thread is waiting on it. */
    public void abort() {
        aborted = true;
        closeWith(driver::abort);
    }

    /** Closes the connection. The server rolls back an open transaction. */
    @Override
    public void close() {
        if (background != null) {
            abort();
            background.join();
        }
        closeWith(Connection::close);
    }

    private interface Closer {
        void close(Connection open) throws SQLException;
    }

    private void closeWith(Closer closer) {
        Connection open = jdbc;
        try {
            if (open != null) {
                closer.close(open);
            }
        } catch (SQLException e) {
            LOG.debug("A connection did not close cleanly", e);
        }
    }

    /** Returns the driver's connection, after sending the prologue if this transaction has not done so yet. */
    public Connection jdbc() throws SQLException {
        awaitBackground();
        Connection open = requireNonNull(jdbc);
        if (!prologueSent && !prologue.isEmpty()) {
            prologueSent = true;
            execute(prologue);
        }
        return open;
    }
}
