package dev.cistern.itests.sinks;

import static dev.cistern.itests.harness.WebhookReceiver.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Certificates;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WebhookReceiver;
import dev.cistern.itests.harness.WebhookReceiver.Request;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the webhook sink in the built archive, against a local server that is slow, fails and hangs. */
class WebhookIT {
    private static final Installation CISTERN = Installation.shared().withSink("http");
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final byte[] KEY = "a key of more than 24 bytes".getBytes(UTF_8);
    private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(KEY);

    private final String name = "hooked" + TESTS.incrementAndGet();
    private final StoreClient store = CISTERN.api().store(name);
    private final SinkClient sink = CISTERN.api().sink(name);
    private WebhookReceiver receiver;

    @BeforeEach
    void create() throws Exception {
        receiver = new WebhookReceiver(null);
        MYSQL.recreate(name);
        MYSQL.execute(
                "CREATE TABLE " + name + ".t (id INT PRIMARY KEY, note TEXT)",
                "CREATE TABLE " + name + ".other (id INT PRIMARY KEY)");
        store.create(MYSQL.storeSettings(name));
    }

    @AfterEach
    void purge() {
        sink.close();
        store.close();
        receiver.close();
    }

    @Test
    void batchesArriveSignedAndInOrderAndARestartRepeatsNone() throws Exception {
        sink.put(
                name,
                receiver.url() + "?token=a%20b",
                "secret",
                SECRET,
                "format",
                "json",
                "batch.size",
                "2KB",
                "include",
                name + ".t",
                "password",
                "t0ken");
        MYSQL.execute("INSERT INTO " + name + ".other VALUES (1)");
        insert(1, 100);
        sink.awaitDelivery(store);
        sink.send("POST", "/stop", null).ok();
        insert(101, 200);
        sink.send("POST", "/start", null).ok();
        sink.awaitDelivery(store);

        List<JsonNode> all = receiver.requests().stream()
                .flatMap(request -> request.elements().stream())
                .toList();
        assertThat(all)
                .isEqualTo(store.get("/records?include=" + name + ".t").lines().stream()
                        .filter(line -> line.has("offset"))
                        .toList())
                .hasSize(204);
        assertThat(receiver.requests())
                .hasSizeGreaterThan(10)
                .extracting(request -> request.headers().get("webhook-id"))
                .doesNotHaveDuplicates();
        for (Request request : receiver.requests()) {
            assertThat(request.body().length()).isLessThanOrEqualTo(2048);
            assertThat(request.target()).isEqualTo("/changes?token=a%20b");
            assertThat(request.headers())
                    .containsEntry("webhook-signature", signatureOf(request))
                    .containsEntry("authorization", "Bearer t0ken");
        }
        assertThat(sink.status().toString()).doesNotContain(SECRET);
    }

    @Test
    void aSinkWaitsWhileNoBundleHasItsFormat() throws Exception {
        sink.put(name, receiver.url(), "secret", SECRET, "format", "canal-json").awaitState("RUNNING");
        Path file = CISTERN.home().resolve("etc/cistern.sink-" + name + ".cfg");
        String settings = Files.readString(file);

        Files.writeString(file, settings.replace("canal-json", "avro"));
        assertThat(sink.awaitState("WAITING")).contains("No running bundle has the format avro", "canal-json");

        Files.writeString(file, settings);
        insert(1, 1);
        sink.awaitDelivery(store);
        assertThat(receiver.requests()).hasSize(1);
    }

    @Test
    void aBatchIsRepeatedUnderItsIdWhileTheReceiverFailsAndHangs() throws Exception {
        receiver.answer(
                status(429, "slow down", "Retry-After", "2"),
                exchange -> Thread.sleep(60_000),
                status(503, ""),
                exchange -> {
                    Thread.sleep(500);
                    status(200, "ok").send(exchange);
                });
        insert(1, 1);
        sink.put(name, receiver.url(), "secret", SECRET, "timeout", "2s");
        assertThat(sink.awaitState("RETRYING")).containsAnyOf("status 429: slow down", "no response");
        sink.awaitDelivery(store);

        List<Request> requests = receiver.requests();
        assertThat(requests)
                .hasSizeGreaterThanOrEqualTo(4)
                .extracting(request -> request.headers().get("webhook-id") + request.body())
                .containsOnly(requests.get(0).headers().get("webhook-id")
                        + requests.get(0).body());
        assertThat(Duration.between(requests.get(0).time(), requests.get(1).time()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(requests.get(3).headers()).containsEntry("webhook-signature", signatureOf(requests.get(3)));
        assertThat(requests.get(0).elements().get(0).at("/value/op").asText()).isEqualTo("c");
        sink.awaitState("RUNNING");
    }

    @Test
    void aRefusalOrARedirectStopsTheSinkAndLosesNothing() {
        receiver.answer(
                status(422, "no such\ncustomer" + "!".repeat(100_000)),
                status(307, "", "Location", receiver.url() + "/moved"));
        insert(1, 1);
        sink.put(name, receiver.url());
        assertThat(sink.awaitState("FAILED"))
                .contains("status 422: no such customer", "moving the sink to offset")
                .hasSizeLessThan(1000);
        sink.send("POST", "/start", null).ok();
        Await.value(
                "the redirect",
                sink::status,
                status -> status.path("error").asText().contains("follows no redirect"));
        sink.send("POST", "/start", null).ok();
        sink.awaitDelivery(store);

        assertThat(receiver.requests()).hasSize(3).allSatisfy(request -> {
            assertThat(request.target()).isEqualTo("/changes");
            assertThat(request.elements().get(0).at("/key/id").asInt()).isEqualTo(1);
        });
    }

    @Test
    void theCertificateAndTheHostNameAreVerified() throws Exception {
        Path certificate = Certificates.create(Workspace.scratch("webhook-tls"), "hook");
        insert(1, 1);
        try (WebhookReceiver secure = new WebhookReceiver(certificate)) {
            assertThat(sink.put(name, secure.url()).awaitState("FAILED")).contains("certificate", "ssl.ca");
            sink.put(name, secure.url().replace("127.0.0.1", "localhost"), "ssl.ca", certificate + ".pem");
            Await.value(
                    "the wrong host",
                    sink::status,
                    status -> status.path("error").asText().contains("certificate of https://localhost"));
            assertThat(secure.requests()).isEmpty();
            sink.put(name, secure.url(), "ssl.ca", certificate + ".pem").awaitDelivery(store);
            assertThat(secure.requests()).hasSize(1);
        }
    }

    private void insert(int first, int last) {

        MYSQL.execute(IntStream.rangeClosed(first, last)
                .mapToObj(id -> "(" + id + ", 'a\\nb')")
                .collect(Collectors.joining(", ", "INSERT INTO " + name + ".t VALUES ", "")));
        Await.until(
                "the rows",
                () -> store.records("insert").stream()
                        .anyMatch(row -> row.has("after")
                                && row.get("after").has("note")
                                && row.at("/key/id").asInt() == last));
    }

    private static String signatureOf(Request request) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
        String signed = request.headers().get("webhook-id") + "."
                + request.headers().get("webhook-timestamp") + "." + request.body();
        return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
    }
}
