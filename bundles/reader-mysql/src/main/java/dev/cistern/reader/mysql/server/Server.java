package dev.cistern.reader.mysql.server;

import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/** Opens connections to one server. Closing it, from any thread, breaks all that are open and refuses new ones. */
public final class Server {
    /** What is asked over an ordinary connection. */
    @FunctionalInterface
    public interface Question<T> {
        T ask(Connection connection) throws SQLException;
    }

    private static final int CONNECT_TIMEOUT_MILLIS = 5000;
    private static final int QUESTION_TIMEOUT_MILLIS = 120_000;

    private final Endpoint endpoint;
    /** Each open connection, with the way to break it. */
    private final Map<Object, AutoCloseable> open = new ConcurrentHashMap<>();

    private volatile boolean closed;

    public Server(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Asks on a connection of its own: questions are rare, and an idle connection would time out. */
    public <T> T ask(Question<T> question) {

        try (Connection connection = Driver.connect(configuration())) {
            track(() -> connection.abort(Runnable::run), connection);
            try {
                return question.ask(connection);
            } finally {
                open.remove(connection);
            }
        } catch (SQLException e) {
            throw ServerErrors.of(endpoint, e);
        }
    }

    /** The log from a point on, waiting at its end. */
    public BinlogStream follow(long serverId, LogPoint from) {
        return BinlogStream.from(connect(), serverId, from);
    }

    /** The transactions that are not in a set, waiting at the log's end. */
    public BinlogStream follow(long serverId, GtidSet processed) {
        return BinlogStream.after(connect(), serverId, processed);
    }

    /** The log from a point to its present end. */
    public BinlogStream scan(LogPoint from) {
        return follow(0, from);
    }

    public void close() {
        closed = true;
        open.values().forEach(ReplicaConnection::closeQuietly);
    }

    private Configuration configuration() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user", endpoint.user(),
                "password", endpoint.password(),
                // Needed for caching_sha2_password after every restart of the server.
                "allowPublicKeyRetrieval", "true",
                "allowLocalInfile", "false",
                "connectTimeout", String.valueOf(CONNECT_TIMEOUT_MILLIS),
                "socketTimeout", String.valueOf(QUESTION_TIMEOUT_MILLIS)));
        return Configuration.parse("jdbc:mariadb://" + endpoint + "/", properties);
    }

    private ReplicaConnection connect() {
        open.keySet().removeIf(connection -> connection instanceof Socket socket && socket.isClosed());
        Socket socket = new Socket();
        track(socket, socket);
        return new ReplicaConnection(endpoint, socket, CONNECT_TIMEOUT_MILLIS);
    }

    private void track(AutoCloseable breaker, Object connection) {
        open.put(connection, breaker);
        if (closed) {
            close();
        }
    }
}
