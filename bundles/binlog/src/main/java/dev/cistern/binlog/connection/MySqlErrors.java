package dev.cistern.binlog.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Gives what the server or the network reports a cause and a remedy. */
public final class MySqlErrors {
    /** As the JDBC driver puts it. */
    static final String NO_TLS = "ssl not enabled in the server";

    private static final Pattern DRIVERS_TLS_FAULT =
            Pattern.compile(NO_TLS + "|SSL hostname verification|Self signed certificates");
    private static final int DATABASE_DENIED = 1044;
    private static final int ACCESS_DENIED = 1045;
    private static final int HOST_DENIED = 1130;
    private static final int TABLE_DENIED = 1142;
    private static final int PRIVILEGE_MISSING = 1227;
    private static final int BINLOG_UNREADABLE = 1236;
    private static final int LOGIN_METHOD_UNSUPPORTED = 1251;
    private static final int LOGIN_METHOD_NOT_LOADED = 1524;
    private static final int NO_PASSWORD_DENIED = 1698;
    private static final int PASSWORD_EXPIRED = 1862;
    private static final int PASSWORD_MUST_CHANGE = 1820;
    private static final int ACCOUNT_LOCKED = 3118;
    private static final int TLS_REQUIRED = 3159;
    private static final int MARIADB_SAME_ID = 4052;

    private MySqlErrors() {}

    /** For a store whose next changes are no longer in the binlog. */
    public static CisternException purged(String evidence) {
        return CisternException.fatal(
                "The server no longer has the binlog that the store needs, so changes are lost. " + evidence,
                "Raise binlog_expire_logs_seconds; then read copies of the files with url=binlog:///folder, or go on after a gap with cdc:reposition");
    }

    /** Whether TLS could not be agreed on, as opposed to a link that broke. */
    static boolean concernsTls(Throwable failure) {
        Throwable root = CisternException.rootOf(failure);
        boolean broke = root instanceof SocketException
                || root instanceof EOFException
                || root instanceof SocketTimeoutException;
        return !broke
                && CisternException.chainOf(failure).stream()
                        .anyMatch(cause -> cause instanceof SSLException
                                || cause instanceof GeneralSecurityException
                                || DRIVERS_TLS_FAULT
                                        .matcher(String.valueOf(cause.getMessage()))
                                        .find());
    }

    /** An account that requires TLS is refused without it just as a wrong password is. */
    static boolean mayWantTls(Throwable failure) {
        return CisternException.chainOf(failure).stream()
                .anyMatch(cause -> cause instanceof SQLException refusal
                        && (refusal.getErrorCode() == ACCESS_DENIED || refusal.getErrorCode() == TLS_REQUIRED));
    }

    static CisternException of(MySqlEndpoint endpoint, SQLException failure) {
        String text = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
        return failure.getErrorCode() > 0
                ? of(endpoint, failure.getErrorCode(), text).because(failure)
                : unreachable(endpoint, failure);
    }

    static CisternException of(MySqlEndpoint endpoint, int code, String text) {
        String said = "MySQL at " + endpoint + " says: " + text;
        return switch (code) {
            // For a user that does not exist the server picks a login method at random, which may fail in these ways.
            case ACCESS_DENIED, LOGIN_METHOD_UNSUPPORTED, LOGIN_METHOD_NOT_LOADED, NO_PASSWORD_DENIED ->
                new LoginRefusedException(
                        "MySQL at " + endpoint + " refused the login of " + endpoint.user() + ": "
                                + (code == LOGIN_METHOD_UNSUPPORTED || code == LOGIN_METHOD_NOT_LOADED
                                        ? "there is no such user, or its login method is not supported"
                                        : text),
                        endpoint.isOceanBase()
                                ? "Correct the user and password; through OBProxy the user is name@tenant#cluster"
                                : "Correct the user and password, and check that the account may connect from this host, with the TLS that url sets");
            case HOST_DENIED, PASSWORD_EXPIRED, PASSWORD_MUST_CHANGE, ACCOUNT_LOCKED ->
                CisternException.fatal(said, "Repair the account " + endpoint.user() + " on the server");
            case DATABASE_DENIED, TABLE_DENIED, PRIVILEGE_MISSING ->
                CisternException.fatal(
                        said,
                        "Run GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO the account "
                                + endpoint.user());
            case TLS_REQUIRED -> CisternException.fatal(said, "Add sslMode=REQUIRED or stricter to url");
            case BINLOG_UNREADABLE, MARIADB_SAME_ID -> binlogUnreadable(said);
            default -> CisternException.retry(said + " (error " + code + ")", "Check the server");
        };
    }

    static CisternException unreachable(MySqlEndpoint endpoint, Exception failure) {
        Throwable root = CisternException.rootOf(failure);
        if (concernsTls(failure)) {
            return CisternException.fatal(
                            "TLS with MySQL at " + endpoint + " failed: "
                                    + String.valueOf(root.getMessage()).replaceAll("^\\(conn=-?\\d+\\) |\n.*", ""),
                            "Check that the server offers TLS 1.2 or later, that sslCa in url names the authority of its certificate,"
                                    + " and for VERIFY_IDENTITY that the certificate names this host")
                    .because(failure);
        }
        String how = root instanceof UnknownHostException
                ? "the host name is unknown"
                : requireNonNullElse(root.getMessage(), "the connection was closed");
        return CisternException.retry(
                        "Cannot reach MySQL at " + endpoint + ": " + how,
                        "Check the host and port in url, that the server is running, and the network")
                .because(failure);
    }

    /** One code covers a purged log, a clash of ids and a bad offset; only the text tells them apart. */
    private static CisternException binlogUnreadable(String said) {
        if (said.contains("same server_uuid/server_id")) {
            return CisternException.fatal(said, "Give the store a server.id that no other replica has");
        }
        if (said.contains("purged") || said.contains("Could not find first log file")) {
            return purged(said);
        }
        return CisternException.fatal(
                said, "Check that the server's binlog was not reset or damaged; cdc:reposition goes on after a gap");
    }
}
