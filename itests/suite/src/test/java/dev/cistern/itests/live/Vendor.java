package dev.cistern.itests.live;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.support.jdbc.DriverLoader;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** What the live contract must know of a database: its reader, its driver, and where its SQL differs. */
enum Vendor {
    ORACLE("oracle", 1521, "NUMBER(9)", "CLOB"),
    DB2("db2", 50_000, "INTEGER", "CLOB(1M)"),
    OCEANBASE("oceanbase", 2881, "INT", "MEDIUMTEXT"),
    OCEANBASE_ORACLE("oceanbase", 2881, "NUMBER(9)", "CLOB"),
    OCEANBASE_BINLOG("mysql", 2883, "INT", "MEDIUMTEXT");

    final String reader;
    final String integerType;
    final String largeTextType;
    private final int defaultPort;

    Vendor(String reader, int defaultPort, String integerType, String largeTextType) {
        this.reader = reader;
        this.defaultPort = defaultPort;
        this.integerType = integerType;
        this.largeTextType = largeTextType;
    }

    static Vendor of(Map<String, String> settings) {
        return switch (settings.get("url").replaceFirst("://.*", "")) {
            case "oracle" -> ORACLE;
            case "db2" -> DB2;
            case "oceanbase" -> "oracle".equalsIgnoreCase(settings.get("tenant.mode")) ? OCEANBASE_ORACLE : OCEANBASE;
            default -> OCEANBASE_BINLOG;
        };
    }

    /** In Oracle's dialect a schema is a user, which the contract does not create. */
    String defaultSchema(String user) {
        return this == ORACLE || this == OCEANBASE_ORACLE ? user.replaceFirst("@.*", "") : "cistern_live";
    }

    /** Translates a statement of the contract, and adds those that must follow it. */
    List<String> translate(String sql, String table) {
        if (sql.startsWith("CREATE TABLE") && this == ORACLE) {
            return List.of(sql, "ALTER TABLE " + table + " ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS");
        }
        if (sql.startsWith("CREATE TABLE") && (this == OCEANBASE || this == OCEANBASE_BINLOG)) {
            return List.of("CREATE DATABASE IF NOT EXISTS " + table.replaceFirst("\\..*", ""), sql);
        }
        if (this != DB2) {
            return List.of(sql);
        }
        return switch (sql.replaceFirst(" .*", "")) {
            case "CREATE" -> List.of(sql, "ALTER TABLE " + table + " DATA CAPTURE CHANGES");
            case "ALTER" ->
                sql.contains(" DROP ")
                        ? List.of(sql, "CALL SYSPROC.ADMIN_CMD('REORG TABLE " + table + "')")
                        : List.of(sql);
            case "TRUNCATE" -> List.of(sql + " IMMEDIATE");
            case "SAVEPOINT" -> List.of(sql + " ON ROLLBACK RETAIN CURSORS");
            default -> List.of(sql);
        };
    }

    /** Connects to where the store with these settings sends its queries, with the driver that the store uses. */
    Connection connect(Path home, Map<String, String> settings, String user, String password) throws SQLException {
        URI url = URI.create(settings.get("url"));
        String address = url.getHost() + ":" + (url.getPort() < 0 ? defaultPort : url.getPort());
        String name = url.getPath().replace("/", "");
        Properties properties = new Properties();
        if (url.getQuery() != null) {
            Stream.of(url.getQuery().split("&"))
                    .map(option -> option.split("=", 2))
                    .forEach(option -> properties.put(option[0], option[1]));
        }
        properties.putAll(Map.of(
                "user",
                reader.equals("oceanbase") && !user.contains("@") ? user + "@" + name : user,
                "password",
                password));
        String jdbcUrl = switch (this) {
            case ORACLE ->
                "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(PROTOCOL="
                        + requireNonNullElse(properties.remove("protocol"), "tcp") + ")(HOST="
                        + address.replaceFirst(":(\\d+)$", ")(PORT=$1") + "))(CONNECT_DATA=(SERVICE_NAME=" + name
                        + ")))";
            case DB2 -> "jdbc:db2://" + address + "/" + name;
            case OCEANBASE, OCEANBASE_ORACLE ->
                "jdbc:oceanbase://"
                        + settings.getOrDefault(
                                "sql.address", settings.containsKey("library") ? address : firstRootServer(settings))
                        + "/";
            case OCEANBASE_BINLOG -> "jdbc:mariadb://" + address + "/";
        };
        return this == OCEANBASE_BINLOG
                ? DriverManager.getConnection(jdbcUrl, properties)
                : DriverLoader.connect(
                        home.resolve(settings.getOrDefault("driver.folder", "drivers/" + reader)),
                        jdbcUrl,
                        properties,
                        "the driver's jar");
    }

    private static String firstRootServer(Map<String, String> settings) {
        return settings.getOrDefault("rootservers", "").split("[;,]")[0].strip().replaceFirst(":\\d+(:\\d+)$", "$1");
    }
}
