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
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Sends the HTTP requests for one store. A transient failure is thrown as an {@link IOException}, which callers retry,
 * and a permanent one as a {@link ClientException}. Thread-safe.
 */
final class StoreApi {
    private static final int OK = 200;
    private static final int CONFLICT = 409;

    private final HttpClient http;
    private final List<String> storeUrls;
    private final String authorization;
    private final Set<StreamingResponse> openResponses = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** The number of times that requests have moved on to the next address. */
    private final AtomicInteger failovers = new AtomicInteger();

    StoreApi(HttpClient http, List<URI> addresses, String store, String user, String password) {
        this.http = http;
        storeUrls = addresses.stream()
                .map(address -> address.toString().replaceFirst("/+$", "") + "/api/v1/stores/" + escape(store))
                .toList();
        authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /**
     * Converts a problem document or an {@code error} line into the exception to throw.
     *
     * @throws IOException if the status is transient
     */
    static ClientException failure(int status, Map<String, @Nullable Object> problem) throws IOException {
        String detail = String.valueOf(problem.get("detail"));
        if (status == 429 || status == 503) {
            throw new IOException(detail);
        }
        return status == CONFLICT
                ? new StoreReplacedException(status, detail)
                : new ClientException(status, detail, null);
    }

    /** Reads a control line, and throws if it reports an error. Empty for a kind of line that has no offset. */
    static OptionalLong nextOffsetIn(byte[] controlLine) throws IOException {
        Map<String, @Nullable Object> fields = JsonReader.object(controlLine);
        if ("error".equals(fields.get("op")) && fields.get("status") instanceof Long status) {
            throw failure(status.intValue(), fields);
        }
        return fields.get("nextOffset") instanceof Long offset ? OptionalLong.of(offset) : OptionalLong.empty();
    }

    StreamingResponse records(Map<String, String> parameters) {
        return send(request("/records", parameters));
    }

    StreamingResponse rows(Map<String, String> parameters) {
        return send(request("/rows", parameters));
    }

    StreamingResponse putOffset(String consumer, String logId, long offset) {
        return send(request("/consumers/" + escape(consumer), Map.of("logId", logId))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"offset\":" + offset + "}")));
    }

    /** Waits for the status and the headers, and throws unless the status is 200. Returns null on a timeout. */
    HttpResponse.@Nullable ResponseInfo awaitSuccess(StreamingResponse response, Deadline deadline)
            throws IOException, InterruptedException {
        HttpResponse.ResponseInfo head = response.head(deadline);
        if (head == null || head.statusCode() == OK) {
            return head;
        }
        // An error that is not a problem document comes from a proxy or a starting container, so it is retried.
        if (!head.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            throw new IOException("The response has status " + head.statusCode() + " and did not come from Cistern");
        }
        throw failure(head.statusCode(), JsonReader.object(requireNonNull(response.line(Deadline.never()))));
    }

    int addressCount() {
        return storeUrls.size();
    }

    /** Sends the later requests to the next address. */
    void failOver() {
        failovers.incrementAndGet();
    }

    void release(StreamingResponse response) {
        openResponses.remove(response);
        response.close();
    }

    /** Aborts the open requests and any later ones. */
    void close() {
        closed = true;
        openResponses.forEach(this::release);
    }

    /** Returns the store's URLs, which contain no credentials. */
    @Override
    public String toString() {
        return String.join(", ", storeUrls);
    }

    private HttpRequest.Builder request(String path, Map<String, String> parameters) {
        StringJoiner query = new StringJoiner("&", "?", "");
        parameters.forEach((name, value) -> query.add(name + "=" + escape(value)));
        String storeUrl = storeUrls.get(Math.floorMod(failovers.get(), storeUrls.size()));
        return HttpRequest.newBuilder(URI.create(storeUrl + path + query)).header("Authorization", authorization);
    }

    private StreamingResponse send(HttpRequest.Builder request) {
        StreamingResponse response = new StreamingResponse(http, request.build());
        openResponses.add(response);
        if (closed) {
            close();
        }
        return response;
    }
}
