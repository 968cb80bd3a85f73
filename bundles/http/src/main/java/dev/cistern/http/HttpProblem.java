package dev.cistern.http;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StaleSettingsException;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.servlet.http.HttpServletResponse;

/** An error response: an HTTP status and an {@code application/problem+json} document. */
final class HttpProblem extends RuntimeException {
    private final int status;
    private final Map<String, Object> fields = new LinkedHashMap<>();

    HttpProblem(int status, String detail) {
        super(detail);
        this.status = status;
        fields.put("status", status);
        fields.put("detail", detail);
    }

    static HttpProblem of(RuntimeException failure) {
        if (failure instanceof HttpProblem problem) {
            return problem;
        }
        CisternException known = CisternException.of(failure);
        String detail = requireNonNull(known.getMessage());
        if (known instanceof OffsetOutOfRangeException range) {
            HttpProblem problem = new HttpProblem(range.isRemoved() ? 410 : 416, detail);
            problem.fields.put("firstOffset", range.firstOffset());
            problem.fields.put("nextOffset", range.nextOffset());
            return problem;
        }
        int status = switch (known.kind()) {
            case INVALID -> 400;
            case NOT_FOUND -> 404;
            case CONFLICT -> known instanceof StaleSettingsException ? 412 : 409;
            case TRANSIENT -> 503;
            case FATAL -> 500;
        };
        return new HttpProblem(status, detail);
    }

    int status() {
        return status;
    }

    void send(HttpServletResponse response) throws IOException {
        if (status == HttpServletResponse.SC_UNAUTHORIZED) {
            response.setHeader("WWW-Authenticate", "Basic realm=\"Cistern\", charset=\"UTF-8\"");
        }
        response.setStatus(status);
        response.setContentType("application/problem+json");
        response.getOutputStream().write(JsonBodies.line(fields));
    }

    /** Renders the problem as an {@code error} line, for a record stream whose status has already been sent. */
    byte[] toErrorLine() {
        Map<String, Object> line = new LinkedHashMap<>(Map.of("op", "error"));
        line.putAll(fields);
        return JsonBodies.line(line);
    }
}
