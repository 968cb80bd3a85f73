package dev.cistern.reader.mysql.server;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import java.util.Locale;
import java.util.Set;

/** Where the server is and how to log in. */
public record Endpoint(String host, int port, String user, String password) {
    private static final int DEFAULT_PORT = 3306;
    /** Common in JDBC URLs, and without bearing on capture. */
    private static final Set<String> IRRELEVANT_OPTIONS = Set.of(
            "allowpublickeyretrieval",
            "servertimezone",
            "connectiontimezone",
            "useunicode",
            "characterencoding",
            "autoreconnect",
            "zerodatetimebehavior",
            "rewritebatchedstatements");

    private static final Set<String> NO_TLS =
            Set.of("usessl=false", "sslmode=disabled", "sslmode=disable", "ssl-mode=disabled");

    /** Refuses a URL that asks for what cannot be done, above all one that would quietly go without TLS. */
    public static Endpoint of(Source source) {
        if (source.host().isEmpty()) {
            throw CisternException.invalid("The url names no host", "Write it as mysql://host:3306");
        }
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        source.options().forEach((key, value) -> {
            String option = key.toLowerCase(Locale.ROOT);
            if (!IRRELEVANT_OPTIONS.contains(option)
                    && !NO_TLS.contains(option + "=" + value.toLowerCase(Locale.ROOT))) {
                throw CisternException.invalid(
                        "The MySQL reader has no URL option " + key + ", and connects without TLS",
                        "Remove the option; to encrypt the link, use a tunnel");
            }
        });
        return new Endpoint(
                source.host(), source.port() < 0 ? DEFAULT_PORT : source.port(), source.user(), source.password());
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
