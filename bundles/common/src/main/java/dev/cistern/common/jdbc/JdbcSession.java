package dev.cistern.common.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wraps one JDBC connection, and converts its {@link SQLException}s to unchecked failures with a translator that the
 * owner supplies. Only one thread may use a session, but any thread may call {@link #abort()}.
 */
public class JdbcSession implements AutoCloseable {
    /** An operation on the underlying JDBC connection. */
    @FunctionalInterface
    public interface Call<T> {
        T apply(Connection connection) throws SQLException;
    }

    /** Converts the current row of a result set to a value. */
    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Processes the current row of a result set. */
    @FunctionalInterface
    public interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(JdbcSession.class);
    private static final int FETCH_ROWS = 1000;

    private final Connection connection;
    private final Function<SQLException, RuntimeException> translator;
    private volatile boolean closed;

    public JdbcSession(Connection connection, Function<SQLException, RuntimeException> translator) {
        this.connection = connection;
        this.translator = translator;
    }

    /**
     * Returns the vendor's error code of the first {@link SQLException} among a failure's causes; 0 if there is none.
     */
    public static int errorCode(Throwable failure) {
        return CisternException.chainOf(failure).stream()
                .filter(SQLException.class::isInstance)
                .mapToInt(cause -> ((SQLException) cause).getErrorCode())
                .findFirst()
                .orElse(0);
    }

    /** Returns a column as text, or the empty string if it is SQL NULL. */
    public static String textOrEmpty(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }

    public <T> T call(Call<T> call) {
        try {
            return call.apply(connection);
        } catch (SQLException e) {
            throw translator.apply(e);
        }
    }

    /** Runs SQL text verbatim: the driver does not interpret question marks or JDBC escapes in it. */
    public void executeText(String sql) {
        call(open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    public void execute(String sql, Object... parameters) {
        call(open -> {
            try (PreparedStatement statement = prepare(open, sql)) {
                bind(statement, parameters);
                return statement.execute();
            }
        });
    }

    /** Runs a query and streams its rows, so the result may be larger than memory. */
    public void forEachRow(String sql, RowConsumer consumer, Object... parameters) {
        forEachRowUntil(() -> false, sql, consumer, parameters);
    }

    /** Like {@link #forEachRow}, but drops the remaining rows once a condition holds. */
    public void forEachRowUntil(BooleanSupplier isDone, String sql, RowConsumer consumer, Object... parameters) {
        call(open -> {
            try (PreparedStatement statement = prepare(open, sql)) {
                bind(statement, parameters);
                try (ResultSet result = executeQuery(statement)) {
                    while (!isDone.getAsBoolean() && result.next()) {
                        consumer.accept(result);
                    }
                }
                return true;
            }
        });
    }

    public <T> List<T> queryRows(String sql, RowReader<T> reader, Object... parameters) {
        List<T> rows = new ArrayList<>();
        forEachRow(sql, row -> rows.add(reader.read(row)), parameters);
        return rows;
    }

    public <T> Optional<T> queryFirst(String sql, RowReader<T> reader, Object... parameters) {
        return queryRows(sql, reader, parameters).stream().findFirst();
    }

    /** Sets how long to wait for a response from the server before the connection fails. Zero means no limit. */
    public void setTimeout(Duration timeout) {
        call(open -> {
            open.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
            return true;
        });
    }

    public boolean isOpen() {
        return !closed;
    }

    /** Closes the connection in an orderly way. The server rolls back any open transaction. */
    @Override
    public void close() {
        closed = true;
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("A connection did not close cleanly", e);
        }
    }

    /** Breaks the connection, even while another thread is blocked on it. */
    public void abort() {
        closed = true;
        try {
            abort(connection);
        } catch (SQLException e) {
            LOG.debug("A connection could not be aborted", e);
        }
    }

    protected void abort(Connection open) throws SQLException {
        open.abort(Runnable::run);
    }

    protected PreparedStatement prepare(Connection open, String sql) throws SQLException {
        return open.prepareStatement(sql);
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }

    protected ResultSet executeQuery(PreparedStatement statement) throws SQLException {
        statement.setFetchSize(FETCH_ROWS);
        return statement.executeQuery();
    }
}
