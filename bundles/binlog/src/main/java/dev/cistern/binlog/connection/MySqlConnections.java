package dev.cistern.binlog.connection;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.mysql.connection.MariaDbDriver;
import dev.cistern.mysql.connection.TlsNegotiator;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;

/**
 * Opens JDBC and replica connections to one server. Any thread may call {@link #close()}, which aborts all open
 * connections and any that are opened later.
 */
public final class MySqlConnections {
    /** Work to run on a JDBC connection. */
    @FunctionalInterface
    public interface JdbcCall<T> {
        T run(Connection connection) throws SQLException;
    }

    /** With this server id a dump stops at the current end of the binlog. With any other id it waits for new events. */
    public static final long NON_BLOCKING_SERVER_ID = 0;

    private static final int CONNECT_TIMEOUT_MILLIS = 5000;
    private static final int QUERY_TIMEOUT_MILLIS = 120_000;

    private final MySqlEndpoint endpoint;
    /** Maps each open connection to the action that aborts it. */
    private final Map<Object, AutoCloseable> openConnections = new ConcurrentHashMap<>();

    private final TlsNegotiator tls;
    private volatile boolean closed;

    public MySqlConnections(MySqlEndpoint endpoint) {
        this(endpoint, new TlsNegotiator(endpoint.tls(), endpoint.host()));
    }

    private MySqlConnections(MySqlEndpoint endpoint, TlsNegotiator tls) {
        this.endpoint = endpoint;
        this.tls = tls;
    }

    /**
     * Runs a call on a new JDBC connection, and decides whether this and later connections use TLS. Use it for the first
     * call to a server.
     */
    private <T> T negotiateAndCall(JdbcCall<T> call) {
        try {
            return runAndClose(tls.negotiate(this::openJdbc), call);
        } catch (SQLException e) {
            throw MySqlErrors.of(endpoint, e);
        }
    }

    /** Runs a call on a new JDBC connection. Calls are rare, and an idle connection would time out between them. */
    public <T> T call(JdbcCall<T> call) {
        try {
            return runAndClose(tls.connect(this::openJdbc), call);
        } catch (SQLException e) {
            throw MySqlErrors.of(endpoint, e);
        }
    }

    /** Runs a query on a new JDBC connection, and returns its rows as text. */
    public List<List<String>> queryRows(String sql) {
        return call(connection -> MySqlServerInfo.queryRows(connection, sql));
    }

    /** As {@link #queryRows}, for the first call to a server. See {@link #negotiateAndCall}. */
    public List<List<String>> negotiateAndQuery(String sql) {
        return negotiateAndCall(connection -> MySqlServerInfo.queryRows(connection, sql));
    }

    /** Reads the server's settings and binlog status. It negotiates TLS, so it can be the first call to a server. */
    public MySqlServerInfo readServerInfo() {
        return negotiateAndCall(
                endpoint.isOceanBase() ? OceanBaseBinlogService::readServerInfo : MySqlServerInfo::read);
    }

    public boolean isOceanBase() {
        return endpoint.isOceanBase();
    }

    /** Starts a dump at a file position. */
    public DumpStream dump(long serverId, BinlogOffset from) {
        return dump(serverId, id -> DumpStream.from(openReplica(), id, from));
    }

    /** Starts a dump of the transactions that are not in the given GTID position. */
    public DumpStream dump(long serverId, GtidPosition processed, boolean mariaDb) {
        return dump(serverId, id -> DumpStream.after(openReplica(), id, processed, mariaDb));
    }

    /** Opens a long-lived connection for text-protocol queries. */
    public QueryConnection openQueryConnection() {
        return new QueryConnection(openReplica().withReadTimeout(QUERY_TIMEOUT_MILLIS));
    }

    /**
     * Returns an instance for the same server and with the same choice of TLS, whose connections are closed
     * independently.
     */
    public MySqlConnections duplicate() {
        return new MySqlConnections(endpoint, tls);
    }

    public void close() {
        closed = true;
        openConnections.values().forEach(ReplicaConnection::closeQuietly);
    }

    /**
     * OceanBase is not known to support non-blocking dumps. There, a blocking dump with a random server id stops at the
     * end position that the server reports.
     */
    private DumpStream dump(long serverId, LongFunction<DumpStream> start) {
        if (serverId != NON_BLOCKING_SERVER_ID || !endpoint.isOceanBase()) {
            return start.apply(serverId);
        }
        BinlogOffset end = call(OceanBaseBinlogService::readBinlogEnd);
        long randomId = ThreadLocalRandom.current().nextLong(1L << 31, 1L << 32);
        return start.apply(randomId).stopAt(end);
    }

    private <T> T runAndClose(Connection connection, JdbcCall<T> call) throws SQLException {
        try (connection) {
            track(() -> MariaDbDriver.abort(connection), connection);
            return call.run(connection);
        } finally {
            openConnections.remove(connection);
        }
    }

    private Connection openJdbc(Map<String, String> tlsOptions) throws SQLException {
        Map<String, String> options = new HashMap<>(tlsOptions);
        options.put("connectTimeout", String.valueOf(CONNECT_TIMEOUT_MILLIS));
        options.put("socketTimeout", String.valueOf(QUERY_TIMEOUT_MILLIS));
        return MariaDbDriver.connect(endpoint.toString(), endpoint.user(), endpoint.password(), options);
    }

    private ReplicaConnection openReplica() {
        openConnections.keySet().removeIf(connection -> connection instanceof Socket socket && socket.isClosed());
        Socket socket = new Socket();
        track(socket, socket);
        return new ReplicaConnection(endpoint, socket, tls, CONNECT_TIMEOUT_MILLIS);
    }

    private void track(AutoCloseable aborter, Object connection) {
        openConnections.put(connection, aborter);
        if (closed) {
            close();
        }
    }
}
