package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Runs each query on a LogMiner session of its own, and reuses idle sessions. Thread-safe. */
public final class LogMinerPool {
    /** A mining session's memory on the server keeps growing, so sessions are replaced after this time. */
    private static final long MAX_SESSION_AGE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private static final String ADD_LOGFILE =
            "BEGIN SYS.DBMS_LOGMNR.ADD_LOGFILE(LOGFILENAME => ?, OPTIONS => SYS.DBMS_LOGMNR.%s); END;";

    private static final String START_LOGMNR = """
            BEGIN SYS.DBMS_LOGMNR.START_LOGMNR(%sOPTIONS => SYS.DBMS_LOGMNR.DICT_FROM_ONLINE_CATALOG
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

    /** The number of the attempt selects the copy of each log, so that retries rotate through the copies. */
    public void mine(LogMinerQuery query, int attempt) {
        withSession(session -> {
            if (serverInfo.minesInPluggable()) {
                mineRange(session, query);
            } else {
                mineFiles(session, query, attempt);
            }
            session.execute(END_LOGMNR);
            return query;
        });
    }

    /** See {@link RedoLogCatalogue#endingWith}. */
    List<RedoLogFile> logsEndingWith(RedoLogFile last, long count) {
        return withSession(session -> new RedoLogCatalogue(session).endingWith(last, count));
    }

    /** No SCN range is given. Redo can be written later than its SCN suggests, so a range would lose rows. */
    private void mineFiles(JdbcSession session, LogMinerQuery query, int attempt) {
        for (RedoLogFile file : query.files()) {
            session.execute(
                    ADD_LOGFILE.formatted(file.equals(query.files().get(0)) ? "NEW" : "ADDFILE"),
                    file.fileNames().get(attempt % file.fileNames().size()));
        }
        session.execute(START_LOGMNR.formatted(""));
        query.readAdded(session, Optional.of(serverInfo.name()).filter(name -> serverInfo.pluggable()));
        // Mining ends early, and without an error, in an online log that is overwritten meanwhile.
        for (RedoLogFile file : query.files()) {
            if (file.state() != RedoLogFile.State.ARCHIVED && !new RedoLogCatalogue(session).isOnline(file)) {
                session.call(connection -> {
                    throw LogMinerQuery.overwritten(file);
                });
            }
        }
    }

    /** A pluggable database can only mine a range of SCNs. The range hides later redo, so the current log is read only as far as it was written before. */
    private static void mineRange(JdbcSession session, LogMinerQuery query) {
        RedoLogCatalogue logs = new RedoLogCatalogue(session);
        RedoLogFile last = query.files().get(query.files().size() - 1);
        boolean isCurrent = last.state() == RedoLogFile.State.CURRENT;
        RedoLogCatalogue.WrittenPart written = logs.writtenPartOf(last);
        session.execute(
                START_LOGMNR.formatted("STARTSCN => ?, ENDSCN => ?, "),
                query.files().get(0).firstScn(),
                isCurrent ? logs.currentScn() : last.nextScn());
        query.readChosen(session, written);
    }

    private <T> T withSession(Function<JdbcSession, T> work) {
        Miner reused = idle.poll();
        Miner miner = reused != null ? reused : new Miner(connections.openForMining(serverInfo), System.nanoTime());
        boolean reusable = false;
        try {
            T result = work.apply(miner.session());
            reusable = System.nanoTime() - miner.openedNanos() < MAX_SESSION_AGE_NANOS;
            return result;
        } finally {
            if (reusable) {
                idle.add(miner);
            } else {
                miner.session().close();
            }
        }
    }
}
