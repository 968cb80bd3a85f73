package dev.cistern.reader.db2.connection;

import static dev.cistern.api.CisternException.fatal;
import static dev.cistern.api.CisternException.retry;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import dev.cistern.support.capture.Messages;
import java.util.Set;

/**
 * Translates sqlcodes, from the JDBC driver or from IBM's library, to exceptions with a cause and a remedy. An unknown
 * sqlcode stops the store, unless its SQLSTATE marks the error as transient.
 */
public final class Db2Errors {
    private static final int LOG_MISSING = -2657;
    private static final int LOG_NOT_FOUND = -1273;

    private static final Set<Integer> BAD_LOGIN = Set.of(-30082, -4214, -1403, -1060);
    private static final Set<Integer> NO_AUTHORITY = Set.of(-551, -552, -1092);
    private static final Set<Integer> UNREACHABLE = Set.of(
            -30081, -30080, -30108, -30061, -4499, -4470, -1776, -1336, -1224, -1117, -1040, -1035, -1032, -1024, -900,
            -20157);

    private Db2Errors() {}

    public static boolean isLogMissing(Throwable failure) {
        return Set.of(LOG_MISSING, LOG_NOT_FOUND).contains(JdbcSession.errorCode(failure));
    }

    /** Whether a statement gave up waiting for a lock. */
    public static boolean isLockTimeout(Throwable failure) {
        return Set.of(-911, -913).contains(JdbcSession.errorCode(failure));
    }

    public static boolean lacksAuthority(Throwable failure) {
        return NO_AUTHORITY.contains(JdbcSession.errorCode(failure));
    }

    static CisternException translate(int sqlcode, String sqlState, String message, Db2Endpoint endpoint) {
        String text = message.replaceAll("\\s+", " ").strip();
        String summary =
                "Db2 at " + endpoint + " returned sqlcode " + sqlcode + (text.isEmpty() ? "" : " (" + text + ")");
        String user = endpoint.source().user();
        if (BAD_LOGIN.contains(sqlcode) || sqlState.startsWith("28")) {
            return new LoginRefusedException(
                    "Db2 at " + endpoint + " refused the login of " + user + ": " + text,
                    "Correct the user and password");
        }
        if (UNREACHABLE.contains(sqlcode) || sqlState.startsWith("08")) {
            return retry(
                    "Cannot reach Db2 at " + endpoint + ": " + text + " (" + sqlcode + ")",
                    "Check the host and port in url, and that the database is up");
        }
        if (NO_AUTHORITY.contains(sqlcode)) {
            return fatal(summary, "Run GRANT DBADM ON DATABASE TO USER " + user);
        }
        return switch (sqlcode) {
            case LogReaderProcess.NO_LIBRARY -> missingLibrary(endpoint, "cannot be loaded: " + text);
            case LogReaderProcess.NO_ENVIRONMENT ->
                retry(
                        "IBM's client library cannot initialize its environment",
                        "Set DB2INSTANCE in Cistern's environment to the client's instance");
            case -1013, -1031 ->
                fatal(
                        summary + ": the client does not know the alias",
                        "Run CATALOG TCPIP NODE and CATALOG DATABASE, or remove the setting alias");
            case 2653 ->
                fatal(
                        summary + ": the database was restored or rolled forward, so its LRIs were reused",
                        "Check what the restore undid, then " + Messages.SKIP_AHEAD);
            case -2650 ->
                fatal(
                        summary + ": the log cannot be read from this LRI",
                        "Check that url and alias lead to the store's own database, or " + Messages.SKIP_AHEAD);
            case -2651 ->
                fatal(
                        summary + ": the database uses circular logging",
                        "Set LOGARCHMETH1 and take a backup; cdc:check shows how");
            case -2652 ->
                retry(
                        summary + ": the server has too little memory to read its log",
                        "Cistern retries; if the error persists, free memory on the server");
            case -2655, -2656, LOG_MISSING, LOG_NOT_FOUND ->
                fatal(
                        summary + ": a log file that the store needs is "
                                + (sqlcode == LOG_MISSING || sqlcode == LOG_NOT_FOUND
                                        ? "missing"
                                        : "damaged, or belongs to another database"),
                        "Restore it to the log path or the archive and start the store, or " + Messages.SKIP_AHEAD);
            default ->
                sqlState.matches("(40|57).*") || sqlcode == LogReaderProcess.NO_DIAGNOSTICS
                        ? retry(summary, "Cistern retries; if the error persists, check db2diag.log")
                        : fatal(
                                summary,
                                "Look the error up with db2 ? SQL" + Math.abs(sqlcode)
                                        + ", and start the store once the cause is fixed");
        };
    }

    static CisternException missingLibrary(Db2Endpoint endpoint, String problem) {
        return retry(
                "IBM's client library " + problem,
                "Link libdb2.so.1 of a full or runtime client to "
                        + endpoint.source().settings().get(Db2Endpoint.LIBRARY)
                        + ", or name it in the setting library; it is picked up without a restart");
    }
}
