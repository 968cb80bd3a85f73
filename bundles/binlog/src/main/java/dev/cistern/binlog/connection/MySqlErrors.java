package dev.cistern.binlog.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.mysql.connection.TlsNegotiator;
import java.net.UnknownHostException;
import java.sql.SQLException;

/** Translates errors of the server, the driver and the network into exceptions that state a cause and a remedy. */
public final class MySqlErrors {
    static final int PRIVILEGE_MISSING = 1227;
    private static final int DATABASE_DENIED = 1044;
    private static final int HOST_DENIED = 1130;
    private static final int TABLE_DENIED = 1142;
    private static final int BINLOG_UNREADABLE = 1236;
    private static final int LOGIN_METHOD_UNSUPPORTED = 1251;
    private static final int LOGIN_METHOD_NOT_LOADED = 1524;
    private static final int NO_PASSWORD_DENIED = 1698;
    private static final int PASSWORD_EXPIRED = 1862;
    private static final int PASSWORD_MUST_CHANGE = 1820;
    private static final int ACCOUNT_LOCKED = 3118;
    private static final int MARIADB_SAME_ID = 4052;

    private MySqlErrors() {}

    /** Returns the error for a store whose next changes have been purged from the binlog. */
    public static CisternException binlogPurged(String detail) {
        return CisternException.fatal(
                "The server no longer has the binlog that the store needs, so changes are lost. " + detail,
                "Raise binlog_expire_logs_seconds (on RDS, binlog retention hours); then read copies of the files with url=binlog:///folder, or skip the gap with cdc:reposition");
    }

    static CisternException of(MySqlEndpoint endpoint, SQLException failure) {
        String text = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
        return failure.getErrorCode() > 0
                ? of(endpoint, failure.getErrorCode(), text).because(failure)
                : unreachable(endpoint, failure);
    }

    static CisternException of(MySqlEndpoint endpoint, int code, String text) {
        String reason = nameOf(endpoint) + " says: " + text;
        String user = endpoint.user();
        return switch (code) {
            // For an unknown user the server picks an authentication method at random, so any of these codes can mean a
            // wrong user name.
            case TlsNegotiator.ACCESS_DENIED, LOGIN_METHOD_UNSUPPORTED, LOGIN_METHOD_NOT_LOADED, NO_PASSWORD_DENIED ->
                new LoginRefusedException(
                        nameOf(endpoint) + " refused the login of " + user + ": "
                                + (code == LOGIN_METHOD_UNSUPPORTED || code == LOGIN_METHOD_NOT_LOADED
                                        ? "there is no such user, or its login method is not supported"
                                        : text),
                        endpoint.isOceanBase()
                                ? "Correct the user and password; through OBProxy the user is name@tenant#cluster"
                                : "Correct the user and password, and check that the account may connect from this host, with the TLS that url sets");
            case HOST_DENIED, PASSWORD_EXPIRED, PASSWORD_MUST_CHANGE, ACCOUNT_LOCKED ->
                CisternException.fatal(
                        reason,
                        "On the server, unlock the account " + user + ", renew its password or allow this host");
            case DATABASE_DENIED, TABLE_DENIED, PRIVILEGE_MISSING ->
                CisternException.fatal(
                        reason,
                        "Run GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO the account " + user);
            case TlsNegotiator.TLS_REQUIRED ->
                CisternException.fatal(reason, "Add sslMode=REQUIRED or stricter to url");
            case BINLOG_UNREADABLE, MARIADB_SAME_ID -> binlogUnreadable(reason);
            default -> CisternException.retry(reason + " (error " + code + ")", "Check the server");
        };
    }

    static CisternException unreachable(MySqlEndpoint endpoint, Exception failure) {
        Throwable root = CisternException.rootOf(failure);
        if (TlsNegotiator.isTlsFailure(failure)) {
            return CisternException.fatal(
                            "TLS with " + nameOf(endpoint) + " failed: "
                                    + String.valueOf(root.getMessage()).replaceAll("^\\(conn=-?\\d+\\) |\n.*", ""),
                            "Check that the server offers TLS 1.2 or later, that sslCa in url names the authority of its certificate,"
                                    + " and for VERIFY_IDENTITY that the certificate names this host")
                    .because(failure);
        }
        String detail = root instanceof UnknownHostException
                ? "the host name is unknown"
                : requireNonNullElse(root.getMessage(), "the connection was closed");
        return CisternException.retry(
                        "Cannot reach " + nameOf(endpoint) + ": " + detail,
                        "Check the host and port in url, that the server is running, and the network")
                .because(failure);
    }

    /**
     * The server uses one error code for a purged binlog, a duplicate server id and an invalid offset, so only its
     * message tells them apart.
     */
    private static CisternException binlogUnreadable(String reason) {
        if (reason.contains("same server_uuid/server_id")) {
            return CisternException.fatal(reason, "Give the store a server.id that no other replica has");
        }
        if (reason.contains("purged") || reason.contains("Could not find first log file")) {
            return binlogPurged(reason);
        }
        return CisternException.fatal(
                reason, "Check that the server's binlog was not reset or damaged; to skip the gap, use cdc:reposition");
    }

    private static String nameOf(MySqlEndpoint endpoint) {
        return (endpoint.isOceanBase() ? "OceanBase" : "MySQL") + " at " + endpoint;
    }
}
