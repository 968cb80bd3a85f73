package dev.cistern.reader.db2.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import java.util.Set;

/** Gives Db2's codes, from the driver or the library, a cause and a remedy. One that is not known stops the store. */
public final class Db2Errors {
    public static final int LOG_MISSING = -2657;

    private static final Set<Integer> BAD_LOGIN = Set.of(-30082, -4214, -1403, -1060);
    private static final Set<Integer> NO_AUTHORITY = Set.of(-551, -552, -1092);
    private static final Set<Integer> UNREACHABLE = Set.of(
            -30081, -30080, -30108, -30061, -4499, -4470, -1776, -1336, -1224, -1117, -1040, -1035, -1032, -1024, -900,
            -20157);
    private static final String SKIP = "go on after a gap with cdc:reposition to now";

    private Db2Errors() {}

    public static boolean lacksAuthority(Throwable failure) {
        return NO_AUTHORITY.contains(JdbcSession.errorCode(failure));
    }

    static CisternException explain(int code, String state, String message, Db2Endpoint endpoint) {
        String text = message.replaceAll("\\s+", " ").strip();
        String said = "Db2 at " + endpoint + " gives sqlcode " + code + (text.isEmpty() ? "" : " (" + text + ")");
        String user = endpoint.source().user();
        if (BAD_LOGIN.contains(code) || state.startsWith("28")) {
            return new LoginRefusedException(
                    "Db2 at " + endpoint + " refused the login of " + user + ": " + text,
                    "Correct the user and password");
        }
        if (UNREACHABLE.contains(code) || state.startsWith("08")) {
            return CisternException.retry(
                    "Cannot reach Db2 at " + endpoint + ": " + text + " (" + code + ")",
                    "Check the host and port in url, and that the database is up");
        }
        if (NO_AUTHORITY.contains(code)) {
            return CisternException.fatal(said, "Run GRANT DBADM ON DATABASE TO USER " + user);
        }
        return switch (code) {
            case LogReaderProcess.NO_LIBRARY -> missingLibrary(endpoint, "cannot be loaded: " + text);
            case LogReaderProcess.NO_ENVIRONMENT ->
                CisternException.retry(
                        "IBM's library cannot set itself up",
                        "Set DB2INSTANCE in Cistern's environment to the client's instance");
            case -1013, -1031 ->
                CisternException.fatal(
                        said + ": the client does not know the alias",
                        "Run CATALOG TCPIP NODE and CATALOG DATABASE, or drop the setting alias");
            case 2653 ->
                CisternException.fatal(
                        said + ": the database was restored or rolled forward, so its log's positions were reused",
                        "Check what the restore undid, then " + SKIP);
            case -2650 ->
                CisternException.fatal(
                        said + ": it cannot read from this position",
                        "Check that url and alias lead to the store's own database, or " + SKIP);
            case -2651 ->
                CisternException.fatal(
                        said + ": it uses circular logging", "Set LOGARCHMETH1 and take a backup; cdc:check shows how");
            case -2652 ->
                CisternException.retry(
                        said + ": it has too little memory to read its log",
                        "Cistern tries again; if this lasts, free memory on the server");
            case -2655, -2656, LOG_MISSING ->
                CisternException.fatal(
                        said + ": a log file that the store needs is "
                                + (code == LOG_MISSING ? "missing" : "damaged, or of another database"),
                        "Restore it to the log path or the archive and start the store, or " + SKIP);
            default ->
                state.matches("(40|57).*") || code == LogReaderProcess.UNEXPLAINED
                        ? CisternException.retry(said, "Cistern tries again; if this lasts, check db2diag.log")
                        : CisternException.fatal(
                                said,
                                "Look it up with db2 ? SQL" + Math.abs(code)
                                        + ", and start the store once it is mended");
        };
    }

    static CisternException missingLibrary(Db2Endpoint endpoint, String how) {
        return CisternException.retry(
                "IBM's client library " + how,
                "Link libdb2.so.1 of a full or runtime client to "
                        + endpoint.source().settings().get(Db2Endpoint.LIBRARY)
                        + ", or name it in the setting library; it is picked up without a restart");
    }
}
