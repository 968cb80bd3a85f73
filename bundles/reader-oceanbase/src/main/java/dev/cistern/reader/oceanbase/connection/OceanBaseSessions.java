package dev.cistern.reader.oceanbase.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.reader.Source;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.support.jdbc.DriverLoader;
import dev.cistern.support.jdbc.JdbcConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** Opens SQL sessions in the tenant, which show values as the log does. Any thread may close this object, which aborts them. */
public final class OceanBaseSessions implements AutoCloseable, JdbcConnections.Vendor {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final Set<Integer> BAD_LOGIN = Set.of(1045, 1017);

    /** The account lacks a privilege, or the query does not suit this server. */
    private static final Set<Integer> PERMANENT = Set.of(1044, 1142, 1143, 1227, 1064, 1305, 900, 904, 1031);

    private static final String ORACLE_FORMATS = """
            ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF9'
              NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM' NLS_NUMERIC_CHARACTERS = '.,'""";

    private final OceanBaseEndpoint endpoint;
    private final JdbcConnections connections = new JdbcConnections(this);

    public OceanBaseSessions(OceanBaseEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** By default OceanBase ends a query after 10 seconds. */
    public JdbcSession open() {
        JdbcSession session = connections.open(TIMEOUT);
        session.execute("SET time_zone = '+00:00'");
        session.execute("SET ob_query_timeout = " + TIMEOUT.toMillis() * 1000);
        if (endpoint.isOracleMode()) {
            session.execute(ORACLE_FORMATS);
        }
        return session;
    }

    @Override
    public Connection connect() throws SQLException {
        Source source = endpoint.source();
        Properties properties = new Properties();
        // OBProxy also needs the cluster's name, which the user may have after the tenant's.
        properties.putAll(Map.of(
                "user",
                source.user().contains("@") ? source.user() : endpoint.user(),
                "password",
                source.password(),
                "connectTimeout",
                "10000",
                "allowLoadLocalInfile",
                "false"));
        properties.putAll(endpoint.driverTlsOptions());
        return DriverLoader.connect(
                source.settings().get(OceanBaseEndpoint.DRIVER_FOLDER),
                "jdbc:oceanbase://" + address() + "/",
                properties,
                "OceanBase's oceanbase-client.jar");
    }

    @Override
    public CisternException translate(SQLException failure) {
        String server = "OceanBase at " + address();
        String text = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
        if (BAD_LOGIN.contains(failure.getErrorCode())) {
            return new LoginRefusedException(
                    server + " refused the login of " + endpoint.user() + ": " + text, "Correct the user and password");
        }
        if (String.valueOf(failure.getSQLState()).startsWith("08")) {
            return CisternException.retry(
                    "Cannot reach " + server + ": " + text,
                    "Check the host and port in url or sql.address, and that the tenant is up");
        }
        return PERMANENT.contains(failure.getErrorCode())
                ? CisternException.fatal(
                        server + " says: " + text,
                        "Grant SELECT on the tables to " + endpoint.user()
                                + ", and check tenant.mode and that the server is of version 4")
                : CisternException.retry(
                        server + " says: " + text, "Cistern reads again; if the error persists, raise undo_retention");
    }

    @Override
    public void close() {
        connections.close();
    }

    private String address() {
        return endpoint.sqlAddress()
                .orElseThrow(() -> CisternException.invalid("The tenant's SQL address is unknown", "Set sql.address"));
    }
}
