package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.common.jdbc.PostgresJdbc;
import dev.cistern.support.jdbc.JdbcConnections;
import java.util.Map;

/**
 * The source database's address and credentials.
 *
 * @param tls the URL's TLS options, for the driver
 */
public record PostgresEndpoint(String address, String database, String user, String password, Map<String, String> tls) {

    public static PostgresEndpoint of(Source source) {
        if (source.host().isEmpty() || source.path().isEmpty()) {
            throw CisternException.invalid(
                    "The url lacks the host or the database", "Write it as postgresql://host:5432/database");
        }
        JdbcConnections.requireUser(source);
        String address = source.address(PostgresJdbc.DEFAULT_PORT);
        Map<String, String> tls = PostgresJdbc.tlsOptions(source.options());
        return new PostgresEndpoint(address, source.path(), source.user(), source.password(), tls);
    }

    /** Omits the password and the TLS options, which may hold secrets. */
    @Override
    public String toString() {
        return address + "/" + database;
    }
}
