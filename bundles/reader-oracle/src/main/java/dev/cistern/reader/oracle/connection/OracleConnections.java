package dev.cistern.reader.oracle.connection;

import dev.cistern.api.reader.Source;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.support.jdbc.JdbcConnections;
import java.time.Duration;

/** Opens the reader's sessions, all with the same NLS formats. Any thread may close this object, which aborts them. */
public final class OracleConnections implements AutoCloseable {
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(5);

    /** LogMiner sends nothing while it scans redo that holds no matching rows, which can take long. */
    private static final Duration MINING_TIMEOUT = Duration.ofMinutes(30);

    /** The default NLS formats would drop the century, the era and the time of day from SQL_REDO. */
    private static final String FORMATS = """
            ALTER SESSION SET NLS_CALENDAR = 'GREGORIAN' NLS_DATE_FORMAT = 'SYYYY-MM-DD HH24:MI:SS'
              NLS_TIMESTAMP_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9'
              NLS_TIMESTAMP_TZ_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM'
              NLS_NUMERIC_CHARACTERS = '.,' NLS_SORT = 'BINARY' NLS_COMP = 'BINARY'""";

    private final JdbcConnections connections;

    public OracleConnections(Source source) {
        connections = new JdbcConnections(new OracleEndpoint(source));
    }

    /** Opens a session in the container that holds the tables. */
    public JdbcSession open() {
        return setFormats(connections.open(QUERY_TIMEOUT));
    }

    /** Opens a session for LogMiner. A common user's session in a pluggable database is switched to the root container. */
    public JdbcSession openForMining(OracleServerInfo serverInfo) {
        JdbcSession session = connections.open(MINING_TIMEOUT);
        if (serverInfo.pluggable() && !serverInfo.minesInPluggable()) {
            session.execute("ALTER SESSION SET CONTAINER = CDB$ROOT");
        }
        return setFormats(session);
    }

    @Override
    public void close() {
        connections.close();
    }

    private static JdbcSession setFormats(JdbcSession session) {
        session.execute(FORMATS);
        session.execute("ALTER SESSION SET TIME_ZONE = '+00:00'");
        return session;
    }
}
