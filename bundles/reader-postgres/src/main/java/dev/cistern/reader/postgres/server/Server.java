package dev.cistern.reader.postgres.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.postgresql.Driver;

/** Opens connections to one database. Closing it, from any thread, breaks all that are open and refuses new ones. */
public final class Server {
    /** No statement of Cistern's waits long for a lock, so none queues up in front of the application's. */
    static final String SHORT_LOCK_WAITS = "SET lock_timeout = '500ms'";

    private static final String ORDINARY_SESSION =
            SHORT_LOCK_WAITS + "; SET search_path = pg_catalog; SET statement_timeout = 0; SET jit = off";
    /** The server prints values under these settings, which a role or a database may have changed. */
    private static final String PRINTING = """
            SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres'; SET bytea_output = 'hex';
            SET extra_float_digits = 3; SET lc_monetary = 'C'; SET search_path = pg_catalog; SET statement_timeout = 0""";

    /** The server asks for a sign of life at half of this, and that is the reader's clock while nothing happens. */
    private static final String REPLICATION_SESSION = PRINTING + "; SET wal_sender_timeout = '10s'";

    /** Row security would hide rows that the stream does not. A sort of the rest of a table must not pass for cheap. */
    private static final String COPYING_SESSION = PRINTING + "; " + SHORT_LOCK_WAITS
            + "; SET row_security = off; SET enable_sort = off; SET jit = off; SET max_parallel_workers_per_gather = 0"
            + "; SET default_transaction_isolation = 'read committed'";

    private final Endpoint endpoint;
    private final List<Sql> open = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    public Server(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    public Sql connect() {
        return connect(Map.of(), ORDINARY_SESSION);
    }

    public Sql connectForCopying() {
        return connect(Map.of(), COPYING_SESSION);
    }

    public Sql connectForReplication() {
        return connect(
                Map.of(
                        "replication",
                        "database",
                        "preferQueryMode",
                        "simple",
                        "socketFactory",
                        BatchingSockets.class.getName()),
                REPLICATION_SESSION);
    }

    public void close() {
        closed = true;
        open.forEach(Sql::abort);
    }

    private Sql connect(Map<String, String> options, String session) {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user", endpoint.user(),
                "password", endpoint.password(),
                "ApplicationName", "cistern",
                "assumeMinServerVersion", "10",
                "connectTimeout", "5",
                "socketTimeout", "5",
                "tcpKeepAlive", "true"));
        properties.putAll(endpoint.tls());
        properties.putAll(options);
        String url = "jdbc:postgresql://" + endpoint.address() + "/" + URLEncoder.encode(endpoint.database(), UTF_8);
        Sql sql;
        Thread thread = Thread.currentThread();
        ClassLoader former = thread.getContextClassLoader();
        try {
            // The driver is a bundle of its own, and sees the socket factory only this way.
            thread.setContextClassLoader(Server.class.getClassLoader());
            sql = new Sql(endpoint, requireNonNull(new Driver().connect(url, properties)));
        } catch (SQLException e) {
            throw ServerErrors.of(endpoint, e);
        } finally {
            thread.setContextClassLoader(former);
        }
        open.removeIf(other -> !other.isOpen());
        open.add(sql);
        if (closed) {
            close();
        }
        // The short timeout was for the login, which nothing else can break off.
        sql.setPatience(Sql.PATIENCE);
        sql.execute(session);
        return sql;
    }
}
