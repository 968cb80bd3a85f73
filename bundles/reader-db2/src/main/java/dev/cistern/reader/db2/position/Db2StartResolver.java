package dev.cistern.reader.db2.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.db2.connection.Db2Errors;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.support.capture.PollTimer;
import java.time.Duration;
import java.util.Locale;

/**
 * Resolves the {@code start} setting or a reposition target to a position. Transactions that are open at the start
 * began earlier, so the position's restart LRI may lie before the start.
 */
public record Db2StartResolver(String text) {
    private static final String EARLIEST = "earliest";
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final int POLLS_BEFORE_FALLBACK = 10;

    /** Validates the text, without connecting. */
    public static Db2StartResolver parse(String text) {
        if (!text.matches("(?i)|now|" + EARLIEST + "|" + Lri.TEXT_PATTERN + "/" + Lri.TEXT_PATTERN)) {
            throw CisternException.invalid(
                    "The Db2 reader cannot start at '" + text + "'",
                    "Give now, earliest, or a store's position such as 163c.5148b/163c.5148c");
        }
        return new Db2StartResolver(text.toLowerCase(Locale.ROOT));
    }

    public Db2Position resolve(ReadLogApi api, Db2ServerInfo serverInfo, Capture capture, PollTimer pollTimer) {
        ReadLogApi.Status first = api.status();
        int slash = text.indexOf('/');
        if (slash > 0) {
            return new Db2Position(
                    serverInfo.identity(), Lri.parse(text.substring(0, slash)), Lri.parse(text.substring(slash + 1)));
        }
        if (text.equals(EARLIEST)) {
            return new Db2Position(serverInfo.identity(), first.initial(), first.initial());
        }
        // Db2 reports the oldest open transaction by its LSN, but reads only from an LRI that it has returned. So wait
        // for the open transactions to end, or else fall back to the first LRI since the database was activated.
        ReadLogApi.Status latest = first;
        for (int polls = 0;
                Long.compareUnsigned(latest.oldestInFlightLsn(), first.end().part2()) < 0;
                polls++) {
            if ((latest.oldestInFlightLsn() == 0 || polls == POLLS_BEFORE_FALLBACK)
                    && isReadable(api, first.initial())) {
                return new Db2Position(serverInfo.identity(), first.initial(), latest.end());
            }
            if (latest.oldestInFlightLsn() == 0) {
                capture.warn(
                        "start",
                        "Db2 did not report which transactions were open at the start. If any were, their earlier changes are missing.");
                return new Db2Position(serverInfo.identity(), latest.end(), latest.end());
            }
            capture.warn(
                    "start",
                    "The store waits for open transactions to end, since their first log records may no longer exist.");
            pollTimer.pause(POLL_INTERVAL);
            capture.warn("start", null);
            latest = api.status();
        }
        return new Db2Position(serverInfo.identity(), first.end(), latest.end());
    }

    private static boolean isReadable(ReadLogApi api, Lri lri) {
        try {
            api.read(lri);
            return true;
        } catch (CisternException e) {
            if (!Db2Errors.isLogMissing(e)) {
                throw e;
            }
            return false;
        }
    }
}
