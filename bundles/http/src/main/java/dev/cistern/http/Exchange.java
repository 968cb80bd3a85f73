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
 * One request and its response, with the parsing and validation that the handlers share.
 *
 * @param pathParameters the values of the route's placeholders, by keys such as <code>{name}</code>
 * @param roles the caller's roles
 */
record Exchange(
        HttpServletRequest request,
        HttpServletResponse response,
        Map<String, String> pathParameters,
        Set<String> roles) {
    static final String LOG_ID_HEADER = "Cistern-Log-Id";

    private static final int MAX_BODY_BYTES = 256 << 10;

    static long parseNonNegativeLong(String label, String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new HttpProblem(400, label + " is missing or not a whole number. Give an integer of 0 or more.");
        }
        return Long.parseLong(text);
    }

    String store() {
        return pathParameters.getOrDefault("{name}", "");
    }

    String id() {
        return pathParameters.getOrDefault("{id}", "");
    }

    @Nullable
    String logId() {
        String parameter = parameter("logId");
        return parameter != null ? parameter : request.getHeader(LOG_ID_HEADER);
    }

    /**
     * Returns the settings version in {@code If-Match}, or null if any version is acceptable. A weak ETag is accepted,
     * because a compressing proxy marks ETags as weak.
     */
    @Nullable
    String expectedVersion() {
        String tag = request.getHeader("If-Match");
        return tag == null || tag.equals("*") ? null : tag.replaceAll("^W/|\"", "");
    }

    @Nullable
    String parameter(String name) {
        return query().get(name);
    }

    String parameterOrEmpty(String name) {
        return query().getOrDefault(name, "");
    }

    boolean booleanParameter(String name) {
        String value = query().getOrDefault(name, "false");
        if (!List.of("", "true", "false").contains(value)) {
            throw new HttpProblem(400, name + " cannot be '" + value + "'. Give true or false.");
        }
        return !value.equals("false");
    }

    /** Rejects unknown query parameters. Ignoring a misspelt one could, for example, read from the wrong offset. */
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

    Map<String, String> optionalFlatBody() throws IOException {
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

    /**
     * Parses the query string. The container's parameter map is not used, because it also consumes a body that is
     * labelled as a form, which is curl's default for {@code -d}.
     */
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
            throw new HttpProblem(400, "The query contains a % that is not a valid escape. Write a literal % as %25.");
        }
    }
}
