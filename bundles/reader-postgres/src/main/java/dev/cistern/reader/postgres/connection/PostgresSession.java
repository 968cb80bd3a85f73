package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.reader.postgres.position.Timelines;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.postgresql.PGConnection;

/** A connection to the source that applies Cistern's server settings to each statement. One thread uses it. */
public final class PostgresSession extends JdbcSession {
    private static final int OLDEST_VERSION = 13;
    private static final String UNDEFINED_FILE = "58P01";

    /**
     * A query that applies the settings, sent before each statement in the same transaction; empty if none is needed.
     */
    private final String localSettings;

    PostgresSession(PostgresEndpoint endpoint, Connection connection, String localSettings) {
        super(connection, failure -> PostgresErrors.translate(endpoint, failure));
        this.localSettings = localSettings;
    }

    public static String quoteText(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** Refuses a server that is too old, and returns its major version. */
    public int requireKnownVersion() {
        int version = Integer.parseInt(setting("server_version_num")) / 10_000;
        if (version < OLDEST_VERSION) {
            throw CisternException.fatal(
                    "The server is PostgreSQL " + version, "Use version " + OLDEST_VERSION + " or later");
        }
        return version;
    }

    /** Refuses a server that cannot be captured, and returns its major version. */
    public int requireLogicalDecoding() {
        int version = requireKnownVersion();
        if (isStandby()) {
            throw CisternException.retry(
                    "The server is a standby", "Point url at the primary, or list all hosts in it");
        }
        String level = setting("wal_level");
        if (!level.equals("logical")) {
            throw CisternException.fatal(
                    "The server's wal_level is " + level + ", so its log does not hold the changed rows",
                    "Restart it after this, and then start the store: "
                            + PostgresHosting.of(this).enableLogicalDecoding());
        }
        return version;
    }

    @Override
    public void executeText(String sql) {
        super.executeText(localSettings + sql);
    }

    /** Begins a read-only transaction for {@link #copy}, and runs its first statement. */
    public void beginReadOnly(String sql) {
        super.executeText("BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;" + localSettings + sql);
    }

    /** Runs queries that all see the same state of the database. After a failure, the session must be closed. */
    public <T> T inOneSnapshot(Supplier<T> queries) {
        super.executeText("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        T result = queries.get();
        super.executeText("COMMIT");
        return result;
    }

    /** Reads the end of the WAL. The query takes a transaction id, so that its commit makes the server flush that far. */
    public long flushedEndOfWal() {
        return queryOne("SELECT pg_current_wal_insert_lsn() - '0/0', pg_current_xact_id()", row -> row.getLong(1));
    }

    /**
     * Streams a query's rows as lines in COPY's text format, and returns their number. Each line is valid only during
     * the callback. If the callback returns false, the connection is aborted, since nothing else stops a COPY early.
     */
    public int copy(String query, Predicate<ByteReader> lines) {
        return call(open -> {
            CopyFrameReader frames = new CopyFrameReader(
                    open, open.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT"));
            ByteReader line = new ByteReader();
            int count = 0;
            while (isOpen() && frames.hasNext()) {
                frames.awaitNext();
                frames.reserveMemory();
                frames.read(line);
                if (frames.isOversized()) {
                    throw HeapLimit.tooLarge("A row", frames.size());
                }
                count++;
                if (!lines.test(line)) {
                    abort();
                }
            }
            return count;
        });
    }

    /** Returns the first row of a query that always has one. */
    public <T> T queryOne(String sql, RowReader<T> reader, Object... parameters) {
        return queryRows(sql, reader, parameters).get(0);
    }

    public String setting(String name) {
        return queryOne("SELECT current_setting(?)", row -> row.getString(1), name);
    }

    public boolean isStandby() {
        return queryOne("SELECT pg_is_in_recovery()", row -> row.getBoolean(1));
    }

    /** Reads the history of the current timeline. Only a replication connection can do this. */
    public Timelines timelines(long current) {
        try {
            String history = current == 1 ? "" : queryOne("TIMELINE_HISTORY " + current, row -> row.getString(2));
            return Timelines.parse(history, current);
        } catch (CisternException e) {
            // pg_resetwal can leave a timeline without a history file.
            if (PostgresErrors.stateOf(e).equals(UNDEFINED_FILE)) {
                return Timelines.parse("", current);
            }
            throw e;
        }
    }

    @Override
    protected PreparedStatement prepare(Connection open, String sql) throws SQLException {
        return open.prepareStatement(localSettings + sql);
    }

    @Override
    protected ResultSet executeQuery(PreparedStatement statement) throws SQLException {
        statement.execute();
        if (!localSettings.isEmpty()) {
            statement.getMoreResults();
        }
        return statement.getResultSet();
    }

    @Override
    protected void abort(Connection open) throws SQLException {
        super.abort(open);
        // Only close() unregisters the connection from the driver's cleaner, which would pin this bundle's class
        // loader.
        open.close();
    }
}
