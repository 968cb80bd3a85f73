package dev.cistern.common.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** Connection options that the PostgreSQL reader and the JDBC sink share. This class does not load the driver. */
public final class PostgresJdbc {
    public static final int DEFAULT_PORT = 5432;

    private static final String CONNECTION_EXCEPTION = "08000";
    private static final List<String> TLS_OPTIONS =
            List.of("sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "ssl", "channelBinding");
    private static final List<String> SSL_MODES =
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    /** These options are common in pasted JDBC URLs, so they are accepted, but they are not passed to the driver. */
    private static final Set<String> IGNORED_OPTIONS = Set.of(
            "currentSchema",
            "ApplicationName",
            "application_name",
            "reWriteBatchedInserts",
            "stringtype",
            "targetServerType",
            "target_session_attrs");

    private PostgresJdbc() {}

    /** Returns the TLS options among a URL's options, and rejects an unknown option or an invalid {@code sslmode}. */
    public static Map<String, String> tlsOptions(Map<String, String> urlOptions) {
        Map<String, String> tls = new HashMap<>(urlOptions);
        tls.keySet().removeAll(IGNORED_OPTIONS);
        // Neon prints its URLs with libpq's name for this option.
        Optional.ofNullable(tls.remove("channel_binding")).ifPresent(mode -> tls.put("channelBinding", mode));
        for (String option : tls.keySet()) {
            if (!TLS_OPTIONS.contains(option)) {
                throw CisternException.invalid(
                        "There is no URL option " + option, "Use " + String.join(", ", TLS_OPTIONS));
            }
        }
        if (!SSL_MODES.contains(tls.getOrDefault("sslmode", "prefer"))) {
            throw CisternException.invalid(
                    "sslmode cannot be '" + tls.get("sslmode") + "'", "Use " + String.join(", ", SSL_MODES));
        }
        return tls;
    }

    public static String url(String address, String database) {
        return "jdbc:postgresql://" + address + "/" + URLEncoder.encode(database, UTF_8);
    }

    /**
     * Returns the driver's properties. The short socket timeout bounds the login, which cannot be aborted, so the
     * caller must raise the timeout after connecting.
     */
    public static Properties properties(String applicationName, String user, String password, Map<String, String> tls) {
        Properties properties = new Properties();
        properties.putAll(Map.of("user", user, "password", password, "ApplicationName", applicationName));
        properties.putAll(Map.of("connectTimeout", "5", "socketTimeout", "5", "tcpKeepAlive", "true"));
        properties.putAll(tls);
        return properties;
    }

    /** Returns a failure's SQLSTATE. A failure without one, or a broken login, counts as a lost connection. */
    public static String stateOf(SQLException failure) {
        String state = failure.getSQLState();
        return state == null || isBrokenLogin(failure) ? CONNECTION_EXCEPTION : state;
    }

    /**
     * Whether the connection broke while the server listed its SASL mechanisms. The driver reports that as a rejected login, without
     * its cause and in the user's language, so only the method that threw tells it apart.
     */
    private static boolean isBrokenLogin(SQLException failure) {
        return Arrays.stream(failure.getStackTrace())
                .limit(1)
                .anyMatch(thrower -> thrower.getMethodName().equals("initializeScramClient"));
    }

    /**
     * Returns a query that applies server settings, and skips the settings that the server's version lacks.
     *
     * @param rows the names and values, such as {@code ('jit', 'off'), ('TimeZone', 'UTC')}
     * @param local whether the settings last only for the current transaction, as they must behind a connection pooler
     */
    public static String setConfigQuery(String rows, boolean local) {
        return "SELECT pg_catalog.set_config(name, value, " + local + ") FROM (VALUES " + rows
                + ") setting (name, value) WHERE pg_catalog.current_setting(name, true) IS NOT NULL;";
    }
}
