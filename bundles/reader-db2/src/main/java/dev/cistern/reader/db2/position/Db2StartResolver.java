package dev.cistern.reader.db2.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.Db2Errors;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.support.capture.PollTimer;
import java.time.Duration;
import java.util.Locale;

/** Where a store begins. Transactions that are open at that point began before it, so reading begins earlier still. */
public record Db2StartResolver(String text) {
    private static final String EARLIEST = "earliest";
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);
    private static final int PATIENT_LOOKS = 10;

    /** Refuses a text that is no start. */
    public static Db2StartResolver parse(String text) {
        if (!text.matches("(?i)|now|" + EARLIEST + "|" + Lri.FORM + "/" + Lri.FORM)) {
            throw CisternException.invalid(
                    "The Db2 reader cannot start at '" + text + "'",
                    "Give now, earliest, or a store's position such as 163c.5148b/163c.5148c");
        }
        return new Db2StartResolver(text.toLowerCase(Locale.ROOT));
    }

    public Db2Position locate(ReadLogApi api, Db2ServerInfo facts, Capture capture, PollTimer pacer) {
        ReadLogApi.Status first = api.status();
        int slash = text.indexOf('/');
        if (slash > 0) {
            return new Db2Position(
                    facts.identity(), Lri.parse(text.substring(0, slash)), Lri.parse(text.substring(slash + 1)));
        }
        if (text.equals(EARLIEST)) {
            return new Db2Position(facts.identity(), first.initial(), first.initial());
        }
        // Db2 takes only positions that it gave. So wait for the open transactions to end, or else go back a long way.
        ReadLogApi.Status now = first;
        for (int looks = 0;
                Long.compareUnsigned(now.oldestOpenLsn(), first.end().part2()) < 0;
                looks++) {
            if ((now.oldestOpenLsn() == 0 || looks == PATIENT_LOOKS) && isReadable(api, first.initial())) {
                return new Db2Position(facts.identity(), first.initial(), now.end());
            }
            if (now.oldestOpenLsn() == 0) {
                capture.warn(
                        "start",
                        "Db2 did not say which transactions were open at the start; any that were have arrived in part.");
                return new Db2Position(facts.identity(), now.end(), now.end());
            }
            capture.warn(
                    "start",
                    "The store waits for the transactions that are open to end, since the log of their start may be gone.");
            pacer.pause(BETWEEN_LOOKS);
            capture.warn("start", null);
            now = api.status();
        }
        return new Db2Position(facts.identity(), first.end(), now.end());
    }

    private static boolean isReadable(ReadLogApi api, Lri place) {
        try {
            api.read(place);
            return true;
        } catch (CisternException e) {
            if (JdbcSession.errorCode(e) != Db2Errors.LOG_MISSING) {
                throw e;
            }
            return false;
        }
    }
}
