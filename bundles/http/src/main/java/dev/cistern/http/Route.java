package dev.cistern.http;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the API, with all that its description says.
 *
 * @param path with {@code {placeholders}} for whole segments
 * @param parameters the query parameters that it takes, with their meanings
 * @param body null if it takes none
 */
record Route(
        String method,
        String path,
        Access access,
        String summary,
        Map<String, String> parameters,
        @Nullable Content body,
        Content answer,
        Handler handler) {
    @FunctionalInterface
    interface Handler {
        void handle(Exchange exchange) throws IOException;
    }

    /** A body or an answer: JSON of a type, or of a list of it, or something else that has only a media type. */
    record Content(String mediaType, Class<?> type, boolean list) {
        static final Content NONE = other("");

        static Content one(Class<?> type) {
            return new Content("application/json", type, false);
        }

        static Content many(Class<?> type) {
            return new Content("application/json", type, true);
        }

        static Content other(String mediaType) {
            return new Content(mediaType, String.class, false);
        }
    }

    /** The request is a method and a path. */
    static Route of(String request, Access access, String summary, Content answer, Handler handler) {
        String[] parts = request.split(" ", 2);
        return new Route(parts[0], parts[1], access, summary, Map.of(), null, answer, handler);
    }

    Route with(String parameter, String meaning) {
        Map<String, String> more = new LinkedHashMap<>(parameters);
        more.put(parameter, meaning);
        return new Route(method, path, access, summary, more, body, answer, handler);
    }

    Route taking(Content content) {
        return new Route(method, path, access, summary, parameters, content, answer, handler);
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
