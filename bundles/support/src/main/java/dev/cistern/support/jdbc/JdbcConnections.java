package dev.cistern.support.jdbc;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.common.jdbc.OpenSessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Opens sessions on one database. Any thread may close this object, which aborts all open sessions and makes further
 * calls of {@link #open} fail.
 */
public final class JdbcConnections implements AutoCloseable {
    /** The vendor-specific part: how to connect, and what each error means. */
    public interface Vendor {
        Connection connect() throws SQLException;

        /** Converts a driver's error to an exception that states the cause and the remedy. */
        CisternException translate(SQLException failure);
    }

    private final Vendor vendor;
    private final OpenSessions sessions = new OpenSessions();

    public JdbcConnections(Vendor vendor) {
        this.vendor = vendor;
    }

    /** Rejects a source whose {@code user} setting is empty, without connecting. */
    public static void requireUser(Source source) {
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
    }

    /** Opens a session that fails if the server is silent for longer than the timeout. */
    public JdbcSession open(Duration timeout) {
        try {
            JdbcSession session =
                    new JdbcSession(vendor.connect(), e -> vendor.translate(e).because(e));
            sessions.add(session).setTimeout(timeout);
            return session;
        } catch (SQLException e) {
            throw vendor.translate(e).because(e);
        }
    }

    @Override
    public void close() {
        sessions.close();
    }
}
