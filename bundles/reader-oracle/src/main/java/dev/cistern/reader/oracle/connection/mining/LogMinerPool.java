package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Mines single files, each on a session of its own. Thread-safe. */
public final class LogMinerPool {
    /** The server's memory for a mining session grows for as long as that lasts. */
    private static final long SESSION_LIFE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private static final String ADD =
            "BEGIN SYS.DBMS_LOGMNR.ADD_LOGFILE(LOGFILENAME => ?, OPTIONS => SYS.DBMS_LOGMNR.NEW); END;";

    /** No bounds are given: redo can reach the log later than its SCN says, so a window of SCNs would lose rows. */
    private static final String START = """
            BEGIN SYS.DBMS_LOGMNR.START_LOGMNR(OPTIONS => SYS.DBMS_LOGMNR.DICT_FROM_ONLINE_CATALOG
              + SYS.DBMS_LOGMNR.NO_ROWID_IN_STMT + SYS.DBMS_LOGMNR.NO_SQL_DELIMITER); END;""";

    private static final String END = "BEGIN SYS.DBMS_LOGMNR.END_LOGMNR; END;";

    private record Miner(JdbcSession session, long openedNanos) {}

    private final OracleConnections server;
    private final OracleServerInfo facts;
    private final Queue<Miner> idle = new ConcurrentLinkedQueue<>();

    public LogMinerPool(OracleConnections server, OracleServerInfo facts) {
        this.server = server;
        this.facts = facts;
    }

    /** Passes on the rows that follow an address in one copy of a log, and those that have none. */
    public void mine(RedoLogFile file, String copy, long after, Consumer<RedoRow> sink) {
        Miner reused = idle.poll();
        Miner miner = reused != null ? reused : new Miner(server.openAtRedo(facts), System.nanoTime());
        JdbcSession session = miner.session();
        boolean reusable = false;
        try {
            session.execute(ADD, copy);
            session.execute(START);
            new LogMinerQuery(file, after, sink).read(session, facts);
            session.execute(END);
            reusable = System.nanoTime() - miner.openedNanos() < SESSION_LIFE_NANOS;
        } finally {
            if (reusable) {
                idle.add(miner);
            } else {
                session.close();
            }
        }
    }
}
