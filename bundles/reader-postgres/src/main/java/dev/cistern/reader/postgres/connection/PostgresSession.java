package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.memory.HeapLimit;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, whose failures have a cause and a remedy. */
public final class PostgresSession {
    /** Reads one row of a result. */
    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    /** A server that is silent for this long is taken for gone. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Logger LOG = LoggerFactory.getLogger(PostgresSession.class);
    private static final int OLDEST_VERSION = 13;

    private final PostgresEndpoint endpoint;
    private final Connection connection;
    /** A query that goes before each statement, in its transaction; empty if there is none. */
    private final String localSettings;

    private volatile boolean aborted;

    PostgresSession(PostgresEndpoint endpoint, Connection connection, String localSettings) {
        this.localSettings = localSettings;
        this.endpoint = endpoint;
        this.connection = connection;
    }

    public static String quoteName(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quoteText(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** Refuses a server that is too old, and returns its major version. */
    public int requireKnownVersion() {
        int version = Integer.parseInt(setting("server_version_num")) / 10_000;
        if (version < OLDEST_VERSION) {
            throw CisternException.fatal(
                    "The server is PostgreSQL " + version, "Use release " + OLDEST_VERSION + " or later");
        }
        return version;
    }

    /** Refuses a server that cannot be captured, and returns its major version. */
    public int requireLogicalDecoding() {
        int version = requireKnownVersion();
        if (rows("SELECT pg_is_in_recovery()", row -> row.getBoolean(1)).get(0)) {
            throw CisternException.retry("The server is a standby", "Point url at the primary");
        }
        String level = setting("wal_level");
        if (!level.equals("logical")) {
            throw CisternException.fatal(
                    "The server's wal_level is " + level + ", so its log does not hold the changed rows",
                    "Run ALTER SYSTEM SET wal_level = logical and restart it; then start the store");
        }
        return version;
    }

    public void execute(String sql) {
        send(localSettings + sql);
    }

    /** Begins a transaction for {@link #copy}, with its first statement. */
    public void beginReadOnly(String sql) {
        send("BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;" + localSettings + sql);
    }

    private void send(String sql) {
        call(open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    public <T> List<T> rows(String sql, RowReader<T> reader, Object... parameters) {
        return call(open -> {
            try (PreparedStatement statement = open.prepareStatement(localSettings + sql)) {
                for (int i = 0; i < parameters.length; i++) {
                    statement.setObject(i + 1, parameters[i]);
                }
                List<T> rows = new ArrayList<>();
                statement.execute();
                if (!localSettings.isEmpty()) {
                    statement.getMoreResults();
                }
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows.add(reader.read(result));
                    }
                }
                return rows;
            }
        });
    }

    /**
     * Passes on a query's rows as lines of COPY's text format, each valid during the call, and counts them. A reader that
     * returns false closes the connection, which alone ends the rows early.
     */
    public int copy(String query, Predicate<ByteReader> lines) {
        return call(open -> {
            CopyFrameReader frames = new CopyFrameReader(
                    open, open.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT"));
            ByteReader line = new ByteReader();
            int count = 0;
            while (isOpen() && frames.hasNext()) {
                frames.awaitNext();
                frames.reserve();
                frames.read(line);
                if (frames.isCutShort()) {
                    throw HeapLimit.refusal("A row", frames.size());
                }
                count++;
                if (!lines.test(line)) {
                    abort();
                }
            }
            return count;
        });
    }

    public boolean isOpen() {
        return !aborted;
    }

    void setPatience(Duration patience) {
        call(open -> {
            open.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
            return patience;
        });
    }

    <T> T call(Call<T> call) {
        try {
            return call.on(connection);
        } catch (SQLException e) {
            throw PostgresErrors.of(endpoint, e);
        }
    }

    void abort() {
        aborted = true;
        try {
            connection.abort(Runnable::run);
            // Only this frees it from the driver's cleaner at once.
            connection.close();
        } catch (SQLException e) {
            LOG.debug("A connection did not close cleanly", e);
        }
    }

    public String setting(String name) {
        return rows("SELECT current_setting(?)", row -> row.getString(1), name).get(0);
    }
}
