package dev.cistern.api.reader;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
 * @param otherServers the URL's further hosts. A reader is given the primary as {@code host}, and the rest here.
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
        Settings settings,
        List<Server> otherServers) {

    /**
     * One host of a URL.
     *
     * @param port -1 if the URL gives no port for it
     */
    public record Server(String host, int port) {}

    public Source {
        options = Map.copyOf(options);
        otherServers = List.copyOf(otherServers);
    }

    /** Describes a source whose URL has one host. */
    public Source(
            String scheme,
            String host,
            int port,
            String path,
            Map<String, String> options,
            String user,
            String password,
            String start,
            Settings settings) {
        this(scheme, host, port, path, options, user, password, start, settings, List.of());
    }

    /** Returns this source once for each host of its URL, with that host first. */
    public List<Source> eachServer() {
        List<Server> all = Stream.concat(Stream.of(new Server(host, port)), otherServers.stream())
                .distinct()
                .toList();
        return all.stream()
                .map(first -> new Source(
                        scheme,
                        first.host,
                        first.port,
                        path,
                        options,
                        user,
                        password,
                        start,
                        settings,
                        all.stream().filter(other -> !other.equals(first)).toList()))
                .toList();
    }

    /** Returns {@code host:port}, with an IPv6 address in brackets. */
    public String address(int defaultPort) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + (port < 0 ? defaultPort : port);
    }

    /** Returns whether {@code exclude.columns} is set. */
    public boolean excludesColumns() {
        return !settings.get(FilterRules.EXCLUDE_COLUMNS).isEmpty();
    }

    /** Omits the credentials and the options, which may be secret. */
    @Override
    public String toString() {
        return scheme + "://" + host + (port < 0 ? "" : ":" + port) + (path.isEmpty() ? "" : "/" + path);
    }
}
