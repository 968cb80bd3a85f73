package dev.cistern.reader.postgres.connection;

import static dev.cistern.api.CisternException.fatal;
import static dev.cistern.api.CisternException.retry;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.common.jdbc.PostgresJdbc;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.stream.Stream;

/** Translates the source's SQL and network errors into failures with a cause and a remedy. */
public final class PostgresErrors {
    public static final String NO_PRIVILEGE = "42501";

    private PostgresErrors() {}

    /** The SQLSTATE behind a failure; empty if it has none. */
    public static String stateOf(CisternException failure) {
        return failure.getCause() instanceof SQLException sql ? requireNonNullElse(sql.getSQLState(), "") : "";
    }

    static CisternException translate(PostgresEndpoint endpoint, SQLException failure) {
        String state = PostgresJdbc.stateOf(failure);
        String text = String.valueOf(failure.getMessage()).replaceAll("\\s+", " ");
        String reason = "PostgreSQL at " + endpoint + " says: " + text;
        CisternException translated = switch (state) {
            case "28P01", "28000", "08004" ->
                new LoginRefusedException(
                        "PostgreSQL at " + endpoint + " refused the login of " + endpoint.user() + ": " + text,
                        "Correct the store's user, password and sslmode, and check pg_hba.conf");
            case "3D000" -> fatal(reason, "Correct the database in url");
            case NO_PRIVILEGE ->
                fatal(
                        reason,
                        "The role " + endpoint.user()
                                + " needs REPLICATION (on RDS, rds_replication). To create its own publication it also needs CREATE on the database and"
                                + " ownership of the tables, or with publication=all to be a superuser or a managed service's administrator. Otherwise exclude the table, or set publication to an administrator's");
            case "08P01" ->
                text.contains("startup parameter: replication")
                        ? pooled(endpoint)
                        : unreachable(endpoint, failure, text);
            case "53400" -> fatal(reason, "Raise max_replication_slots or drop an unused slot; then start the store");
            case "55000", "42704", "58P01" ->
                fatal(
                        "The store's slot or publication cannot be used, so changes are lost. " + reason,
                        "To go on after a gap, run cdc:reposition with the store's name and now");
            default -> state.startsWith("08") ? unreachable(endpoint, failure, text) : other(state, reason);
        };
        return translated.because(failure);
    }

    static CisternException pooled(PostgresEndpoint endpoint) {
        return fatal(
                endpoint + " is a connection pooler that does not forward replication connections",
                "Point url at the server itself");
    }

    /** Errors of data, syntax, unsupported features and limits would recur, so they are fatal. Others are retried. */
    private static CisternException other(String state, String reason) {
        return Stream.of("0A", "22", "42", "54").anyMatch(state::startsWith)
                ? fatal(reason + " (" + state + ")", "See the server's log, fix the cause, and start the store")
                : retry(reason + " (" + state + ")", "Check the server; Cistern keeps trying");
    }

    private static CisternException unreachable(PostgresEndpoint endpoint, SQLException failure, String text) {
        Throwable root = CisternException.rootOf(failure);
        boolean untrusted = text.contains("could not be verified")
                || text.contains("certificate")
                || CisternException.chainOf(failure).stream().anyMatch(CertificateException.class::isInstance);
        if (untrusted) {
            return fatal(
                    "The certificate of PostgreSQL at " + endpoint + " is not trusted: " + text,
                    "Point sslrootcert at its CA certificate, and use a host name that the server's certificate lists");
        }
        String cause = root instanceof UnknownHostException
                ? "the host name is unknown"
                : requireNonNullElse(root.getMessage(), "the connection was closed");
        return retry(
                "Cannot reach PostgreSQL at " + endpoint + ": " + cause,
                "Check the host and port in url, that the server is running, and the network; Cistern keeps trying");
    }
}
