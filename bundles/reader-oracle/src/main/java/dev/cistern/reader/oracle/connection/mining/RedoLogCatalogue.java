package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** What the control file says of threads and their logs. These views cover all nodes of a cluster. */
public final class RedoLogCatalogue {
    /**
     * A thread of redo, of which each node has one.
     *
     * @param sequence of its current or last log
     * @param writtenUpTo the SCN below which it will write no further commit
     */
    public record RedoThread(
            int number, boolean enabled, long sequence, long enabledAt, long disabledAt, long writtenUpTo) {}

    /** Where a log begins. */
    public record Span(long sequence, long firstScn) {}

    private static final String THREADS = """
            SELECT THREAD#, STATUS, ENABLED, SEQUENCE#, ENABLE_CHANGE#, DISABLE_CHANGE#, LAST_REDO_CHANGE#
            FROM V$THREAD ORDER BY THREAD#""";

    private static final String ONLINE = """
            SELECT L.SEQUENCE#, L.STATUS, F.MEMBER, L.FIRST_CHANGE#
            FROM V$LOG L JOIN V$LOGFILE F ON F.GROUP# = L.GROUP#
            WHERE L.THREAD# = ? AND L.SEQUENCE# BETWEEN ? AND ? AND L.STATUS IN ('CURRENT', 'ACTIVE', 'INACTIVE')
              AND F.STATUS IS NULL
            ORDER BY F.MEMBER""";

    private static final String ARCHIVED = """
            SELECT A.SEQUENCE#, A.STATUS, A.NAME, A.FIRST_CHANGE#
            FROM V$ARCHIVED_LOG A JOIN V$DATABASE D
              ON A.RESETLOGS_CHANGE# = D.RESETLOGS_CHANGE# AND A.RESETLOGS_TIME = D.RESETLOGS_TIME
            WHERE A.THREAD# = ? AND A.SEQUENCE# BETWEEN ? AND ? AND A.STATUS = 'A' AND A.STANDBY_DEST = 'NO'
              AND A.NAME IS NOT NULL
            ORDER BY A.DEST_ID""";

    private final JdbcSession session;

    public RedoLogCatalogue(JdbcSession session) {
        this.session = session;
    }

    public long currentScn() {
        return OracleServerInfo.currentScn(session);
    }

    public List<RedoThread> threads() {
        // Read first: a thread that is closed after this moment can only write higher ones.
        long now = currentScn();
        return session.rows(
                THREADS,
                row -> new RedoThread(
                        row.getInt(1),
                        !row.getString(3).equals("DISABLED"),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getString(2).equals("OPEN") ? row.getLong(7) : now));
    }

    /** A thread's logs in a range of sequence numbers. Where a log is both online and archived, the archive counts. */
    public Map<Long, RedoLogFile> files(int thread, long first, long last) {
        // In this order, a log that is archived and overwritten meanwhile is in one of the two answers.
        Map<Long, RedoLogFile> files = list(ONLINE, thread, first, last);
        files.putAll(list(ARCHIVED, thread, first, last));
        return files;
    }

    /** Whether an online log has not been overwritten yet. */
    public boolean isOnline(RedoLogFile file) {
        return !list(ONLINE, file.thread(), file.sequence(), file.sequence()).isEmpty();
    }

    /** The unbroken run of logs that ends with a thread's newest, oldest first. */
    public List<Span> history(int thread) {
        NavigableMap<Long, Span> all = new TreeMap<>();
        for (String query : List.of(ONLINE, ARCHIVED)) {
            session.each(
                    query,
                    row -> all.put(row.getLong(1), new Span(row.getLong(1), row.getLong(4))),
                    thread,
                    0,
                    Long.MAX_VALUE);
        }
        long oldest = all.isEmpty() ? 0 : all.lastKey();
        while (all.containsKey(oldest - 1)) {
            oldest--;
        }
        return List.copyOf(all.tailMap(oldest).values());
    }

    /** The log with which to begin a thread in order to read all from an SCN on; empty if it has nothing that late. */
    public OptionalLong sequenceAt(RedoThread thread, long scn) {
        if (!thread.enabled() && thread.disabledAt() <= scn) {
            return OptionalLong.empty();
        }
        List<Span> logs = history(thread.number());
        if (logs.isEmpty() || logs.get(0).firstScn() > Math.max(scn, thread.enabledAt())) {
            throw CisternException.fatal(
                    "The database no longer has the redo of thread " + thread.number() + " from SCN " + scn + " on",
                    "Restore its archived logs with RMAN, or begin later");
        }
        return OptionalLong.of(logs.stream()
                .filter(log -> log.firstScn() <= scn)
                .mapToLong(Span::sequence)
                .max()
                .orElse(logs.get(0).sequence()));
    }

    private Map<Long, RedoLogFile> list(String query, int thread, long first, long last) {
        Map<Long, RedoLogFile> files = new HashMap<>();
        session.each(
                query,
                row -> {
                    RedoLogFile.State state = switch (row.getString(2)) {
                        case "A" -> RedoLogFile.State.ARCHIVED;
                        case "CURRENT" -> RedoLogFile.State.CURRENT;
                        default -> RedoLogFile.State.FILLED;
                    };
                    files.computeIfAbsent(
                                    row.getLong(1),
                                    sequence -> new RedoLogFile(thread, sequence, state, new ArrayList<>()))
                            .copies()
                            .add(row.getString(3));
                },
                thread,
                first,
                last);
        return files;
    }
}
