package dev.cistern.binlog.connection;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.mysql.connection.MariaDbDriver;
import dev.cistern.mysql.connection.TlsOptions;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;

/** Opens connections to one server. Closing it, from any thread, breaks all that are open and refuses new ones. */
public final class MySqlConnections {
    /** What is asked over an ordinary connection. */
    @FunctionalInterface
    public interface Question<T> {
        T ask(Connection connection) throws SQLException;
    }

    /** The id under which a dump ends at the log's present end, where any other waits. */
    public static final long TO_THE_END = 0;

    private static final int CONNECT_TIMEOUT_MILLIS = 5000;
    private static final int QUESTION_TIMEOUT_MILLIS = 120_000;

    private final MySqlEndpoint endpoint;
    /** Each open connection, with the way to break it. */
    private final Map<Object, AutoCloseable> open = new ConcurrentHashMap<>();

    private volatile boolean closed;
    private boolean secure;

    public MySqlConnections(MySqlEndpoint endpoint) {
        this.endpoint = endpoint;
        TlsOptions.Mode mode = endpoint.tls().mode();
        // Encrypting loopback costs time and protects nothing, so that waits until the server insists.
        secure = mode == TlsOptions.Mode.PREFERRED ? !endpoint.isLoopback() : mode != TlsOptions.Mode.DISABLED;
    }

    /** Asks the first question, which settles whether TLS is used where it is only preferred. */
    public <T> T greet(Question<T> question) {
        if (secure) {
            // The driver would pass over a file that it cannot read.
            endpoint.tls().context();
        }
        try {
            return ask(question);
        } catch (CisternException first) {
            if (endpoint.tls().mode() != TlsOptions.Mode.PREFERRED
                    || !(secure ? MySqlErrors.concernsTls(first) : MySqlErrors.mayWantTls(first))) {
                throw first;
            }
            secure = !secure;
            try {
                return ask(question);
            } catch (CisternException second) {
                throw secure && MySqlErrors.concernsTls(second) ? first : second;
            }
        }
    }

    /** Asks on a connection of its own: questions are rare, and an idle connection would time out. */
    public <T> T ask(Question<T> question) {
        try (Connection connection = open()) {
            track(() -> MariaDbDriver.breakOff(connection), connection);
            try {
                return question.ask(connection);
            } finally {
                open.remove(connection);
            }
        } catch (SQLException e) {
            throw MySqlErrors.of(endpoint, e);
        }
    }

    /** Reads the facts, as the first question. */
    public MySqlServerInfo facts() {
        return greet(endpoint.isOceanBase() ? OceanBaseBinlogService::facts : MySqlServerInfo::read);
    }

    public boolean isOceanBase() {
        return endpoint.isOceanBase();
    }

    /** The log from a point on. */
    public DumpStream dump(long serverId, BinlogOffset from) {
        return dump(serverId, id -> DumpStream.from(connect(), id, from));
    }

    /** The transactions that are not in a set. */
    public DumpStream dump(long serverId, GtidPosition processed, boolean mariaDb) {
        return dump(serverId, id -> DumpStream.after(connect(), id, processed, mariaDb));
    }

    /** A connection for many queries. */
    public QueryConnection queries() {
        return new QueryConnection(connect().withPatience(QUESTION_TIMEOUT_MILLIS));
    }

    /** The same server, reached in the same way, to be closed by itself. */
    public MySqlConnections twin() {
        MySqlConnections twin = new MySqlConnections(endpoint);
        twin.secure = secure;
        return twin;
    }

    public void close() {
        closed = true;
        open.values().forEach(ReplicaConnection::closeQuietly);
    }

    /** OceanBase is not known to end a dump by itself, so there it is cut off at the end that the server names. */
    private DumpStream dump(long serverId, LongFunction<DumpStream> start) {
        if (serverId != TO_THE_END || !endpoint.isOceanBase()) {
            return start.apply(serverId);
        }
        BinlogOffset end = ask(OceanBaseBinlogService::end);
        return start.apply(ThreadLocalRandom.current().nextLong(1L << 31, 1L << 32))
                .endingAt(end);
    }

    private Connection open() throws SQLException {
        Map<String, String> options = new HashMap<>(secure ? endpoint.tls().driverOptions() : Map.of());
        options.put("connectTimeout", String.valueOf(CONNECT_TIMEOUT_MILLIS));
        options.put("socketTimeout", String.valueOf(QUESTION_TIMEOUT_MILLIS));
        return MariaDbDriver.connect(endpoint.toString(), endpoint.user(), endpoint.password(), options);
    }

    private ReplicaConnection connect() {
        open.keySet().removeIf(connection -> connection instanceof Socket socket && socket.isClosed());
        Socket socket = new Socket();
        track(socket, socket);
        return new ReplicaConnection(endpoint, socket, secure, CONNECT_TIMEOUT_MILLIS);
    }

    private void track(AutoCloseable breaker, Object connection) {
        open.put(connection, breaker);
        if (closed) {
            close();
        }
    }
}
