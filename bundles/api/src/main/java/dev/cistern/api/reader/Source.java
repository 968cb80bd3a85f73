package dev.cistern.api.reader;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Settings;
import java.util.Map;

/**
 * Where a store reads from, taken from its settings.
 *
 * @param scheme in lower case, without {@code jdbc:}
 * @param host empty for files
 * @param port -1 if the URL gives none
 * @param path what follows the slash after the host; may be empty
 * @param options the URL's query
 * @param start the {@code start} setting; empty for the reader's default
 * @param settings for the reader's own keys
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

    /** Host and port as a URL spells them. */
    public String address(int defaultPort) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + (port < 0 ? defaultPort : port);
    }

    /** Whether {@code exclude.columns} is set, so that raw log entries must not reach the disk as they are. */
    public boolean excludesColumns() {
        return !settings.get(FilterRules.EXCLUDE_COLUMNS).isEmpty();
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return scheme + "://" + host + (port < 0 ? "" : ":" + port) + (path.isEmpty() ? "" : "/" + path);
    }
}
