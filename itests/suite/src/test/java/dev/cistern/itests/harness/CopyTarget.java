package dev.cistern.itests.harness;

import java.util.HashMap;
import java.util.Map;

/** Prepares a database server as the target of a JDBC sink. */
public final class CopyTarget {
    private CopyTarget() {}

    /**
     * Returns the settings of a sink that copies into the namespace and connects through the given port. On MySQL this
     * also creates the sink's account, with only the privileges that the manual lists.
     */
    public static Map<String, String> settings(Database target, String namespace, int port) {
        if (target instanceof Postgres) {
            return new HashMap<>(Map.of(
                    "url", "jdbc:postgresql://127.0.0.1:" + port + "/app?currentSchema=" + namespace,
                    "user", Postgres.USER,
                    "password", Postgres.PASSWORD));
        }
        target.execute(
                "SET sql_log_bin = 0",
                "CREATE USER IF NOT EXISTS copier IDENTIFIED BY 'pw'",
                "GRANT CREATE, ALTER, DROP, SELECT, INSERT, UPDATE, DELETE ON " + namespace + ".* TO copier");
        return new HashMap<>(
                Map.of("url", "jdbc:mysql://127.0.0.1:" + port + "/" + namespace, "user", "copier", "password", "pw"));
    }
}
