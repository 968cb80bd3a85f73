package dev.cistern.mysql.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A URL's query, in the spellings of MySQL's client and of both JDBC drivers. What is never asked for is refused. */
final class UrlOptions {
    /** Common in JDBC URLs, and without bearing on capture. */
    private static final Set<String> IRRELEVANT = Set.of(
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

    static String normal(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    }

    /** The value under any of these names; empty if there is none. */
    String take(String... names) {
        String value = "";
        for (String key : List.copyOf(unread.keySet())) {
            if (Stream.of(names).anyMatch(name -> normal(name).equals(normal(key)))) {
                value = requireNonNull(unread.remove(key));
            }
        }
        return value;
    }

    /** An option that is not understood may have been meant to protect the link. */
    void refuseTheRest() {
        unread.keySet().stream()
                .filter(key -> !IRRELEVANT.contains(normal(key)))
                .findFirst()
                .ifPresent(key -> {
                    throw CisternException.invalid(
                            "There is no URL option " + key,
                            "The options are sslMode, sslCa, trustStore, keyStore and the passwords of those two");
                });
    }
}
