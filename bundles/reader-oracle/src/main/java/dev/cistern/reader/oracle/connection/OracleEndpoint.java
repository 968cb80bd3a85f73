package dev.cistern.reader.oracle.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import dev.cistern.support.jdbc.DriverLoader;
import dev.cistern.support.jdbc.JdbcConnections;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** The database's address and credentials, and the options of the JDBC driver. */
public record OracleEndpoint(Source source) implements JdbcConnections.Vendor {
    public static final Setting<Path> DRIVER_FOLDER = DriverLoader.folderSetting("oracle");

    private static final int DEFAULT_PORT = 1521;
    private static final String PROTOCOL = "protocol";
    private static final String DRIVER_OPTION = "(oracle\\.net|javax\\.net\\.ssl)\\.\\w+";

    /** Validates the URL and the user, without connecting. */
    public OracleEndpoint {
        if (!source.host().matches("[\\w.:%-]+") || !source.path().matches("[\\w.$#-]+")) {
            throw CisternException.invalid(
                    "The url lacks the host, or a service name of letters, digits and _.$#-",
                    "Write it as oracle://host:1521/service");
        }
        JdbcConnections.requireUser(source);
        source.options().forEach((option, value) -> {
            if (option.equals(PROTOCOL) ? !value.matches("(?i)tcps?") : !option.matches(DRIVER_OPTION)) {
                throw CisternException.invalid(
                        "The Oracle reader does not support the URL option " + option,
                        "Use protocol=tcps for TLS, and the driver's oracle.net.* and javax.net.ssl.* properties");
            }
        });
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "oracle.net.CONNECT_TIMEOUT", "10000",
                "oracle.net.keepAlive", "true",
                "oracle.net.ssl_server_dn_match", "true",
                // This timeout covers the login, which cannot be aborted because there is no connection object yet.
                "oracle.jdbc.ReadTimeout", "20000",
                "oracle.jdbc.timezoneAsRegion", "false",
                "v$session.program", "cistern"));
        properties.putAll(source.options());
        properties.remove(PROTOCOL);
        properties.putAll(Map.of("user", source.user(), "password", source.password()));
        String protocol = source.options().getOrDefault(PROTOCOL, "tcp").toLowerCase(Locale.ROOT);
        // The driver's short form of an address refuses some service names, such as those of one letter.
        String url = "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(PROTOCOL=" + protocol + ")(HOST=" + source.host()
                + ")(PORT=" + (source.port() < 0 ? DEFAULT_PORT : source.port()) + "))(CONNECT_DATA=(SERVICE_NAME="
                + source.path() + ")))";
        return DriverLoader.connect(source.settings().get(DRIVER_FOLDER), url, properties, "Oracle's ojdbc11.jar");
    }

    @Override
    public CisternException translate(SQLException failure) {
        return OracleErrors.translate(failure, toString(), source.user());
    }

    /** The address and the service name, without credentials. */
    @Override
    public String toString() {
        return source.address(DEFAULT_PORT) + "/" + source.path();
    }
}
