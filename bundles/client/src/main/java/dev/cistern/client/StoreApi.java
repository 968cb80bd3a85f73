package dev.cistern.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One store's routes. A fault that may pass is an {@link IOException}, and any other a {@link ClientException}. */
final class StoreApi {
    private static final int OK = 200;
    private static final int CONFLICT = 409;

    private final HttpClient http;
    private final String store;
    private final String authorization;
    private final Set<StreamingResponse> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    StoreApi(HttpClient http, URI cistern, String store, String user, String password) {
        this.http = http;
        this.store = cistern.toString().replaceFirst("/+$", "") + "/api/v1/stores/" + escape(store);
        authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** What a problem document or an {@code error} line says. A fault that may pass is thrown instead. */
    static ClientException failure(int status, Map<String, @Nullable Object> problem) throws IOException {
        String detail = String.valueOf(problem.get("detail"));
        if (status == 429 || status == 503) {
            throw new IOException(detail);
        }
        return status == CONFLICT
                ? new StoreReplacedException(status, detail)
                : new ClientException(status, detail, null);
    }

    StreamingResponse records(Map<String, String> parameters) {
        return send(request("/records", parameters));
    }

    StreamingResponse putOffset(String consumer, String logId, long offset) {
        return send(request("/consumers/" + escape(consumer), Map.of("logId", logId))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"offset\":" + offset + "}")));
    }

    /** The head of an answer that is no refusal; null if the time ran out first. */
    HttpResponse.@Nullable ResponseInfo accepted(StreamingResponse answer, Deadline deadline)
            throws IOException, InterruptedException {
        HttpResponse.ResponseInfo head = answer.head(deadline);
        if (head == null || head.statusCode() == OK) {
            return head;
        }
        // A container that is starting, or a proxy, answers in its own words.
        if (!head.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new IOException("The answer has status " + head.statusCode() + " and is not Cistern's");
        }
        throw failure(head.statusCode(), JsonReader.object(requireNonNull(answer.line(Deadline.never()))));
    }

    void release(StreamingResponse answer) {
        open.remove(answer);
        answer.close();
    }

    /** Breaks the open requests and all later ones, from any thread. */
    void close() {
        closed = true;
        open.forEach(this::release);
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return store;
    }

    private HttpRequest.Builder request(String path, Map<String, String> parameters) {
        StringJoiner query = new StringJoiner("&", "?", "");
        parameters.forEach((name, value) -> query.add(name + "=" + escape(value)));
        return HttpRequest.newBuilder(URI.create(store + path + query)).header("Authorization", authorization);
    }

    private StreamingResponse send(HttpRequest.Builder request) {
        StreamingResponse answer = new StreamingResponse(http, request.build());
        open.add(answer);
        if (closed) {
            close();
        }
        return answer;
    }
}
