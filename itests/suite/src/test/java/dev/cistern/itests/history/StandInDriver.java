package dev.cistern.itests.history;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.StringReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLRecoverableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/**
 * A JDBC driver that sends each statement to a {@link SqlEndpoint}. Its single class file is packed into a jar and
 * loaded inside Karaf, so it must have no nested classes and depend only on the JDK. Each connection is backed by a new
 * instance.
 */
public final class StandInDriver implements Driver {
    private static final Pattern URL =
            Pattern.compile("jdbc:(?:oracle|db2|oceanbase):.*127\\.0\\.0\\.1(?::|\\)\\(PORT=)(\\d+)[/)].*");

    private Socket socket;
    private ObjectOutputStream out;
    private ObjectInputStream in;

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        StandInDriver session = new StandInDriver();
        try {
            session.socket =
                    new Socket("127.0.0.1", Integer.parseInt(URL.matcher(url).replaceFirst("$1")));
            session.socket.setTcpNoDelay(true);
            // A login cannot be aborted, so like a real driver this one gives up on a server that stays silent.
            session.socket.setSoTimeout(10_000);
            session.out = new ObjectOutputStream(new BufferedOutputStream(session.socket.getOutputStream()));
            session.out.flush();
            session.in = new ObjectInputStream(new BufferedInputStream(session.socket.getInputStream()));
        } catch (IOException e) {
            throw connectionLost(e);
        }
        session.send(properties.getProperty("password"), List.of());
        session.receive();
        try {
            session.socket.setSoTimeout(0);
        } catch (IOException e) {
            throw connectionLost(e);
        }
        return proxy(Connection.class, (self, method, arguments) -> switch (method.getName()) {
            case "prepareStatement" -> session.statement((String) arguments[0]);
            case "setNetworkTimeout", "setAutoCommit" -> null;
            case "commit", "rollback" ->
                session.statement(method.getName().toUpperCase(Locale.ROOT)).execute();
            case "getMetaData" -> proxy(DatabaseMetaData.class, (metadata, getter, none) -> "stand-in");
            case "close", "abort" -> {
                session.socket.close();
                yield null;
            }
            default -> throw new SQLFeatureNotSupportedException(method.getName());
        });
    }

    @Override
    public boolean acceptsURL(String url) {
        return URL.matcher(url).matches();
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 1;
    }

    @Override
    public int getMinorVersion() {
        return 0;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }

    private PreparedStatement statement(String sql) {
        List<Object> parameters = new ArrayList<>();
        return proxy(PreparedStatement.class, (self, method, arguments) -> switch (method.getName()) {
            case "setObject" -> parameters.add(arguments[1]);
            case "setFetchSize", "close" -> null;

            case "execute" -> {
                send(sql, parameters);
                yield receive() != null;
            }
            case "executeQuery" -> {
                send(sql, parameters);
                yield result();
            }
            default -> throw new SQLFeatureNotSupportedException(method.getName());
        });
    }

    private ResultSet result() {
        Object[][] row = new Object[1][];
        return proxy(ResultSet.class, (self, method, arguments) -> {
            Object value = arguments == null ? null : row[0][(Integer) arguments[0] - 1];
            return switch (method.getName()) {
                case "next" -> {
                    row[0] = receive();
                    yield row[0] != null;
                }
                case "close" -> null;
                case "getObject" -> value;
                case "getString" -> value == null ? null : value.toString();
                case "getLong" -> value == null ? 0 : new BigDecimal(value.toString()).longValueExact();
                case "getInt" -> value == null ? 0 : new BigDecimal(value.toString()).intValueExact();
                case "getCharacterStream" -> value == null ? null : new StringReader(value.toString());
                case "getBinaryStream" -> value == null ? null : new ByteArrayInputStream((byte[]) value);
                default -> throw new SQLFeatureNotSupportedException(method.getName());
            };
        });
    }

    private void send(String sql, List<Object> parameters) throws SQLException {
        try {
            out.writeObject(sql);
            out.writeObject(parameters.toArray());
            out.reset();
            out.flush();
        } catch (IOException e) {
            throw connectionLost(e);
        }
    }

    /** Returns the next row, or null after the last. */
    private Object[] receive() throws SQLException {
        try {
            Object response = in.readObject();
            if (response instanceof SQLException error) {
                throw error;
            }
            return (Object[]) response;
        } catch (IOException | ClassNotFoundException e) {
            throw connectionLost(e);
        }
    }

    private static SQLException connectionLost(Exception cause) {
        return new SQLRecoverableException("IO Error: " + cause.getMessage(), "08006", cause);
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
