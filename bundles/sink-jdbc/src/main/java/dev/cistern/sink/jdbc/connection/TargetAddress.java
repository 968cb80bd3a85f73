package dev.cistern.sink.jdbc.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.common.url.SourceUrl;
import java.util.Map;

/**
 * The target's address and credentials.
 *
 * @param options the options in the URL's query string
 */
public record TargetAddress(
        String host, int port, String database, String user, String password, Map<String, String> options) {
    public static TargetAddress of(SourceUrl url, int defaultPort, SinkTarget target) {
        if (url.host().isEmpty() || url.path().isEmpty()) {
            throw CisternException.invalid(
                    "The url lacks the host or the database",
                    "Write it as jdbc:" + url.scheme() + "://host:" + defaultPort + "/database");
        }
        if (!url.otherServers().isEmpty()) {
            throw CisternException.invalid(
                    "A sink's url cannot name several hosts",
                    "Give an address that always leads to the target's primary");
        }
        if (target.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        return new TargetAddress(
                url.host(),
                url.port() < 0 ? defaultPort : url.port(),
                url.path(),
                target.user(),
                target.password(),
                url.options());
    }

    public String server() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Omits the password and the options, which may hold secrets. */
    @Override
    public String toString() {
        return server() + "/" + database;
    }
}
