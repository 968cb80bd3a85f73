package dev.cistern.reader.db2.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import dev.cistern.support.jdbc.DriverLoader;
import dev.cistern.support.jdbc.JdbcConnections;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Where the database is and how to log in, for the JDBC driver and for the library. */
public final class Db2Endpoint implements JdbcConnections.Vendor {
    public static final Setting<Path> DRIVER_FOLDER = DriverLoader.folderSetting("db2");
    public static final Setting<Path> LIBRARY = new Setting<>(
            "library",
            "drivers/db2/libdb2.so.1",
            "IBM's client library, or a link to it; a relative path lies in the installation",
            DriverLoader::inInstallation);
    public static final Setting<String> ALIAS = Setting.text(
            "alias", "", "The database as the client has it catalogued; by default the library connects by url");

    private static final int DEFAULT_PORT = 50_000;
    private static final String TLS = "sslConnection";
    private static final String CERTIFICATE = "sslCertLocation";

    private final Source source;

    private Db2Endpoint(Source source) {
        this.source = source;
    }

    /** Refuses a URL that asks for what cannot be done. */
    public static Db2Endpoint of(Source source) {
        if (source.host().isEmpty() || !source.path().matches("[\\w@#$]{1,8}")) {
            throw CisternException.invalid(
                    "The url lacks the host, or a database name of up to 8 letters and digits",
                    "Write it as db2://host:50000/database, with any options after a ?");
        }
        if (source.user().isEmpty()) {
            throw CisternException.invalid("The setting user is missing", "Set user and password");
        }
        source.options().forEach((option, value) -> {
            if (option.equals(TLS)
                    ? !value.matches("true|false")
                    : !option.equals(CERTIFICATE)
                            || !"true".equals(source.options().get(TLS))) {
                throw CisternException.invalid(
                        "The Db2 reader cannot take the URL option " + option,
                        "Use sslConnection=true, and with it sslCertLocation");
            }
        });
        return new Db2Endpoint(source);
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                source.user(),
                "password",
                source.password(),
                "loginTimeout",
                "10",
                "clientProgramName",
                "cistern",
                "retrieveMessagesFromServerOnGetMessage",
                "true"));
        properties.putAll(source.options());
        return DriverLoader.connect(
                source.settings().get(DRIVER_FOLDER), "jdbc:db2://" + this, properties, "IBM's db2jcc4.jar");
    }

    @Override
    public CisternException explain(SQLException failure) {
        return Db2Errors.explain(
                failure.getErrorCode(),
                String.valueOf(failure.getSQLState()),
                String.valueOf(failure.getMessage()),
                this);
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return source.address(DEFAULT_PORT) + "/" + source.path();
    }

    Source source() {
        return source;
    }

    /** For the library; empty if it is to connect by an alias. */
    String connectionString() {
        if (!source.settings().get(ALIAS).isEmpty()) {
            return "";
        }
        Map<String, String> keywords = new TreeMap<>(Map.of(
                "DATABASE",
                source.path(),
                "HOSTNAME",
                source.host(),
                "PORT",
                String.valueOf(source.port() < 0 ? DEFAULT_PORT : source.port()),
                "PROTOCOL",
                "TCPIP",
                "UID",
                source.user(),
                "PWD",
                source.password(),
                "CONNECTTIMEOUT",
                "10"));
        if ("true".equals(source.options().get(TLS))) {
            keywords.putAll(Map.of(
                    "SECURITY", "SSL", "SSLSERVERCERTIFICATE", source.options().getOrDefault(CERTIFICATE, "")));
        }
        keywords.values().removeIf(String::isEmpty);
        return keywords.entrySet().stream()
                .map(keyword -> keyword.getKey() + "=" + braced(keyword.getValue()) + ";")
                .collect(Collectors.joining());
    }

    private static String braced(String value) {
        if (value.matches("[^;{ ]([^;]*[^; ])?")) {
            return value;
        }
        if (value.contains("}")) {
            throw CisternException.fatal(
                    "The user, the password or a path holds both } and a character that needs braces in a connection string",
                    "Catalogue the database in the client, and set alias");
        }
        return "{" + value + "}";
    }
}
