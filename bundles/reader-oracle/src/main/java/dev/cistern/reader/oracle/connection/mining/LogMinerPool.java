package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Mines one log file per call, each on a LogMiner session of its own, and reuses idle sessions. Thread-safe. */
public final class LogMinerPool {
    /** A mining session's memory on the server keeps growing, so sessions are replaced after this time. */
    private static final long MAX_SESSION_AGE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private static final String ADD_LOGFILE =
            "BEGIN SYS.DBMS_LOGMNR.ADD_LOGFILE(LOGFILENAME => ?, OPTIONS => SYS.DBMS_LOGMNR.NEW); END;";

    /** No SCN range is given. Redo can be written later than its SCN suggests, so a range would lose rows. */
    private static final String START_LOGMNR = """
            BEGIN SYS.DBMS_LOGMNR.START_LOGMNR(OPTIONS => SYS.DBMS_LOGMNR.DICT_FROM_ONLINE_CATALOG
              + SYS.DBMS_LOGMNR.NO_ROWID_IN_STMT + SYS.DBMS_LOGMNR.NO_SQL_DELIMITER); END;""";

    private static final String END_LOGMNR = "BEGIN SYS.DBMS_LOGMNR.END_LOGMNR; END;";

    private record Miner(JdbcSession session, long openedNanos) {}

    private final OracleConnections connections;
    private final OracleServerInfo serverInfo;
    private final Queue<Miner> idle = new ConcurrentLinkedQueue<>();

    public LogMinerPool(OracleConnections connections, OracleServerInfo serverInfo) {
        this.connections = connections;
        this.serverInfo = serverInfo;
    }

    /**
     * Mines one copy of a log. Passes the rows after a redo address to the sink, and any rollbacks that have no
     * address. The address 0 selects all rows.
     */
    public void mine(RedoLogFile file, String fileName, long afterAddress, Consumer<RedoRow> sink) {
        Miner reused = idle.poll();
        Miner miner = reused != null ? reused : new Miner(connections.openForMining(serverInfo), System.nanoTime());
        JdbcSession session = miner.session();
        boolean reusable = false;
        try {
            session.execute(ADD_LOGFILE, fileName);
            session.execute(START_LOGMNR);
            new LogMinerQuery(file, afterAddress, sink).read(session, serverInfo);
            session.execute(END_LOGMNR);
            reusable = System.nanoTime() - miner.openedNanos() < MAX_SESSION_AGE_NANOS;
        } finally {
            if (reusable) {
                idle.add(miner);
            } else {
                session.close();
            }
        }
    }
}
