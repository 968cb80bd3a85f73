package dev.cistern.itests.live;

import dev.cistern.itests.harness.Installation;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The server under test, and the Cistern that reads it.
 *
 * @param arguments the store's settings, and {@code writer.user}, {@code writer.password} and {@code schema}
 */
record LiveServer(Installation cistern, Vendor vendor, Map<String, String> arguments) {
    private static final Set<String> OWN_KEYS = Set.of("writer.user", "writer.password", "schema");

    String schema() {
        return arguments.getOrDefault("schema", vendor.defaultSchema(writer("user")));
    }

    boolean hasSnapshots() {
        return vendor != Vendor.OCEANBASE_BINLOG;
    }

    /** A store captures one of the contract's tables, so it never holds or quotes a row of the user's. */
    Map<String, String> storeSettings(String table) {
        Map<String, String> settings = new HashMap<>(arguments);
        settings.keySet().removeAll(OWN_KEYS);
        settings.putAll(Map.of("include", table, "start", "now"));
        return settings;
    }

    Connection connect() throws SQLException {
        Connection connection = vendor.connect(cistern.home(), arguments, writer("user"), writer("password"));
        connection.setAutoCommit(false);
        return connection;
    }

    /** Removes passwords and the server's name from a text. */
    String redact(String text) {
        String redacted = text.replace(URI.create(arguments.get("url")).getHost(), "HOST");
        for (Map.Entry<String, String> argument : arguments.entrySet()) {
            if (argument.getKey().endsWith("password") && !argument.getValue().isEmpty()) {
                redacted = redacted.replace(argument.getValue(), "PASSWORD");
            }
        }
        return redacted;
    }

    private String writer(String key) {
        return arguments.getOrDefault("writer." + key, arguments.getOrDefault(key, ""));
    }
}
