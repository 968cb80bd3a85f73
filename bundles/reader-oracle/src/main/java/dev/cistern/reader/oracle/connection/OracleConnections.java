package dev.cistern.reader.oracle.connection;

import dev.cistern.api.reader.Source;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.support.jdbc.JdbcConnections;
import java.time.Duration;

/** Opens the reader's sessions, all with the same formats. Closing it breaks them. */
public final class OracleConnections implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** LogMiner is silent while it reads through redo that holds nothing wanted. */
    private static final Duration MINING_PATIENCE = Duration.ofMinutes(30);

    /** The default formats drop the century, the era and the time of day. */
    private static final String FORMATS = """
            ALTER SESSION SET NLS_CALENDAR = 'GREGORIAN' NLS_DATE_FORMAT = 'SYYYY-MM-DD HH24:MI:SS'
              NLS_TIMESTAMP_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9'
              NLS_TIMESTAMP_TZ_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM'
              NLS_NUMERIC_CHARACTERS = '.,' NLS_SORT = 'BINARY' NLS_COMP = 'BINARY'""";

    private final JdbcConnections database;

    public OracleConnections(Source source) {
        database = new JdbcConnections(OracleEndpoint.of(source));
    }

    /** A session where the tables are. */
    public JdbcSession open() {
        return formatted(database.open(PATIENCE));
    }

    /** A session where the redo is, which for a pluggable database is the root. */
    public JdbcSession openAtRedo(OracleServerInfo facts) {
        JdbcSession session = database.open(MINING_PATIENCE);
        if (facts.pluggable()) {
            session.execute("ALTER SESSION SET CONTAINER = CDB$ROOT");
        }
        return formatted(session);
    }

    @Override
    public void close() {
        database.close();
    }

    private static JdbcSession formatted(JdbcSession session) {
        session.execute(FORMATS);
        session.execute("ALTER SESSION SET TIME_ZONE = '+00:00'");
        return session;
    }
}
