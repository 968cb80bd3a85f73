package dev.cistern.reader.oracle.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Times;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a store begins. Transactions that are open at that point began before it, so reading begins earlier still. */
public record OracleStartResolver(String text) {
    private static final Pattern SCNS = Pattern.compile("(?:(\\d{1,18}):)?(\\d{1,18})");
    private static final Set<Integer> NO_SUCH_TIME = Set.of(8180, 8186);
    private static final String OLDEST_OPEN = "SELECT NVL(MIN(START_SCN), 0) FROM GV$TRANSACTION WHERE START_SCN > 0";

    /** Refuses a text that is no start. */
    public static OracleStartResolver parse(String text) {
        OracleStartResolver start = new OracleStartResolver(text.toLowerCase(Locale.ROOT));
        if (!start.isNow()
                && !start.text.equals("earliest")
                && !SCNS.matcher(text).matches()
                && start.time().isEmpty()) {
            throw CisternException.invalid(
                    "The Oracle reader cannot start at '" + text + "'",
                    "Give now, earliest, an SCN, a store's position, or a time with its zone such as 2026-03-01T10:00:00Z");
        }
        return start;
    }

    /** Whether it is known where the transactions began that are open at this point. */
    public boolean knowsOpenTransactions() {
        return isNow() || (SCNS.matcher(text).matches() && text.contains(":"));
    }

    public OraclePosition locate(JdbcSession session, RedoLogCatalogue logs, OracleServerInfo facts) {
        long before = logs.currentScn();
        long from;
        long floor;
        Matcher scns = SCNS.matcher(text);
        if (isNow()) {
            // One that begins after this query is above the SCN before it.
            long oldest = session.first(OLDEST_OPEN, row -> row.getLong(1)).orElseThrow();
            from = oldest == 0 ? before : Math.min(before, oldest);
            floor = logs.currentScn();
        } else if (text.equals("earliest")) {
            from = earliest(logs);
            floor = from - 1;
        } else {
            floor = scns.matches() ? Long.parseLong(scns.group(2)) : scnAt(time().orElseThrow(), session);
            from = Math.min(
                    floor,
                    scns.matches() && scns.group(1) != null
                            ? Long.parseLong(scns.group(1))
                            : Math.max(earliest(logs), logBefore(floor, logs)));
        }
        if (floor > logs.currentScn()) {
            throw CisternException.fatal("The database has not reached SCN " + floor, "Check url, or choose now");
        }
        Map<Integer, Long> sequences = new TreeMap<>();
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            logs.sequenceAt(thread, from).ifPresent(sequence -> sequences.put(thread.number(), sequence));
        }
        return new OraclePosition(facts.identity(), sequences, from, floor, floor, Map.of());
    }

    public boolean isNow() {
        return text.isEmpty() || text.equals("now");
    }

    private Optional<Instant> time() {
        return Times.parse(text);
    }

    /** The first SCN from which no thread's redo is missing. */
    private static long earliest(RedoLogCatalogue logs) {
        long oldest = Long.MAX_VALUE;
        long complete = 0;
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            List<RedoLogCatalogue.Span> history = logs.history(thread.number());
            long first =
                    history.isEmpty() ? thread.disabledAt() : history.get(0).firstScn();
            oldest = history.isEmpty() ? oldest : Math.min(oldest, first);
            complete = first > thread.enabledAt() ? Math.max(complete, first) : complete;
        }
        return Math.max(oldest, complete);
    }

    /** The first SCN of the log before the one that holds an SCN, which covers all but long transactions. */
    private static long logBefore(long scn, RedoLogCatalogue logs) {
        long first = scn;
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            List<RedoLogCatalogue.Span> older = logs.history(thread.number()).stream()
                    .filter(log -> log.firstScn() <= scn)
                    .toList();
            if (thread.enabled() && !older.isEmpty()) {
                first = Math.min(first, older.get(Math.max(0, older.size() - 2)).firstScn());
            }
        }
        return first;
    }

    private static long scnAt(Instant time, JdbcSession session) {

        try {
            return session.first(
                            "SELECT TIMESTAMP_TO_SCN(?) FROM DUAL",
                            row -> row.getLong(1),
                            LocalDateTime.ofInstant(time, OracleServerInfo.clockOffset(session)))
                    .orElseThrow();
        } catch (CisternException e) {
            if (!NO_SUCH_TIME.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
            throw CisternException.fatal(
                            "The database knows no SCN for " + time, "Choose a time in the last five days, or an SCN")
                    .because(e);
        }
    }
}
