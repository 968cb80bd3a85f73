package dev.cistern.api.reader;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Settings;
import java.util.Map;

/**
 * The connection details of a store's source, parsed from the store's settings.
 *
 * @param scheme in lower case, without {@code jdbc:}
 * @param host empty if the source is a file
 * @param port -1 if the URL has no port
 * @param path the URL's path without the leading slash; may be empty
 * @param options the URL's query parameters
 * @param start the {@code start} setting; empty for the reader's default
 * @param settings all of the store's settings, from which the reader takes its own
 */
public record Source(
        String scheme,
        String host,
        int port,
        String path,
        Map<String, String> options,
        String user,
        String password,
        String start,
        Settings settings) {

    public Source {
        options = Map.copyOf(options);
    }

    /** Returns {@code host:port}, with an IPv6 address in brackets. */
    public String address(int defaultPort) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + (port < 0 ? defaultPort : port);
    }

    /** Returns whether {@code exclude.columns} is set. If so, raw log entries must not reach the disk unmasked. */
    public boolean excludesColumns() {
        return !settings.get(FilterRules.EXCLUDE_COLUMNS).isEmpty();
    }

    /** Omits the credentials and the options, which may be secret. */
    @Override
    public String toString() {
        return scheme + "://" + host + (port < 0 ? "" : ":" + port) + (path.isEmpty() ? "" : "/" + path);
    }
}
