package dev.cistern.common.jdbc;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the sessions that one connection attempt has opened. Closing it aborts them all, and also any session that is
 * added afterwards. Thread-safe.
 */
public final class OpenSessions implements AutoCloseable {
    private final Set<JdbcSession> sessions = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public <S extends JdbcSession> S add(S session) {
        sessions.removeIf(other -> !other.isOpen());
        sessions.add(session);
        if (closed) {
            close();
        }
        return session;
    }

    @Override
    public void close() {
        closed = true;
        sessions.stream().filter(JdbcSession::isOpen).forEach(JdbcSession::abort);
    }
}
