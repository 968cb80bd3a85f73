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

/**
 * Resolves the {@code start} setting or a reposition target to a position. Transactions that are open at the start
 * began earlier, so mining begins before the start SCN.
 */
public record OracleStartResolver(String text) {
    private static final Pattern SCNS = Pattern.compile("(?:(\\d{1,18}):)?(\\d{1,18})");
    private static final Set<Integer> NO_SUCH_TIME = Set.of(8180, 8186);
    private static final String OLDEST_OPEN = "SELECT NVL(MIN(START_SCN), 0) FROM GV$TRANSACTION WHERE START_SCN > 0";

    /** Validates the text, without connecting. */
    public static OracleStartResolver parse(String text) {
        OracleStartResolver start = new OracleStartResolver(text.toLowerCase(Locale.ROOT));
        boolean keyword = start.isNow() || start.text.equals("earliest");
        if (!keyword && !SCNS.matcher(text).matches() && start.time().isEmpty()) {
            throw CisternException.invalid(
                    "The Oracle reader cannot start at '" + text + "'",
                    "Give now, earliest, an SCN, a store's position, or a time with its zone such as 2026-03-01T10:00:00Z");
        }
        return start;
    }

    /** Whether the first SCN of the oldest open transaction is known, as for {@code now} and for a store's position. */
    public boolean knowsOpenTransactions() {
        return isNow() || (SCNS.matcher(text).matches() && text.contains(":"));
    }

    public OraclePosition resolve(JdbcSession session, RedoLogCatalogue logs, OracleServerInfo serverInfo) {
        long scnBeforeQuery = logs.currentScn();
        long fromScn;
        long startScn;
        Matcher scns = SCNS.matcher(text);
        if (isNow()) {
            // A transaction that begins after this query has an SCN above scnBeforeQuery.
            long oldest = session.queryFirst(OLDEST_OPEN, row -> row.getLong(1)).orElseThrow();
            fromScn = oldest == 0 ? scnBeforeQuery : Math.min(scnBeforeQuery, oldest);
            startScn = logs.currentScn();
        } else if (text.equals("earliest")) {
            fromScn = earliestScn(logs);
            startScn = fromScn - 1;
        } else {
            startScn = scns.matches() ? Long.parseLong(scns.group(2)) : scnAt(time().orElseThrow(), session);
            fromScn = Math.min(
                    startScn,
                    scns.matches() && scns.group(1) != null
                            ? Long.parseLong(scns.group(1))
                            : Math.max(earliestScn(logs), previousLogScn(startScn, logs)));
        }
        if (startScn > logs.currentScn()) {
            throw CisternException.fatal("The database has not reached SCN " + startScn, "Check url, or choose now");
        }
        Map<Integer, Long> sequences = new TreeMap<>();
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            logs.sequenceAt(thread, fromScn).ifPresent(sequence -> sequences.put(thread.number(), sequence));
        }
        return new OraclePosition(serverInfo.identity(), sequences, fromScn, startScn, startScn, Map.of());
    }

    public boolean isNow() {
        return text.isEmpty() || text.equals("now");
    }

    private Optional<Instant> time() {
        return Times.parse(text);
    }

    /** The first SCN from which the redo of every thread is still available. */
    private static long earliestScn(RedoLogCatalogue logs) {
        long oldest = Long.MAX_VALUE;
        long complete = 0;
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            List<RedoLogCatalogue.LogStart> contiguous = logs.contiguousLogs(thread.number());
            long first = contiguous.isEmpty()
                    ? thread.disabledScn()
                    : contiguous.get(0).firstScn();
            oldest = contiguous.isEmpty() ? oldest : Math.min(oldest, first);
            complete = first > thread.enabledScn() ? Math.max(complete, first) : complete;
        }
        return Math.max(oldest, complete);
    }

    /**
     * The first SCN of the log before the log that holds an SCN. Mining from there covers all but long transactions.
     */
    private static long previousLogScn(long scn, RedoLogCatalogue logs) {
        long first = scn;
        for (RedoLogCatalogue.RedoThread thread : logs.threads()) {
            List<RedoLogCatalogue.LogStart> older = logs.contiguousLogs(thread.number()).stream()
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
            LocalDateTime clockTime = LocalDateTime.ofInstant(time, OracleServerInfo.clockOffset(session));
            return session.queryFirst("SELECT TIMESTAMP_TO_SCN(?) FROM DUAL", row -> row.getLong(1), clockTime)
                    .orElseThrow();
        } catch (CisternException e) {
            if (!NO_SUCH_TIME.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
            String remedy = "Choose a time in the last five days, or an SCN";
            throw CisternException.fatal("The database cannot find an SCN for " + time, remedy)
                    .because(e);
        }
    }
}
