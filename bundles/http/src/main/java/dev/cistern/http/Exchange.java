package dev.cistern.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * One request and its answer.
 *
 * @param path the values of the route's placeholders
 * @param roles the caller's
 */
record Exchange(HttpServletRequest request, HttpServletResponse response, Map<String, String> path, Set<String> roles) {
    static final String LOG_ID_HEADER = "Cistern-Log-Id";

    private static final int MAX_BODY_BYTES = 256 << 10;

    static long wholeNumber(String what, String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new HttpProblem(400, what + " is missing or not a whole number. Give one from 0 up.");
        }
        return Long.parseLong(text);
    }

    String store() {
        return path.getOrDefault("{name}", "");
    }

    String id() {
        return path.getOrDefault("{id}", "");
    }

    @Nullable
    String logId() {
        String parameter = parameter("logId");
        return parameter != null ? parameter : request.getHeader(LOG_ID_HEADER);
    }

    /** The version of the settings that {@code If-Match} names. A proxy that compresses marks an ETag as weak. */
    @Nullable
    String expectedVersion() {
        String tag = request.getHeader("If-Match");
        return tag == null || tag.equals("*") ? null : tag.replaceAll("^W/|\"", "");
    }

    @Nullable
    String parameter(String name) {
        return query().get(name);
    }

    boolean flag(String name) {
        String value = query().getOrDefault(name, "false");
        if (!List.of("", "true", "false").contains(value)) {
            throw new HttpProblem(400, name + " cannot be '" + value + "'. Give true or false.");
        }
        return !value.equals("false");
    }

    /** A misspelt parameter must not quietly read from somewhere else. */
    void checkParameters(Set<String> known) {
        for (String name : query().keySet()) {
            if (!known.contains(name)) {
                String remedy = known.isEmpty() ? "It takes none." : "It takes " + String.join(", ", known) + ".";
                throw new HttpProblem(400, "This request has no parameter " + name + ". " + remedy);
            }
        }
    }

    Map<String, String> flatBody() throws IOException {
        return JsonBodies.flatObject(body());
    }

    Map<String, String> flatBodyIfAny() throws IOException {
        byte[] body = body();
        return body.length == 0 ? Map.of() : JsonBodies.flatObject(body);
    }

    private byte[] body() throws IOException {
        if (request.getContentLengthLong() <= MAX_BODY_BYTES) {
            byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
            if (body.length <= MAX_BODY_BYTES) {
                return body;
            }
        }
        throw new HttpProblem(413, "The body is larger than " + (MAX_BODY_BYTES >> 10) + " KB. Send a shorter one.");
    }

    void send(int status, Object value, String settingsVersion) throws IOException {
        response.setHeader("ETag", '"' + settingsVersion + '"');
        send(status, value);
    }

    void send(int status, Object value) throws IOException {
        response.setStatus(status);
        response.setContentType("application/json");
        response.getOutputStream().write(JsonBodies.line(value));
    }

    /** Read here, since the container would take a body that curl labels as a form for more parameters. */
    private Map<String, String> query() {
        Map<String, String> values = new HashMap<>();
        for (String pair : requireNonNullElse(request.getQueryString(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (!pair.isEmpty() && values.put(decode(parts[0]), parts.length > 1 ? decode(parts[1]) : "") != null) {
                throw new HttpProblem(
                        400,
                        "The parameter " + parts[0] + " is given twice. Give it once, with commas between patterns.");
            }
        }
        return values;
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new HttpProblem(400, "The query holds a % that starts no escape. Write it as %25.");
        }
    }
}
