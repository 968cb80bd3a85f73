package dev.cistern.support.jdbc;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.common.jdbc.OpenSessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** Opens sessions on one database. Closing it, from any thread, breaks all that are open and refuses new ones. */
public final class JdbcConnections implements AutoCloseable {
    /** What differs between vendors. */
    public interface Vendor {
        Connection connect() throws SQLException;

        /** Gives a failure a cause and a remedy. */
        CisternException explain(SQLException failure);
    }

    private final Vendor vendor;
    private final OpenSessions sessions = new OpenSessions();

    public JdbcConnections(Vendor vendor) {
        this.vendor = vendor;
    }

    /** Opens a session, which takes a server that is silent for longer than {@code patience} for gone. */
    public JdbcSession open(Duration patience) {
        try {
            JdbcSession session = sessions.add(
                    new JdbcSession(vendor.connect(), e -> vendor.explain(e).because(e)));
            session.setTimeout(patience);
            return session;
        } catch (SQLException e) {
            throw vendor.explain(e).because(e);
        }
    }

    @Override
    public void close() {
        sessions.close();
    }
}
