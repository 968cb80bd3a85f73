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
    private static final int NETWORK_TIMEOUT_MILLIS = 120_000;

    private final Dialect dialect;
    private volatile @Nullable Connection jdbc;
    private volatile boolean aborted;
    private boolean holdsTableLocks;
    private String prologue = "";
    private boolean prologueSent;
    private boolean pooled;

    public TargetConnection(Dialect dialect) {
        this.dialect = dialect;
    }

    public Dialect dialect() {
        return dialect;
    }

    public TargetErrors errors() {
        return new TargetErrors(dialect);
    }

    public void open() throws SQLException {
        Connection opened = dialect.connect();
        jdbc = opened;
        if (aborted) {
            abort();
        }
        opened.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        dialect.initSession(this);
        opened.setAutoCommit(false);
    }

    /** Adds statements that run at the start of each further transaction. */
    public void addToPrologue(String sql) {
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
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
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
        try (PreparedStatement statement = jdbc().prepareStatement(sql)) {
            dialect.bind(statement, values);
            return statement.executeUpdate();
        }
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = jdbc().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** For what works on a whole table, and may take hours. */
    public void executeWithoutTimeout(String sql) throws SQLException {
        jdbc().setNetworkTimeout(Runnable::run, 0);
        execute(sql);
        holdsTableLocks = true;
        jdbc().setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
    }

    /** Whether its transaction has worked on a whole table, so that DDL on another connection might wait for it. */
    public boolean holdsTableLocks() {
        return holdsTableLocks;
    }

    public void commit() throws SQLException {
        requireNonNull(jdbc).commit();
        holdsTableLocks = false;
        prologueSent = false;
    }

    /** Breaks the connection, from any thread. */
    public void abort() {
        aborted = true;
        closeWith(dialect::abort);
    }

    /** The server rolls back what is open. */
    @Override
    public void close() {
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

    public Connection jdbc() throws SQLException {
        Connection open = requireNonNull(jdbc);
        if (!prologueSent && !prologue.isEmpty()) {
            prologueSent = true;
            execute(prologue);
        }
        return open;
    }
}
