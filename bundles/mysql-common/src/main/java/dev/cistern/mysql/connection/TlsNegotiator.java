package dev.cistern.mysql.connection;

import dev.cistern.api.CisternException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * Decides whether the connections to one MySQL server use TLS, for JDBC and replica connections alike. Every mode but
 * {@code PREFERRED} fixes the choice. {@code PREFERRED} tries TLS first and falls back to plain text if the handshake
 * fails. On loopback the order is reversed, because encryption there costs time and protects nothing. Thread-safe.
 */
public final class TlsNegotiator {
    /** Opens a JDBC connection with the given TLS options of the driver. */
    @FunctionalInterface
    public interface Connector<T> {
        T connect(Map<String, String> tlsOptions) throws SQLException;
    }

    public static final int ACCESS_DENIED = 1045;
    public static final int TLS_REQUIRED = 3159;

    /** The JDBC driver reports these TLS failures with neither an error code nor an {@link SSLException}. */
    private static final Predicate<String> DRIVER_TLS_FAILURE = Pattern.compile(
                    "ssl not enabled in the server|SSL hostname verification|Self signed certificates")
            .asPredicate();

    private final TlsOptions options;
    private volatile boolean usesTls;

    public TlsNegotiator(TlsOptions options, String host) {
        this.options = options;
        usesTls = options.mode() == TlsOptions.Mode.PREFERRED
                ? !host.matches("localhost|127(\\.\\d+){3}|::1")
                : options.mode() != TlsOptions.Mode.DISABLED;
    }

    /** Whether a failure means that the two sides could not agree on TLS, as opposed to a broken connection. */
    public static boolean isTlsFailure(Throwable failure) {
        Throwable root = CisternException.rootOf(failure);
        boolean connectionLost = root instanceof SocketException
                || root instanceof EOFException
                || root instanceof SocketTimeoutException;
        return !connectionLost
                && CisternException.chainOf(failure).stream()
                        .anyMatch(cause -> cause instanceof SSLException
                                || cause instanceof GeneralSecurityException
                                || DRIVER_TLS_FAILURE.test(String.valueOf(cause.getMessage())));
    }

    /** The choice that last worked in {@link #negotiate}, or the first choice before that. */
    public boolean usesTls() {
        return usesTls;
    }

    /** Connects with the current choice, and does not fall back. */
    public <T> T connect(Connector<T> connector) throws SQLException {
        return connect(connector, usesTls);
    }

    /** Connects with the current choice or, where the mode allows, with the other, and remembers which one worked. */
    public <T> T negotiate(Connector<T> connector) throws SQLException {
        boolean tlsFirst = usesTls;
        if (tlsFirst) {
            // This fails for a certificate file that cannot be read, which the driver would silently ignore.
            options.createSslContext();
        }
        try {
            return connect(connector, tlsFirst);
        } catch (SQLException first) {
            if (options.mode() != TlsOptions.Mode.PREFERRED
                    || !(tlsFirst ? isTlsFailure(first) : mayRequireTls(first))) {
                throw first;
            }
            try {
                T connection = connect(connector, !tlsFirst);
                usesTls = !tlsFirst;
                return connection;
            } catch (SQLException second) {
                // If the server has no working TLS, then the refused login is the real cause.
                throw !tlsFirst && isTlsFailure(second) ? first : second;
            }
        }
    }

    private <T> T connect(Connector<T> connector, boolean withTls) throws SQLException {
        return connector.connect(withTls ? options.driverOptions() : Map.of());
    }

    /** The server refuses a plain-text login of an account that requires TLS with the error for a wrong password. */
    private static boolean mayRequireTls(SQLException failure) {
        return CisternException.chainOf(failure).stream()
                .anyMatch(cause -> cause instanceof SQLException refusal
                        && (refusal.getErrorCode() == ACCESS_DENIED || refusal.getErrorCode() == TLS_REQUIRED));
    }
}
