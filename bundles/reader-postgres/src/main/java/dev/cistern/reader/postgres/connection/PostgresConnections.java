package dev.cistern.reader.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.postgresql.Driver;

/** Opens connections to one database. Closing it, from any thread, breaks all that are open and refuses new ones. */
public final class PostgresConnections {
    private static final String SYNTAX_ERROR = "42601";

    private final PostgresEndpoint endpoint;
    private final List<PostgresSession> open = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    public PostgresConnections(PostgresEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    public PostgresSession connect() {
        return connect(Map.of(), SessionSettings.ORDINARY.statement());
    }

    public PostgresSession connectForCopying() {
        return connect(Map.of(), SessionSettings.COPYING.statement());
    }

    public PostgresSession connectForReplication() {
        PostgresSession sql = connect(
                Map.of(
                        "replication",
                        "database",
                        "preferQueryMode",
                        "simple",
                        "socketFactory",
                        BatchingSocketFactory.class.getName()),
                "");
        try {
            // Only a session that is not pooled knows this command, so it comes before any setting.
            sql.execute("IDENTIFY_SYSTEM");
        } catch (CisternException e) {
            throw PostgresErrors.stateOf(e).equals(SYNTAX_ERROR)
                    ? PostgresErrors.pooled(endpoint).because(e)
                    : e;
        }
        sql.execute(SessionSettings.REPLICATION.statement());
        return sql;
    }

    public void close() {
        closed = true;
        open.forEach(PostgresSession::abort);
    }

    private PostgresSession connect(Map<String, String> options, String localSettings) {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                endpoint.user(),
                "password",
                endpoint.password(),
                "ApplicationName",
                "cistern",
                "assumeMinServerVersion",
                "10",
                "connectTimeout",
                "5",
                "socketTimeout",
                "5",
                "tcpKeepAlive",
                "true",
                "prepareThreshold",
                "0"));
        properties.putAll(endpoint.tls());
        properties.putAll(options);
        String url = "jdbc:postgresql://" + endpoint.address() + "/" + URLEncoder.encode(endpoint.database(), UTF_8);
        PostgresSession sql;
        Thread thread = Thread.currentThread();
        ClassLoader former = thread.getContextClassLoader();
        try {
            // The driver is a bundle of its own, and sees the socket factory only this way.
            thread.setContextClassLoader(PostgresConnections.class.getClassLoader());
            sql = new PostgresSession(endpoint, requireNonNull(new Driver().connect(url, properties)), localSettings);
        } catch (SQLException e) {
            throw PostgresErrors.of(endpoint, e);
        } finally {
            thread.setContextClassLoader(former);
        }
        open.removeIf(other -> !other.isOpen());
        open.add(sql);
        if (closed) {
            close();
        }
        // The short timeout was for the login, which nothing else can break off.
        sql.setPatience(PostgresSession.PATIENCE);

        return sql;
    }
}
