package dev.cistern.binlog.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.mysql.connection.TlsOptions;

/** A server's address, credentials and TLS options. Immutable. */
public record MySqlEndpoint(Source source, TlsOptions tls) {
    /** The scheme of OceanBase's binlog service, which imitates MySQL 5.7. */
    public static final String OCEANBASE = "oceanbase-binlog";

    private static final int MYSQL_PORT = 3306;
    private static final int OCEANBASE_PORT = 2883;

    /** Validates the URL and the user of a source. */
    public static MySqlEndpoint of(Source source) {
        if (source.host().isEmpty()) {
            throw CisternException.invalid(
                    "The url names no host", "Write it as " + source.scheme() + "://host:" + defaultPort(source));
        }
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        return new MySqlEndpoint(source, TlsOptions.of(source.options()));
    }

    public boolean isOceanBase() {
        return source.scheme().equals(OCEANBASE);
    }

    String host() {
        return source.host();
    }

    int port() {
        return source.port() < 0 ? defaultPort(source) : source.port();
    }

    String user() {
        return source.user();
    }

    String password() {
        return source.password();
    }

    /** Returns {@code host:port}, without credentials. */
    @Override
    public String toString() {
        return source.address(defaultPort(source));
    }

    private static int defaultPort(Source source) {
        return source.scheme().equals(OCEANBASE) ? OCEANBASE_PORT : MYSQL_PORT;
    }
}
