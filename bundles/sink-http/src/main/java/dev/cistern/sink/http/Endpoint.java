package dev.cistern.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.sink.SinkTarget;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Sends single requests to a webhook. It follows no redirect, and always verifies the certificate and the host name. Not thread-safe. */
final class Endpoint {
    private static final int MAX_SHOWN_BYTES = 500;

    /** @param body the start of the body, on one line */
    record Response(int status, String body, Optional<String> retryAfter) {
        boolean isSuccess() {
            return status / 100 == 2;
        }

        /** Whether the same request may succeed later. */
        boolean isTemporary() {
            return status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501 && status != 505);
        }

        @Override
        public String toString() {
            return "status " + status + (body.isEmpty() ? "" : ": " + body);
        }
    }

    private final URI uri;
    private final Signer signer;
    private final Duration timeout;
    private final Optional<String> authorization;
    private final HttpClient.Builder clients =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).followRedirects(HttpClient.Redirect.NEVER);
    private @Nullable HttpClient client;

    /** Checks the settings, and does not connect. */
    static Endpoint of(SinkTarget target) {
        return new Endpoint(target);
    }

    private Endpoint(SinkTarget target) {
        uri = uriOf(target.url());
        signer = new Signer(target.settings().get(WebhookKeys.SECRET));
        timeout = target.settings().get(WebhookKeys.TIMEOUT);
        if (timeout.toMillis() < 100) {
            throw CisternException.invalid("The setting timeout is too short for any request", "Give at least 100ms");
        }
        String authorities = target.settings().get(WebhookKeys.AUTHORITIES);
        if (!authorities.isEmpty()) {
            clients.sslContext(trusting(authorities));
        }
        authorization = target.user().isEmpty()
                ? Optional.of(target.password())
                        .filter(token -> !token.isEmpty())
                        .map(Endpoint::bearer)
                : Optional.of("Basic "
                        + Base64.getEncoder()
                                .encodeToString((target.user() + ":" + target.password()).getBytes(UTF_8)));
    }

    boolean isSigned() {
        return signer.hasKey();
    }

    boolean isEncrypted() {
        return uri.getScheme().equalsIgnoreCase("https");
    }

    /**
     * Posts a JSON body. The timeout covers the whole exchange.
     *
     * @throws IOException if there is no complete response, for a reason that may pass
     */
    Response post(String id, byte[] body) throws IOException, InterruptedException {
        ByteWriter shown = new ByteWriter();
        client = client == null ? clients.build() : client;
        CompletableFuture<HttpResponse<Void>> exchange = client.sendAsync(
                requestOf(id, body),
                HttpResponse.BodyHandlers.ofByteArrayConsumer(part -> part.ifPresent(
                        bytes -> shown.put(bytes, 0, Math.min(bytes.length, MAX_SHOWN_BYTES - shown.size())))));
        try {
            HttpResponse<Void> response = exchange.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            return new Response(
                    response.statusCode(),
                    shown.toString().replaceAll("[\\s\\p{Cntrl}]+", " ").strip(),
                    response.headers().firstValue("Retry-After"));
        } catch (TimeoutException e) {
            throw new IOException("no response within the timeout", e);
        } catch (ExecutionException e) {
            Throwable root = CisternException.rootOf(e);
            if (CisternException.chainOf(e).stream().anyMatch(CertificateException.class::isInstance)) {
                throw CisternException.fatal(
                                "The certificate of " + this + " is not accepted: " + root.getMessage(),
                                "Correct the host in url, or give its certificate authority in ssl.ca")
                        .because(e);
            }
            // The JDK's exceptions for a refused connection and an unknown host have no message.
            throw new IOException(requireNonNullElse(root.getMessage(), "no connection"), e);
        } finally {
            exchange.cancel(true);
        }
    }

    /** Omits the path and the query, which may hold a token. */
    @Override
    public String toString() {
        return uri.getScheme() + "://" + uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
    }

    /** Each attempt has its own timestamp and signature, since receivers refuse old ones. */
    private HttpRequest requestOf(String id, byte[] body) {
        long now = Instant.now().getEpochSecond();
        HttpRequest.Builder request = HttpRequest.newBuilder(uri)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .header("Content-Type", "application/json")
                .header("User-Agent", "Cistern")
                .header("webhook-id", id)
                .header("webhook-timestamp", String.valueOf(now));
        if (signer.hasKey()) {
            request.header("webhook-signature", signer.sign(id, now, body));
        }
        authorization.ifPresent(value -> request.header("Authorization", value));
        return request.build();
    }

    private static String bearer(String token) {
        if (!token.matches("[!-~]+")) {
            throw CisternException.invalid(
                    "Without a user, the password is sent as a bearer token, which cannot hold spaces or other than ASCII",
                    "Correct it, or set user");
        }
        return "Bearer " + token;
    }

    private static URI uriOf(String url) {
        try {
            return HttpRequest.newBuilder(URI.create(url)).build().uri();
        } catch (IllegalArgumentException quotesTheUrl) {
            throw CisternException.invalid(
                    "The setting url is not a web address", "Write it like https://host/path, with %20 for a space");
        }
    }

    private static SSLContext trusting(String pemFile) {
        try (InputStream in = new FileInputStream(pemFile)) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("authority " + trusted.size(), certificate);
            }
            if (trusted.size() == 0) {
                throw new CertificateException("it has no certificate");
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw CisternException.invalid(
                            "The file of ssl.ca cannot be read: " + e.getMessage(),
                            "Give the path of a PEM file with certificates")
                    .because(e);
        }
    }
}
