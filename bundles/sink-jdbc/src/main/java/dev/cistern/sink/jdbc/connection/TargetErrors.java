package dev.cistern.sink.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.sink.jdbc.dialect.Dialect;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Gives what the target or the network reports a cause and a remedy. */
public final class TargetErrors {
    /** Lost links, deadlocks, exhausted resources, shutdowns, locks not granted, and a server that only reads. */
    private static final Pattern PASSING_STATES = Pattern.compile("(08|40|53|57|58|70).*|55P03|25006");

    /** The same in MySQL, which gives most of them the state HY000. */
    private static final Set<Integer> PASSING_CODES =
            Set.of(1021, 1030, 1040, 1114, 1203, 1205, 1226, 1290, 1836, 1927, 3100, 4031);

    private static final Set<Integer> NO_RIGHT_CODES = Set.of(1044, 1142, 1143, 1227);
    private static final int LONGEST_TEXT = 300;

    private final Dialect dialect;

    TargetErrors(Dialect dialect) {
        this.dialect = dialect;
    }

    /** Whether the statement is at fault, rather than the server, the link or the account. */
    public boolean blamesStatement(SQLException failure) {
        return !mayPass(failure) && !lacksRight(failure);
    }

    /** The server's own words, which may show a value. */
    public String said(SQLException failure) {
        String text = String.valueOf(failure.getMessage())
                .replaceFirst("^(\\(conn=\\d+\\) |ERROR: |FATAL: )", "")
                .replaceFirst("(?s)\\n\\s*(Where:|Position:|Hint:|Detail: Failing row).*", "")
                .replaceAll("\\s+", " ");
        return dialect.name() + " says: "
                + (text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "…" : text);
    }

    public CisternException of(SQLException failure) {
        String said = "At " + dialect.address() + ", " + said(failure);
        String state = stateOf(failure);
        CisternException named;
        if (state.startsWith("28") || (state.equals("08004") && failure.getErrorCode() == 0)) {
            named = new LoginRefusedException(said, "Correct the sink's user, password and TLS options");
        } else if (state.equals("3D000")) {
            named = CisternException.fatal(said, "Create that database, or correct the sink's url");
        } else if (CisternException.chainOf(failure).stream().anyMatch(CertificateException.class::isInstance)) {
            named = CisternException.fatal(
                    "The certificate of " + dialect.name() + " at " + dialect.address() + " is not trusted: "
                            + said(failure),
                    "Name the certificate of its authority in the url, and use a host name that its certificate holds");
        } else if (lacksRight(failure)) {
            named = CisternException.fatal(
                    said,
                    "Let " + dialect.address().user()
                            + " create, alter, drop, read and write the copy's tables and cistern_positions, and start the sink");
        } else if (state.startsWith("08") && failure.getErrorCode() <= 0) {
            Throwable root = CisternException.rootOf(failure);
            named = CisternException.retry(
                    "Cannot reach " + dialect.name() + " at " + dialect.address() + ": "
                            + (root instanceof UnknownHostException
                                    ? "the host name is unknown"
                                    : requireNonNullElse(root.getMessage(), "the connection was closed")),
                    "Check the host and port in url, that the server is running, and the network; Cistern keeps trying");
        } else if (mayPass(failure) || isRace(failure)) {
            named = CisternException.retry(said, "Check the target; Cistern keeps trying");
        } else {
            named = CisternException.fatal(said, "Mend that in the target, and start the sink");
        }
        return named.because(failure);
    }

    /** Two sinks made the same schema or table at once, which PostgreSQL reports as a duplicate in its catalogue. */
    public boolean isRace(SQLException failure) {
        return stateOf(failure).equals("23505")
                && String.valueOf(failure.getMessage()).matches("(?s).*\"pg_(type|namespace|class)_.*");
    }

    private static boolean mayPass(SQLException failure) {
        return PASSING_STATES.matcher(stateOf(failure)).matches() || PASSING_CODES.contains(failure.getErrorCode());
    }

    private static boolean lacksRight(SQLException failure) {
        return stateOf(failure).equals("42501") || NO_RIGHT_CODES.contains(failure.getErrorCode());
    }

    private static String stateOf(SQLException failure) {
        return requireNonNullElse(failure.getSQLState(), "08000");
    }
}
