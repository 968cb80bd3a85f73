package dev.cistern.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;

/** A client of Cistern's HTTP API on a loopback port. If the user is null, requests carry no credentials. */
public record Api(int port, String user, String password) {
    public static final ObjectMapper JSON = new ObjectMapper();
    public static final String STORES = "/api/v1/stores";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** An HTTP response whose body has been read in full. */
    public record Response(int status, HttpHeaders headers, String body) {
        public JsonNode json() {
            return parse(body);
        }

        public List<JsonNode> lines() {
            return body.lines().map(Api::parse).toList();
        }

        public String detail() {
            return json().path("detail").asText();
        }

        public Response ok() {
            if (status >= 300) {
                throw new IllegalStateException("HTTP " + status + ": " + body);
            }
            return this;
        }
    }

    public static JsonNode parse(String json) {
        return Await.unchecked(() -> JSON.readTree(json));
    }

    /** Summarises a record as its op, followed by the row's id and total if it has them: {@code insert 1 9.90}. */
    public static String summary(JsonNode record) {
        return String.join(
                        " ",
                        record.get("op").asText(),
                        record.at("/key/id").asText(),
                        record.at("/after/total").asText())
                .strip();
    }

    /**
     * Sends a request. A string body is sent unchanged, and any other object as JSON. Headers alternate name and value.
     */
    public Response send(String method, String path, Object body, String... headers) {
        return Await.unchecked(() -> {
            HttpRequest.Builder request = request(path).timeout(Duration.ofSeconds(60));
            String text =
                    body == null ? "" : body instanceof String verbatim ? verbatim : JSON.writeValueAsString(body);
            request.method(method, HttpRequest.BodyPublishers.ofString(text));
            HttpResponse<String> response = HTTP.send(
                    (headers.length == 0 ? request : request.headers(headers)).build(),
                    HttpResponse.BodyHandlers.ofString());
            return new Response(response.statusCode(), response.headers(), response.body());
        });
    }

    /**
     * Sends a GET request and returns the response's lines as they arrive. Closing the reader closes the connection.
     */
    public BufferedReader stream(String path) {
        return Await.unchecked(() -> {
            HttpResponse<InputStream> response =
                    HTTP.send(request(path).build(), HttpResponse.BodyHandlers.ofInputStream());
            if (response.statusCode() != 200) {
                throw new IllegalStateException("HTTP " + response.statusCode() + ": "
                        + new String(response.body().readAllBytes(), UTF_8));
            }
            return new BufferedReader(new InputStreamReader(response.body(), UTF_8), 1 << 16);
        });
    }

    public StoreClient store(String name) {
        return new StoreClient(this, STORES + "/" + name);
    }

    public SinkClient sink(String name) {
        return new SinkClient(this, "/api/v1/sinks/" + name);
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        return user == null
                ? request
                : request.header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }
}
