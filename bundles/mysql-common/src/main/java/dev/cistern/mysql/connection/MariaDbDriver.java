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

/**
 * Opens connections with MariaDB's JDBC driver. It bypasses {@link DriverManager}, so that the driver's bundle can be
 * uninstalled.
 */
public final class MariaDbDriver {
    static {
        // Loading the driver registers it with DriverManager, which would keep the bundle's classes in memory after the
        // bundle is uninstalled.
        try {
            new Driver().getMajorVersion();
            for (java.sql.Driver registered :
                    DriverManager.drivers().filter(Driver.class::isInstance).toList()) {
                DriverManager.deregisterDriver(registered);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private MariaDbDriver() {}

    /**
     * Closes a connection's socket from any thread, which unblocks a waiting call. The driver's own {@code abort} waits
     * for a read in progress, so on a silent connection it takes as long as the socket timeout. The socket is reachable
     * only through a private field of the driver.
     */
    public static void abort(Connection connection) throws SQLException {
        Object client = connection.unwrap(org.mariadb.jdbc.Connection.class).getClient();
        try {
            Field socket = client.getClass().getDeclaredField("socket");
            socket.setAccessible(true);
            ((Socket) socket.get(client)).close();
        } catch (ReflectiveOperationException | IOException e) {
            connection.abort(Runnable::run);
        }
    }

    /**
     * Connects without a default database.
     *
     * @param address {@code host:port}
     * @param options the driver's connection properties
     */
    public static Connection connect(String address, String user, String password, Map<String, String> options)
            throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", user);
        properties.setProperty("password", password);
        // Needed for caching_sha2_password after every restart of the server.
        properties.setProperty("allowPublicKeyRetrieval", "true");
        properties.setProperty("allowLocalInfile", "false");
        properties.putAll(options);
        String url = "jdbc:mariadb://" + addressForTls(address, options.getOrDefault("sslMode", "disable")) + "/";
        return Driver.connect(Configuration.parse(url, properties));
    }

    /**
     * Returns a name for the running server that does not depend on the address used to reach it. Two servers can share
     * a {@code server_id}, and MariaDB has no server UUID.
     */
    public static String instanceName(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row =
                        statement.executeQuery("SELECT CONCAT_WS(' ', 'mysql', @@hostname, @@port, @@datadir)")) {
            row.next();
            return row.getString(1);
        }
    }

    /**
     * Replaces a host name that has an underscore with its IP address. The driver sends the host name in the TLS
     * handshake, where underscores are illegal, but Docker Compose creates such names.
     */
    private static String addressForTls(String address, String mode) throws SQLException {
        if (mode.equals("disable") || !address.contains("_")) {
            return address;
        }
        String host = address.substring(0, address.lastIndexOf(':'));
        if (mode.equals("verify-full")) {
            throw CisternException.fatal(
                    "A certificate cannot name the host " + host + ", since it has an underscore",
                    "Use a host name without an underscore, or sslMode=VERIFY_CA");
        }
        try {
            InetAddress resolved = InetAddress.getByName(host);
            String ip = resolved.getHostAddress();
            return (resolved instanceof Inet6Address ? "[" + ip + "]" : ip) + address.substring(host.length());
        } catch (UnknownHostException e) {
            throw new SQLException("The host name is unknown", "08000", e);
        }
    }
}
