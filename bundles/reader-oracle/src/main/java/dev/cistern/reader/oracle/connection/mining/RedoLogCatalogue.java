package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Reads the redo threads and their log files from the control file's views, which cover all instances of a RAC. */
public record RedoLogCatalogue(JdbcSession session) {
    /**
     * A redo thread, of which each instance has one.
     *
     * @param sequence the sequence number of the thread's current or last log
     * @param open whether its instance is running. A closed thread has no current log.
     * @param lastRedoScn the SCN of the last redo that the thread has written
     * @param flushedScn the SCN below which the thread will write no further commit
     */
    public record RedoThread(
            int number,
            boolean enabled,
            boolean open,
            long sequence,
            long enabledScn,
            long disabledScn,
            long lastRedoScn,
            long flushedScn) {}

    /** A log's sequence number and its first SCN. */
    public record LogStart(long sequence, long firstScn) {}

    private static final String THREADS = """
            SELECT THREAD#, STATUS, ENABLED, SEQUENCE#, ENABLE_CHANGE#, DISABLE_CHANGE#, LAST_REDO_CHANGE#
            FROM V$THREAD ORDER BY THREAD#""";

    private static final String ONLINE = """
            SELECT L.SEQUENCE#, L.STATUS, F.MEMBER, L.FIRST_CHANGE#, L.NEXT_CHANGE#
            FROM V$LOG L JOIN V$LOGFILE F ON F.GROUP# = L.GROUP#
            WHERE L.THREAD# = ? AND L.SEQUENCE# BETWEEN ? AND ? AND L.STATUS IN ('CURRENT', 'ACTIVE', 'INACTIVE')
              AND F.STATUS IS NULL
            ORDER BY F.MEMBER""";

    private static final String ARCHIVED = """
            SELECT A.SEQUENCE#, A.STATUS, A.NAME, A.FIRST_CHANGE#, A.NEXT_CHANGE#
            FROM V$ARCHIVED_LOG A JOIN V$DATABASE D
              ON A.RESETLOGS_CHANGE# = D.RESETLOGS_CHANGE# AND A.RESETLOGS_TIME = D.RESETLOGS_TIME
            WHERE A.THREAD# = ? AND A.SEQUENCE# BETWEEN ? AND ? AND A.STATUS = 'A' AND A.STANDBY_DEST = 'NO'
              AND A.NAME IS NOT NULL
            ORDER BY A.DEST_ID""";

    public long currentScn() {
        return OracleServerInfo.currentScn(session);
    }

    public List<RedoThread> threads() {
        // Read the SCN first: a thread that the next query shows as closed can only write higher SCNs once it reopens.
        long currentScn = currentScn();
        return session.queryRows(
                THREADS,
                row -> new RedoThread(
                        row.getInt(1),
                        !row.getString(3).equals("DISABLED"),
                        row.getString(2).equals("OPEN"),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getString(2).equals("OPEN") ? row.getLong(7) : currentScn));
    }

    /** A redo thread's logs by sequence number. For a log that is both online and archived, the archived copy wins. */
    public Map<Long, RedoLogFile> files(int thread, long first, long last) {
        // Query the online logs first. A log that is archived and overwritten in between is then in one of the results.
        Map<Long, RedoLogFile> files = list(ONLINE, thread, first, last);
        files.putAll(list(ARCHIVED, thread, first, last));
        return files;
    }

    /** A log with up to {@code count} of the logs just before it, as far back as none is missing, oldest first. */
    List<RedoLogFile> endingWith(RedoLogFile last, long count) {
        Map<Long, RedoLogFile> earlier = files(last.thread(), last.sequence() - count, last.sequence() - 1);
        Deque<RedoLogFile> range = new ArrayDeque<>(List.of(last));
        for (RedoLogFile file = earlier.get(last.sequence() - 1);
                file != null;
                file = earlier.get(file.sequence() - 1)) {
            range.addFirst(file);
        }
        return List.copyOf(range);
    }

    /** How far a log is written for certain. */
    record WrittenPart(long lastBlock, long lastScn) {}

    WrittenPart writtenPartOf(RedoLogFile file) {
        if (file.state() != RedoLogFile.State.CURRENT) {
            return new WrittenPart(Integer.toUnsignedLong(-1), file.nextScn() - 1);
        }
        String query =
                "SELECT LAST_REDO_BLOCK, LAST_REDO_CHANGE# FROM V$THREAD WHERE THREAD# = ? AND LAST_REDO_SEQUENCE# = ?";
        return session.queryFirst(
                        query, row -> new WrittenPart(row.getLong(1), row.getLong(2)), file.thread(), file.sequence())
                // The log may have been switched since it was listed.
                .or(() -> Optional.ofNullable(files(file.thread(), file.sequence(), file.sequence())
                                .get(file.sequence()))
                        .filter(listed -> listed.state() != RedoLogFile.State.CURRENT)
                        .map(this::writtenPartOf))
                .orElse(new WrittenPart(0, 0));
    }

    /** Whether an online log has not been overwritten yet. */
    public boolean isOnline(RedoLogFile file) {
        return !list(ONLINE, file.thread(), file.sequence(), file.sequence()).isEmpty();
    }

    /** The newest logs of a redo thread that have no gap in their sequence numbers, oldest first. */
    public List<LogStart> contiguousLogs(int thread) {
        NavigableMap<Long, LogStart> all = new TreeMap<>();
        JdbcSession.RowConsumer collect = row -> all.put(row.getLong(1), new LogStart(row.getLong(1), row.getLong(4)));
        for (String query : List.of(ONLINE, ARCHIVED)) {
            session.forEachRow(query, collect, thread, 0, Long.MAX_VALUE);
        }
        long oldest = all.isEmpty() ? 0 : all.lastKey();
        while (all.containsKey(oldest - 1)) {
            oldest--;
        }
        return List.copyOf(all.tailMap(oldest).values());
    }

    /**
     * The sequence number of the log at which to start a redo thread in order to read all its redo from an SCN on.
     * Empty if the thread was disabled by that SCN.
     */
    public OptionalLong sequenceAt(RedoThread thread, long scn) {
        if (!thread.enabled() && thread.disabledScn() <= scn) {
            return OptionalLong.empty();
        }
        if (!thread.open() && thread.lastRedoScn() < scn) {
            return OptionalLong.of(thread.sequence() + 1);
        }
        List<LogStart> logs = contiguousLogs(thread.number());
        if (logs.isEmpty() || logs.get(0).firstScn() > Math.max(scn, thread.enabledScn())) {
            throw CisternException.fatal(
                    "The database no longer has the redo of thread " + thread.number() + " from SCN " + scn + " on",
                    "Restore its archived logs with RMAN, or choose a later start");
        }
        long sequence = logs.get(0).sequence();
        for (LogStart log : logs) {
            sequence = log.firstScn() <= scn ? log.sequence() : sequence;
        }
        return OptionalLong.of(sequence);
    }

    private Map<Long, RedoLogFile> list(String query, int thread, long first, long last) {
        Map<Long, RedoLogFile> files = new HashMap<>();
        JdbcSession.RowConsumer collect = row -> {
            RedoLogFile.State state = switch (row.getString(2)) {
                case "A" -> RedoLogFile.State.ARCHIVED;
                case "CURRENT" -> RedoLogFile.State.CURRENT;
                default -> RedoLogFile.State.FILLED;
            };
            // The current log's NEXT_CHANGE# is a placeholder that does not fit a long.
            RedoLogFile file = new RedoLogFile(
                    thread,
                    row.getLong(1),
                    state,
                    row.getLong(4),
                    state == RedoLogFile.State.CURRENT ? 0 : row.getLong(5),
                    new ArrayList<>());
            files.computeIfAbsent(file.sequence(), sequence -> file).fileNames().add(row.getString(3));
        };
        session.forEachRow(query, collect, thread, first, last);
        return files;
    }
}
