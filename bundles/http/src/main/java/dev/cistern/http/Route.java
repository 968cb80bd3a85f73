package dev.cistern.http;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the API. Both dispatch and the OpenAPI description are driven by these values.
 *
 * @param path a template in which a placeholder such as <code>{name}</code> stands for a whole segment
 * @param parameters the accepted query parameters, with their descriptions
 * @param body the request body; null if the route takes none
 */
record Route(
        String method,
        String path,
        Access access,
        String summary,
        Map<String, String> parameters,
        @Nullable Content body,
        Content response,
        Handler handler) {
    @FunctionalInterface
    interface Handler {
        void handle(Exchange exchange) throws IOException;
    }

    /** Computes the body of a 200 response. */
    @FunctionalInterface
    interface JsonHandler {
        Object handle(Exchange exchange) throws IOException;
    }

    /** The content of a request or a response: a JSON value, a JSON array, or another media type. */
    record Content(String mediaType, Class<?> type, boolean list) {
        static final Content NONE = ofMediaType("");

        static Content json(Class<?> type) {
            return new Content("application/json", type, false);
        }

        static Content jsonArray(Class<?> type) {
            return new Content("application/json", type, true);
        }

        static Content ofMediaType(String mediaType) {
            return new Content(mediaType, String.class, false);
        }
    }

    /** A response that several routes share: its content, and the handler that sends it. */
    record Reply(Content content, Handler sender) {}

    /** The first half of a route's declaration. Each method completes it with a response and a handler. */
    record Declaration(String method, String path, Access access, String summary) {
        Route returns(Content response, JsonHandler handler) {
            return respondsWith(response, exchange -> exchange.send(200, handler.handle(exchange)));
        }

        /** Completes a route that runs the action and then sends the reply. */
        Route runs(Handler action, Reply reply) {
            return respondsWith(reply.content, exchange -> {
                action.handle(exchange);
                reply.sender.handle(exchange);
            });
        }

        Route respondsWith(Content response, Handler handler) {
            return new Route(method, path, access, summary, Map.of(), null, response, handler);
        }
    }

    /** Starts declaring a route, from a request line such as {@code GET /health}. */
    static Declaration route(String request, Access access, String summary) {
        String[] parts = request.split(" ", 2);
        return new Declaration(parts[0], parts[1], access, summary);
    }

    Route withParameter(String parameter, String description) {
        Map<String, String> extended = new LinkedHashMap<>(parameters);
        extended.put(parameter, description);
        return new Route(method, path, access, summary, extended, body, response, handler);
    }

    Route withBody(Content content) {
        return new Route(method, path, access, summary, parameters, content, response, handler);
    }

    /** Returns the placeholders' values if the requested path matches this route. A trailing slash is ignored. */
    Optional<Map<String, String>> match(String requested) {
        String[] pattern = path.split("/", -1);
        String[] segments = requested.replaceFirst("/$", "").split("/", -1);
        if (pattern.length != segments.length) {
            return Optional.empty();
        }
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i].startsWith("{")) {
                values.put(pattern[i], segments[i]);
            } else if (!pattern[i].equals(segments[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(values);
    }
}
