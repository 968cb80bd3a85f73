package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where the database is and how to log in.
 *
 * @param tls the URL's options for the driver
 */
public record PostgresEndpoint(String address, String database, String user, String password, Map<String, String> tls) {
    private static final int DEFAULT_PORT = 5432;
    private static final List<String> TLS_OPTIONS =
            List.of("sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "ssl", "channelBinding");
    private static final List<String> SSL_MODES =
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");
    /** Common in JDBC URLs, and without bearing on capture. */
    private static final Set<String> IRRELEVANT_OPTIONS =
            Set.of("currentSchema", "ApplicationName", "application_name", "reWriteBatchedInserts", "stringtype");

    public static PostgresEndpoint of(Source source) {
        if (source.host().isEmpty() || source.path().isEmpty()) {
            throw CisternException.invalid(
                    "The url lacks the host or the database", "Write it as postgresql://host:5432/database");
        }
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        Map<String, String> tls = new HashMap<>(source.options());
        tls.keySet().removeAll(IRRELEVANT_OPTIONS);
        for (String option : tls.keySet()) {
            if (!TLS_OPTIONS.contains(option)) {
                throw CisternException.invalid(
                        "The PostgreSQL reader has no URL option " + option, "Use " + String.join(", ", TLS_OPTIONS));
            }
        }
        if (!SSL_MODES.contains(tls.getOrDefault("sslmode", "prefer"))) {
            throw CisternException.invalid(
                    "sslmode cannot be '" + tls.get("sslmode") + "'", "Use " + String.join(", ", SSL_MODES));
        }
        return new PostgresEndpoint(source.address(DEFAULT_PORT), source.path(), source.user(), source.password(), tls);
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return address + "/" + database;
    }
}
