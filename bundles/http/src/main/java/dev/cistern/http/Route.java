package dev.cistern.http;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One operation of the API.
 *
 * @param path with {@code {placeholders}} for whole segments
 * @param parameters the query parameters that it takes
 */
record Route(String method, String path, Access access, List<String> parameters, Handler handler) {
    @FunctionalInterface
    interface Handler {
        void handle(Exchange exchange) throws IOException;
    }

    Route(String method, String path, Access access, Handler handler, String... parameters) {
        this(method, path, access, List.of(parameters), handler);
    }

    /** The placeholders' values, if a request's path is this route's. */
    Optional<Map<String, String>> match(String requested) {
        String[] pattern = path.split("/", -1);
        String[] given = requested.replaceFirst("/$", "").split("/", -1);
        if (pattern.length != given.length) {
            return Optional.empty();
        }
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i].startsWith("{")) {
                values.put(pattern[i], given[i]);
            } else if (!pattern[i].equals(given[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(values);
    }
}
