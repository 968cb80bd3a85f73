package dev.cistern.binlog.server;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;

/** Where the server is and how to log in. */
public final class Endpoint {
    private static final int DEFAULT_PORT = 3306;

    private final Source source;
    private final Tls tls;

    private Endpoint(Source source, Tls tls) {
        this.source = source;
        this.tls = tls;
    }

    /** Refuses a URL that asks for what cannot be done. */
    public static Endpoint of(Source source) {
        if (source.host().isEmpty()) {
            throw CisternException.invalid("The url names no host", "Write it as mysql://host:3306");
        }
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        UrlOptions options = new UrlOptions(source.options());
        Tls tls = Tls.of(options);
        options.refuseTheRest();
        return new Endpoint(source, tls);
    }

    String host() {
        return source.host();
    }

    int port() {
        return source.port() < 0 ? DEFAULT_PORT : source.port();
    }

    String user() {
        return source.user();
    }

    String password() {
        return source.password();
    }

    Tls tls() {
        return tls;
    }

    boolean isLoopback() {
        return host().matches("localhost|127(\\.\\d+){3}|::1");
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return source.address(DEFAULT_PORT);
    }
}
