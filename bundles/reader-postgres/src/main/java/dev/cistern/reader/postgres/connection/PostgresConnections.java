package dev.cistern.reader.postgres.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.OpenSessions;
import dev.cistern.common.jdbc.PostgresJdbc;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;

/** Opens connections to one database. Any thread may close it, which aborts all open and future connections. */
public final class PostgresConnections implements AutoCloseable {
    private static final String SYNTAX_ERROR = "42601";
    private static final Duration NETWORK_TIMEOUT = Duration.ofMinutes(2);

    private final PostgresEndpoint endpoint;
    private final OpenSessions sessions = new OpenSessions();

    public PostgresConnections(PostgresEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    public PostgresSession connect() {
        return connect(Map.of(), SessionSettings.ORDINARY.statement());
    }

    public PostgresSession connectForSnapshot() {
        return connect(Map.of(), SessionSettings.SNAPSHOT.statement());
    }

    public PostgresSession connectForReplication() {
        String factory = BatchingSocketFactory.class.getName();
        PostgresSession session =
                connect(Map.of("replication", "database", "preferQueryMode", "simple", "socketFactory", factory), "");
        try {
            // Only a real replication connection accepts this command. It runs first, so that no setting is changed in
            // a pooler's shared session.
            session.executeText("IDENTIFY_SYSTEM");
        } catch (CisternException e) {
            throw PostgresErrors.stateOf(e).equals(SYNTAX_ERROR)
                    ? PostgresErrors.pooled(endpoint).because(e)
                    : e;
        }
        session.executeText(SessionSettings.REPLICATION.statement());
        return session;
    }

    @Override
    public void close() {
        sessions.close();
    }

    private PostgresSession connect(Map<String, String> options, String localSettings) {
        Properties properties =
                PostgresJdbc.properties("cistern", endpoint.user(), endpoint.password(), endpoint.tls());
        properties.putAll(Map.of("assumeMinServerVersion", "10", "prepareThreshold", "0"));
        properties.putAll(options);
        String url = PostgresJdbc.url(endpoint.address(), endpoint.database());
        PostgresSession session;
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        try {
            // The driver is a separate bundle, and finds the socket factory only through the context class loader.
            thread.setContextClassLoader(PostgresConnections.class.getClassLoader());
            session =
                    new PostgresSession(endpoint, requireNonNull(new Driver().connect(url, properties)), localSettings);
        } catch (SQLException e) {
            throw PostgresErrors.translate(endpoint, e);
        } finally {
            thread.setContextClassLoader(previous);
        }
        sessions.add(session).setTimeout(NETWORK_TIMEOUT);

        return session;
    }
}
