package dev.cistern.reader.oracle.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.JdbcSession;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts Oracle's errors into those that pass and those that need a person. One that is not known stops the store. */
public final class OracleErrors {
    public static final String LOST_LOG =
            "Restore the archived log with RMAN and start the store, or go on after a gap with cdc:reposition";

    /** The network, the listener, or a server that starts, stops or ends the session. */
    private static final Set<Integer> UNREACHABLE = Set.of(
            18, 20, 28, 31, 257, 1012, 1033, 1034, 1089, 1090, 1092, 1109, 2396, 2399, 3113, 3114, 3135, 12152, 12170,
            12514, 12516, 12518, 12519, 12520, 12521, 12526, 12528, 12537, 12541, 12543, 12545, 12571, 17002, 17008,
            17410, 17800, 17868, 18730, 25408, 27101);

    /** The session is in trouble, and a new one will do. */
    private static final Set<Integer> SESSION_SPENT =
            Set.of(604, 1000, 1001, 1013, 1281, 1327, 1333, 1371, 4030, 4031, 4036, 4068);

    /** An online log was reused while it was read, or a file cannot be read. Another copy of it may do. */
    private static final Set<Integer> FILE_TROUBLE =
            Set.of(308, 310, 312, 313, 314, 333, 334, 353, 354, 1284, 1285, 1291, 1343, 1368);

    private static final Set<Integer> BAD_LOGIN = Set.of(1005, 1017, 1045, 28000, 28001, 28040);
    private static final Set<Integer> NO_GRANT = Set.of(904, 942, 1031, 1435, 6550, 41900, 65040);
    private static final Pattern PASSING_INTERNAL = Pattern.compile("krvrdGetUID|krvrdccs[13]0");
    private static final int INTERNAL = 600;
    private static final int NOT_ARCHIVING = 1325;
    private static final int UNKNOWN_CHARACTER_SET = 17056;

    private OracleErrors() {}

    /** Whether a file that could not be mined may be tried again, maybe from another copy. */
    public static boolean concernsFile(CisternException failure) {
        return FILE_TROUBLE.contains(JdbcSession.errorCode(failure));
    }

    static CisternException explain(SQLException failure, String endpoint, String user) {
        int code = failure.getErrorCode();
        String text = String.valueOf(failure.getMessage())
                .replaceAll("\\s*https://\\S+", "")
                .replaceAll("\\s+", " ")
                .strip();
        String said = "Oracle at " + endpoint + " says: " + text;
        if (BAD_LOGIN.contains(code)) {
            return new LoginRefusedException(
                    "Oracle at " + endpoint + " refused the login of " + user + ": " + text,
                    "Correct the user and password, or unlock the account");
        }
        if (CisternException.chainOf(failure).stream().anyMatch(GeneralSecurityException.class::isInstance)) {
            return CisternException.fatal(
                    "TLS with " + said, "Check the server's certificate and javax.net.ssl.trustStore in url");
        }
        if (UNREACHABLE.contains(code)
                || failure instanceof SQLRecoverableException
                || String.valueOf(failure.getSQLState()).startsWith("08")) {
            return CisternException.retry(
                    "Cannot reach Oracle at " + endpoint + ": " + text,
                    "Check the host and port in url, its service name, and that the database is open");
        }
        if (SESSION_SPENT.contains(code)
                || (code == INTERNAL && PASSING_INTERNAL.matcher(text).find())) {
            return CisternException.retry(
                    said, "Cistern goes on in a new session; if this lasts, check the server's alert log");
        }
        return CisternException.fatal(said, remedy(code, user));
    }

    private static String remedy(int code, String user) {
        if (FILE_TROUBLE.contains(code)) {
            return LOST_LOG;
        }
        if (code == UNKNOWN_CHARACTER_SET) {
            return "Put Oracle's orai18n.jar beside the JDBC driver, and start the store";
        }
        return NO_GRANT.contains(code) || code == NOT_ARCHIVING
                ? "Run cdc:check, which lists what the database and " + user + " lack"
                : "Look the error up in the server's alert log, and start the store once it is mended";
    }
}
