package dev.cistern.mysql.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A URL's query parameters. Names match regardless of case, hyphens and underscores, so that the spellings of MySQL's
 * client and of both JDBC drivers work. The caller takes the options that it knows, and then rejects the rest.
 */
final class UrlOptions {
    /** Options that are common in JDBC URLs and do not affect Cistern. */
    private static final Set<String> IGNORED = Set.of(
            "allowpublickeyretrieval",
            "servertimezone",
            "connectiontimezone",
            "useunicode",
            "characterencoding",
            "autoreconnect",
            "zerodatetimebehavior",
            "rewritebatchedstatements");

    private final Map<String, String> unread;

    UrlOptions(Map<String, String> options) {
        unread = new TreeMap<>(options);
    }

    static String normalize(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    }

    /** Removes the option with any of these names and returns its value, or the empty string if it is absent. */
    String take(String... names) {
        String value = "";
        for (String key : List.copyOf(unread.keySet())) {
            if (Stream.of(names).anyMatch(name -> normalize(name).equals(normalize(key)))) {
                value = requireNonNull(unread.remove(key));
            }
        }
        return value;
    }

    /** Fails if an option was never taken. It could be a misspelt TLS option, so ignoring it would be unsafe. */
    void rejectUnknown() {
        for (String key : unread.keySet()) {
            if (!IGNORED.contains(normalize(key))) {
                throw CisternException.invalid(
                        "There is no URL option " + key,
                        "The options are sslMode, sslCa, trustStore, trustStorePassword, keyStore"
                                + " and keyStorePassword");
            }
        }
    }
}
