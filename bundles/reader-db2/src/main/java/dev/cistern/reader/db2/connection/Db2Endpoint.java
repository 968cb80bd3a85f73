package dev.cistern.reader.db2.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import dev.cistern.common.files.JarLoaders;
import dev.cistern.support.jdbc.DriverLoader;
import dev.cistern.support.jdbc.JdbcConnections;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The database's address and credentials, for both the JDBC driver and IBM's client library. */
public record Db2Endpoint(Source source) implements JdbcConnections.Vendor {
    public static final Setting<Path> DRIVER_FOLDER = DriverLoader.folderSetting("db2");
    public static final Setting<Path> LIBRARY = new Setting<>(
            "library",
            "drivers/db2/libdb2.so.1",
            "IBM's client library, or a link to it; a relative path starts at the installation folder",
            JarLoaders::resolve);
    public static final Setting<String> ALIAS = Setting.text(
            "alias",
            "",
            "The database's alias in the client's database directory; by default the library connects by url");

    private static final int DEFAULT_PORT = 50_000;
    private static final String TLS_OPTION = "sslConnection";
    private static final String CERTIFICATE_OPTION = "sslCertLocation";

    /** Validates the URL and the user, without connecting. */
    public Db2Endpoint {
        if (source.host().isEmpty() || !source.path().matches("[\\w@#$]{1,8}")) {
            throw CisternException.invalid(
                    "The url lacks the host, or a database name of up to 8 letters and digits",
                    "Write it as db2://host:50000/database, with any options after a ?");
        }
        JdbcConnections.requireUser(source);
        boolean tls = "true".equals(source.options().get(TLS_OPTION));
        source.options().forEach((option, value) -> {
            if (option.equals(TLS_OPTION) ? !value.matches("true|false") : !option.equals(CERTIFICATE_OPTION) || !tls) {
                throw CisternException.invalid(
                        "The Db2 reader does not support the URL option " + option,
                        "The only options are sslConnection=true and, together with it, sslCertLocation");
            }
        });
    }

    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of("user", source.user(), "password", source.password()));
        properties.put("loginTimeout", "10");
        properties.put("clientProgramName", "cistern");
        properties.put("retrieveMessagesFromServerOnGetMessage", "true");
        properties.putAll(source.options());
        return DriverLoader.connect(
                source.settings().get(DRIVER_FOLDER), "jdbc:db2://" + this, properties, "IBM's db2jcc4.jar");
    }

    @Override
    public CisternException translate(SQLException failure) {
        String sqlState = String.valueOf(failure.getSQLState());
        return Db2Errors.translate(failure.getErrorCode(), sqlState, String.valueOf(failure.getMessage()), this);
    }

    /** The address and the database name, without credentials. */
    @Override
    public String toString() {
        return source.address(DEFAULT_PORT) + "/" + source.path();
    }

    /** The CLI connection string for IBM's library, or an empty string if the library connects to an alias. */
    String connectionString() {
        if (!source.settings().get(ALIAS).isEmpty()) {
            return "";
        }
        Map<String, String> keywords = new TreeMap<>(Map.of("PROTOCOL", "TCPIP", "CONNECTTIMEOUT", "10"));
        keywords.put("DATABASE", source.path());
        keywords.put("HOSTNAME", source.host());
        keywords.put("PORT", String.valueOf(source.port() < 0 ? DEFAULT_PORT : source.port()));
        keywords.put("UID", source.user());
        keywords.put("PWD", source.password());
        if ("true".equals(source.options().get(TLS_OPTION))) {
            keywords.putAll(Map.of(
                    "SECURITY", "SSL", "SSLSERVERCERTIFICATE", source.options().getOrDefault(CERTIFICATE_OPTION, "")));
        }
        keywords.values().removeIf(String::isEmpty);
        return keywords.entrySet().stream()
                .map(keyword -> keyword.getKey() + "=" + quoteValue(keyword.getValue()) + ";")
                .collect(Collectors.joining());
    }

    /** Encloses a value in braces if needed. A connection string has no way to escape a closing brace. */
    private static String quoteValue(String value) {
        if (value.matches("[^;{ ]([^;]*[^; ])?")) {
            return value;
        }
        if (value.contains("}")) {
            throw CisternException.fatal(
                    "The user, the password or a path contains } and needs quoting, which a Db2 connection string cannot express",
                    "Catalogue the database in the client, and set alias");
        }
        return "{" + value + "}";
    }
}
