package dev.cistern.reader.oracle.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.JdbcSession;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Translates ORA- errors to exceptions with a cause and a remedy, and decides which of them are retried. An unknown
 * error stops the store.
 */
public final class OracleErrors {
    public static final String LOST_LOG_REMEDY =
            "Restore the archived log with RMAN and start the store, or skip ahead with cdc:reposition, which records a gap";

    /**
     * Errors of the network, of the listener, of a closed pluggable database, or of a server that is starting, is stopping or has ended the session.
     */
    private static final Set<Integer> UNREACHABLE = Set.of(
            18, 20, 28, 31, 257, 1012, 1033, 1034, 1035, 1089, 1090, 1092, 1109, 2396, 2399, 3113, 3114, 3135, 12152,
            12170, 12505, 12514, 12516, 12518, 12519, 12520, 12521, 12526, 12528, 12537, 12541, 12543, 12545, 12547,
            12571, 16331, 17002, 17008, 17410, 17800, 17868, 18730, 25408, 27101);

    /** Errors that concern only the current session, such as exhausted memory or cursors. */
    private static final Set<Integer> NEEDS_NEW_SESSION =
            Set.of(604, 1000, 1001, 1013, 1281, 1327, 1333, 1371, 4030, 4031, 4036, 4061, 4068, 6508);

    /** An online log was overwritten during mining, or a file is unreadable. Another copy of the log may work. */
    private static final Set<Integer> LOG_FILE_ERRORS =
            Set.of(308, 310, 312, 313, 314, 333, 334, 353, 354, 1284, 1285, 1291, 1343, 1368);

    /** A query lost the undo that it needed, or its table was altered under it. */
    private static final Set<Integer> READ_OVERTAKEN = Set.of(1466, 1555, 8103, 8181, 22924);

    private static final Set<Integer> BAD_LOGIN = Set.of(1005, 1017, 1045, 28000, 28001, 28040);
    private static final Set<Integer> MISSING_PRIVILEGE = Set.of(904, 942, 1031, 1435, 6550, 41900, 65040);
    /** The arguments of the ORA-00600 errors that a new session cures. Only the server's message holds them. */
    private static final Pattern TRANSIENT_INTERNAL_ERROR = Pattern.compile("krvrdGetUID|krvrdccs[13]0");

    private static final int INTERNAL_ERROR = 600;
    private static final int NOT_ARCHIVING = 1325;
    private static final int UNKNOWN_CHARACTER_SET = 17056;

    private OracleErrors() {}

    /** Whether mining failed because of the log file, so that a retry, perhaps with another copy, may succeed. */
    public static boolean isLogFileError(CisternException failure) {
        return LOG_FILE_ERRORS.contains(JdbcSession.errorCode(failure));
    }

    static CisternException translate(SQLException failure, String endpoint, String user) {
        int code = failure.getErrorCode();
        String text = String.valueOf(failure.getMessage())
                .replaceAll("\\s*https://\\S+", "")
                .replaceAll("\\s+", " ")
                .strip();
        String summary = "Oracle at " + endpoint + " reports: " + text;
        if (BAD_LOGIN.contains(code)) {
            return new LoginRefusedException(
                    "Oracle at " + endpoint + " refused the login of " + user + ": " + text,
                    "Correct the user and password, or unlock the account");
        }
        if (CisternException.chainOf(failure).stream().anyMatch(GeneralSecurityException.class::isInstance)) {
            return CisternException.fatal(
                    "The TLS connection failed. " + summary,
                    "Check the server's certificate and javax.net.ssl.trustStore in url");
        }
        if (UNREACHABLE.contains(code)
                || failure instanceof SQLRecoverableException
                || String.valueOf(failure.getSQLState()).startsWith("08")) {
            return CisternException.retry(
                    "Cannot reach Oracle at " + endpoint + ": " + text,
                    "Check the host and port in url, its service name, and that the database and all its pluggable databases are open");
        }
        if (READ_OVERTAKEN.contains(code)) {
            return CisternException.retry(
                    summary,
                    "Cistern reads again; if the error persists, lower snapshot.chunk or raise UNDO_RETENTION");
        }
        if (NEEDS_NEW_SESSION.contains(code)
                || (code == INTERNAL_ERROR
                        && TRANSIENT_INTERNAL_ERROR.matcher(text).find())) {
            return CisternException.retry(
                    summary, "Cistern retries in a new session; if the error persists, check the server's alert log");
        }
        return CisternException.fatal(summary, remedy(code, user));
    }

    private static String remedy(int code, String user) {
        if (LOG_FILE_ERRORS.contains(code)) {
            return LOST_LOG_REMEDY;
        }
        if (code == UNKNOWN_CHARACTER_SET) {
            return "Put Oracle's orai18n.jar beside the JDBC driver, and start the store";
        }
        return MISSING_PRIVILEGE.contains(code) || code == NOT_ARCHIVING
                ? "Run cdc:check, which lists what the database and " + user + " lack"
                : "Look the error up in the server's alert log, and start the store once the cause is fixed";
    }
}
