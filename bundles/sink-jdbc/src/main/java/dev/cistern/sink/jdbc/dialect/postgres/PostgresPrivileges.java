package dev.cistern.sink.jdbc.dialect.postgres;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetPrivileges;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The sink creates schemas for its tables, and its table of positions in the account's current schema. */
record PostgresPrivileges(Dialect dialect) implements TargetPrivileges {
    private static final String HAS_POSITIONS = """
            SELECT coalesce(has_table_privilege(to_regclass('cistern_positions'), 'INSERT'),
                            has_schema_privilege(current_schema(), 'CREATE'), false)""";

    /** If the tables' schema depends on the source, any schema that an administrator has prepared may be it. */
    private static final String HAS_SCHEMA = """
            SELECT has_database_privilege(current_database(), 'CREATE') OR EXISTS (
                SELECT FROM pg_namespace WHERE has_schema_privilege(oid, 'CREATE')
                AND (nspname = ? OR (strpos(?, '*') > 0 AND nspname <> current_schema() AND nspname NOT LIKE 'pg\\_%')))""";

    @Override
    public String createAccount() {
        return "CREATE ROLE " + role() + " LOGIN PASSWORD 'the password';";
    }

    @Override
    public List<String> grants() {
        return List.of(
                "GRANT CREATE ON DATABASE " + dialect.quote(dialect.address().database()) + " TO " + role() + ";",
                "GRANT CREATE ON SCHEMA public TO " + role() + ";");
    }

    @Override
    public List<String> missing(TargetConnection connection, String namespace) throws SQLException {
        List<String> missing = new ArrayList<>();
        if (!connection.queryOne(HAS_SCHEMA, row -> row.getBoolean(1), namespace, namespace)) {
            missing.add("CREATE on the database");
        }
        if (!connection.queryOne(HAS_POSITIONS, row -> row.getBoolean(1))) {
            missing.add("CREATE on its current schema");
        }
        return missing;
    }

    private String role() {
        return dialect.quote(dialect.address().user());
    }
}
