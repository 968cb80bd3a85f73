package dev.cistern.mysql.connection;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/** MariaDB's JDBC driver, used so that its bundle can leave. */
public final class MariaDbDriver {
    static {
        // The driver lists itself with the JDK, which would keep its bundle's classes after it is uninstalled.
        try {
            new Driver().getMajorVersion();
            for (java.sql.Driver listed :
                    DriverManager.drivers().filter(Driver.class::isInstance).toList()) {
                DriverManager.deregisterDriver(listed);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private MariaDbDriver() {}

    /**
     * Ends a connection's wait, from any thread. The driver's own abort waits for a read that is under way, so on a silent
     * link it takes as long as the timeout. Only its private field leads to the socket.
     */
    public static void breakOff(Connection connection) throws SQLException {
        Object client = connection.unwrap(org.mariadb.jdbc.Connection.class).getClient();
        try {
            Field socket = client.getClass().getDeclaredField("socket");
            socket.setAccessible(true);
            ((Socket) socket.get(client)).close();
        } catch (ReflectiveOperationException | IOException e) {
            connection.abort(Runnable::run);
        }
    }

    /** The address is a host and a port, and the options are the driver's. */
    public static Connection connect(String address, String user, String password, Map<String, String> options)
            throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                user,
                "password",
                password,
                // Needed for caching_sha2_password after every restart of the server.
                "allowPublicKeyRetrieval",
                "true",
                "allowLocalInfile",
                "false"));
        properties.putAll(options);
        return Driver.connect(Configuration.parse(
                "jdbc:mariadb://" + forTls(address, options.getOrDefault("sslMode", "disable")) + "/", properties));
    }

    /** Identifies a running server, whatever address leads to it. A {@code server_id} may be shared, and MariaDB has no UUID. */
    public static String instanceName(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row =
                        statement.executeQuery("SELECT CONCAT_WS(' ', 'mysql', @@hostname, @@port, @@datadir)")) {
            row.next();
            return row.getString(1);
        }
    }

    /** The driver sends the host's name in the TLS handshake, which allows no underscore; Docker Compose does. */
    private static String forTls(String address, String mode) throws SQLException {
        if (mode.equals("disable") || !address.contains("_")) {
            return address;
        }
        String host = address.substring(0, address.lastIndexOf(':'));
        if (mode.equals("verify-full")) {
            throw CisternException.fatal(
                    "A certificate cannot name the host " + host + ", since it has an underscore",
                    "Use another name for it, or sslMode=VERIFY_CA");
        }
        try {
            InetAddress found = InetAddress.getByName(host);
            return (found instanceof Inet6Address ? "[" + found.getHostAddress() + "]" : found.getHostAddress())
                    + address.substring(host.length());
        } catch (UnknownHostException e) {
            throw new SQLException("The host name is unknown", "08000", e);
        }
    }
}
