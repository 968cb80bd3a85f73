package dev.cistern.itests.copies;

import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.Workspace;
import java.util.Map;
import java.util.stream.Stream;

/** One of the shared servers, as the source or the target of a copy. */
enum TestServer {
    MYSQL,
    POSTGRES;

    Database database() {
        return this == MYSQL
                ? MySqlServer.plain().client()
                : PostgresServer.shared(18).client();
    }

    /** Runs a script from the test resources. */
    void run(String namespace, String script) {
        if (this == MYSQL) {
            MySqlServer.plain().runScript(namespace, Workspace.resource(script));
        } else {
            PostgresServer.shared(18).runScript(namespace, Workspace.resource(script));
        }
    }

    /** Runs statements in a namespace. Identifiers are quoted with double quotes, on MySQL too. */
    void sql(String namespace, String... statements) {
        Stream<String> session = this == MYSQL
                ? Stream.of("USE " + namespace, "SET sql_mode = 'ANSI_QUOTES'")
                : Stream.of("SET search_path = " + namespace);
        database().execute(Stream.concat(session, Stream.of(statements)).toArray(String[]::new));
    }

    /**
     * Recreates the namespace, and returns settings for a store that captures new tables from their first row. On
     * PostgreSQL, that needs a publication of all tables.
     */
    Map<String, String> asSource(String namespace) {
        database().recreate(namespace);
        Replica.createMarkerTable(database(), namespace);
        Map<String, String> settings = database().storeSettings(namespace);
        if (database() instanceof Postgres postgres) {
            postgres.asSuperuser()
                    .execute("CREATE PUBLICATION " + namespace + " FOR ALL TABLES WITH (publish_via_partition_root)");
            settings.put("publication", namespace);
        }
        return settings;
    }

    /** Drops the publication of all tables, which would make other tests' updates of tables without a key fail. */
    void endAsSource(String namespace) {
        if (database() instanceof Postgres postgres) {
            postgres.asSuperuser().execute("DROP PUBLICATION " + namespace);
        }
    }

    /** Recreates the namespace, and returns settings for a sink that copies into it through the given port. */
    Map<String, String> asTarget(String namespace, int port) {
        database().recreate(namespace);
        return CopyTarget.settings(database(), namespace, port);
    }
}
