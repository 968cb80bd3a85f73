package dev.cistern.sink.jdbc.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.sink.jdbc.dialect.Dialect;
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

/** One connection to the target, always within a transaction. */
public final class TargetConnection implements AutoCloseable {
    /** Reads one row of an answer. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(TargetConnection.class);
    private static final int PATIENCE_MILLIS = 120_000;

    private final Dialect dialect;
    private volatile @Nullable Connection connection;
    private volatile boolean aborted;
    private boolean holdsTables;
    private String prologue = "";
    private boolean begun;
    private boolean pooled;

    public TargetConnection(Dialect dialect) {
        this.dialect = dialect;
    }

    public Dialect dialect() {
        return dialect;
    }

    public TargetErrors failures() {
        return new TargetErrors(dialect);
    }

    public void open() throws SQLException {
        Connection opened = dialect.connect();
        connection = opened;
        if (aborted) {
            abort();
        }
        opened.setNetworkTimeout(Runnable::run, PATIENCE_MILLIS);
        dialect.prepare(this);
        opened.setAutoCommit(false);
    }

    /** Adds statements that run at the start of each further transaction. */
    public void beginEachWith(String sql) {
        prologue += sql;
    }

    /** Whether its transactions may run in sessions that others use too. */
    public boolean isPooled() {
        return pooled;
    }

    public void setPooled(boolean isPooled) {
        pooled = isPooled;
    }

    public <T> List<T> query(String sql, RowReader<T> reader, Object... values) throws SQLException {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            dialect.bind(statement, List.of(values));
            try (ResultSet rows = statement.executeQuery()) {
                List<T> read = new ArrayList<>();
                while (rows.next()) {
                    read.add(reader.read(rows));
                }
                return read;
            }
        }
    }

    /** Returns how many rows it found. */
    public int update(String sql, List<Object> values) throws SQLException {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            dialect.bind(statement, values);
            return statement.executeUpdate();
        }
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** For what works on a whole table, and may take hours. */
    public void executeAtLength(String sql) throws SQLException {
        connection().setNetworkTimeout(Runnable::run, 0);
        execute(sql);
        holdsTables = true;
        connection().setNetworkTimeout(Runnable::run, PATIENCE_MILLIS);
    }

    /** Whether its transaction has worked on a whole table, so that DDL on another connection might wait for it. */
    public boolean holdsTables() {
        return holdsTables;
    }

    public void commit() throws SQLException {
        requireNonNull(connection).commit();
        holdsTables = false;
        begun = false;
    }

    /** Breaks the connection, from any thread. */
    public void abort() {
        aborted = true;
        end(dialect::breakOff);
    }

    /** The server rolls back what is open. */
    @Override
    public void close() {
        end(Connection::close);
    }

    private interface Ending {
        void of(Connection open) throws SQLException;
    }

    private void end(Ending ending) {
        Connection open = connection;
        try {
            if (open != null) {
                ending.of(open);
            }
        } catch (SQLException e) {
            LOG.debug("A connection did not close cleanly", e);
        }
    }

    public Connection connection() throws SQLException {
        Connection open = requireNonNull(connection);
        if (!begun && !prologue.isEmpty()) {
            begun = true;
            execute(prologue);
        }
        return open;
    }
}
