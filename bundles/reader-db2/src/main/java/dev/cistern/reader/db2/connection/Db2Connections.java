package dev.cistern.reader.db2.connection;

import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.support.jdbc.JdbcConnections;
import java.time.Duration;

/** Opens the reader's JDBC sessions. Any thread may close this object, which aborts them. */
public final class Db2Connections implements AutoCloseable {
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(5);

    private final JdbcConnections connections;

    public Db2Connections(Db2Endpoint endpoint) {
        connections = new JdbcConnections(endpoint);
    }

    /** By default Db2 waits for a lock forever, and uncommitted DDL holds locks in the catalogue. */
    public JdbcSession open() {
        JdbcSession session = connections.open(QUERY_TIMEOUT);
        session.execute("SET CURRENT LOCK TIMEOUT 2");
        return session;
    }

    @Override
    public void close() {
        connections.close();
    }
}
