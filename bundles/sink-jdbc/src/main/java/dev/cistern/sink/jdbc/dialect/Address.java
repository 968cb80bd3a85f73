package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.SourceUrl;
import dev.cistern.api.sink.Target;
import java.util.Map;

/**
 * Where the target is and how to log in.
 *
 * @param options the URL's query
 */
public record Address(
        String host, int port, String database, String user, String password, Map<String, String> options) {
    static Address of(SourceUrl url, int defaultPort, Target target) {
        if (url.host().isEmpty() || url.path().isEmpty()) {
            throw CisternException.invalid(
                    "The url lacks the host or the database",
                    "Write it as jdbc:" + url.scheme() + "://host:" + defaultPort + "/database");
        }
        if (target.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        return new Address(
                url.host(),
                url.port() < 0 ? defaultPort : url.port(),
                url.path(),
                target.user(),
                target.password(),
                url.options());
    }

    String server() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return server() + "/" + database;
    }
}
