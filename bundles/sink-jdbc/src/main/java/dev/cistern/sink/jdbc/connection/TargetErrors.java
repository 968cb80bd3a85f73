package dev.cistern.sink.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.PostgresJdbc;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Classifies the target's SQL and network errors, and translates them into failures with a cause and a remedy. */
public record TargetErrors(TargetDriver driver) {
    /**
     * The SQLSTATEs of lost connections, deadlocks, exhausted resources, shutdowns, lock timeouts and read-only
     * servers. A missing table counts too, because the next connection creates it again.
     */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("(08|40|53|57|58|70).*|55P03|25006|42P01|42S02");

    /** MySQL's error codes for the same conditions, since it reports most of them as SQLSTATE HY000. */
    private static final Set<Integer> TRANSIENT_CODES =
            Set.of(1021, 1030, 1040, 1114, 1203, 1205, 1226, 1290, 1836, 1927, 3100, 4031);

    private static final Set<Integer> ACCESS_DENIED_CODES = Set.of(1044, 1142, 1143, 1227);
    private static final int MAX_MESSAGE_CHARS = 300;

    /** Whether the statement caused the error, rather than the server, the network or a missing privilege. */
    public boolean isCausedByStatement(SQLException failure) {
        return !isTransient(failure) && !isAccessDenied(failure);
    }

    /** The server's message, shortened to one line. It may contain a value from a row. */
    public String serverMessage(SQLException failure) {
        String text = String.valueOf(failure.getMessage())
                .replaceFirst("^(\\(conn=\\d+\\) |ERROR: |FATAL: )", "")
                .replaceFirst("(?s)\\n\\s*(Where:|Position:|Hint:|Detail: Failing row).*", "")
                .replaceAll("\\s+", " ");
        return driver.product().name() + " says: "
                + (text.length() > MAX_MESSAGE_CHARS ? text.substring(0, MAX_MESSAGE_CHARS) + "…" : text);
    }

    public CisternException translate(SQLException failure) {
        String reason = "At " + driver.address() + ", " + serverMessage(failure);
        String state = stateOf(failure);
        CisternException translated;
        if (state.startsWith("28") || (state.equals("08004") && failure.getErrorCode() == 0)) {
            translated = new LoginRefusedException(reason, "Correct the sink's user, password and TLS options");
        } else if (state.equals("3D000")) {
            translated = CisternException.fatal(reason, "Create that database, or correct the sink's url");
        } else if (CisternException.chainOf(failure).stream().anyMatch(CertificateException.class::isInstance)) {
            translated = CisternException.fatal(
                    "The certificate of " + driver.product().name() + " at " + driver.address() + " is not trusted: "
                            + serverMessage(failure),
                    "Add its CA certificate to the url's TLS options, and use a host name that the server's certificate lists");
        } else if (isAccessDenied(failure)) {
            translated = CisternException.fatal(
                    reason,
                    "Let " + driver.address().user()
                            + " create, alter, drop, read and write the copy's tables and cistern_positions, and start the sink");
        } else if (state.startsWith("08") && failure.getErrorCode() <= 0) {
            Throwable root = CisternException.rootOf(failure);
            translated = CisternException.retry(
                    "Cannot reach " + driver.product().name() + " at " + driver.address() + ": "
                            + (root instanceof UnknownHostException
                                    ? "the host name is unknown"
                                    : requireNonNullElse(root.getMessage(), "the connection was closed")),
                    "Check the host and port in url, that the server is running, and the network; Cistern keeps trying");
        } else if (isTransient(failure) || isConcurrentCreate(failure)) {
            translated = CisternException.retry(reason, "Check the target; Cistern keeps trying");
        } else {
            translated = CisternException.fatal(reason, "Fix the cause in the target, and start the sink");
        }
        return translated.because(failure);
    }

    /**
     * Whether two sinks created the same schema or table at once. PostgreSQL reports that as a duplicate key in its
     * catalogue.
     */
    public boolean isConcurrentCreate(SQLException failure) {
        return stateOf(failure).equals("23505")
                && String.valueOf(failure.getMessage()).matches("(?s).*\"pg_(type|namespace|class)_.*");
    }

    private static boolean isTransient(SQLException failure) {
        return TRANSIENT_STATES.matcher(stateOf(failure)).matches() || TRANSIENT_CODES.contains(failure.getErrorCode());
    }

    private static boolean isAccessDenied(SQLException failure) {
        return stateOf(failure).equals("42501") || ACCESS_DENIED_CODES.contains(failure.getErrorCode());
    }

    /** The rule for PostgreSQL also suits MySQL, whose driver never throws what counts as a broken login there. */
    private static String stateOf(SQLException failure) {
        return PostgresJdbc.stateOf(failure);
    }
}
