package dev.cistern.reader.postgres.connection;

import java.util.List;
import java.util.stream.Stream;

/**
 * Who runs a server. A managed service has no superuser and refuses {@code ALTER SYSTEM}, so it needs other remedies. What its
 * console must do is written as an SQL comment.
 */
public enum PostgresHosting {
    SELF_MANAGED("", "", "", "", ""),
    AMAZON_RDS(
            "Amazon RDS or Aurora",
            "rds_superuser",
            "rds_superuser",
            "In the DB parameter group, or Aurora's cluster parameter group, set",
            "rds.logical_replication = 1"),
    CLOUD_SQL(
            "Cloud SQL",
            "cloudsqlsuperuser",
            "cloudsqlsuperuser",
            "Among the instance's database flags, set",
            "cloudsql.logical_decoding = on"),
    AZURE("Azure", "azure_pg_admin", "azure_pg_admin", "Under Server parameters, set", "wal_level = logical"),
    SUPABASE(
            "Supabase",
            "supabase_admin",
            "postgres",
            "With the command supabase postgres-config update, set",
            "wal_level = logical"),
    NEON("Neon", "neon_superuser", "neon_superuser", "Ask Neon's support to set", "");

    private final String label;

    /** A role that exists only on this service. */
    private final String markerRole;

    /** The role whose members may publish all tables. */
    private final String administrator;

    private final String whereToSet;
    private final String logicalDecoding;

    PostgresHosting(String label, String markerRole, String administrator, String whereToSet, String logicalDecoding) {
        this.label = label;
        this.markerRole = markerRole;
        this.administrator = administrator;
        this.whereToSet = whereToSet;
        this.logicalDecoding = logicalDecoding;
    }

    public static PostgresHosting of(PostgresSession session) {
        Object markers = Stream.of(values()).map(hosting -> hosting.markerRole).toArray(String[]::new);
        List<String> roles = session.queryRows(
                "SELECT rolname FROM pg_roles WHERE rolname = ANY (?)", row -> row.getString(1), markers);
        return Stream.of(values())
                .filter(hosting -> roles.contains(hosting.markerRole))
                .findFirst()
                .orElse(SELF_MANAGED);
    }

    /** Text to put after the server's version, such as " on Neon". */
    public String suffix() {
        return this == SELF_MANAGED ? "" : " on " + label;
    }

    public String enableLogicalDecoding() {
        return switch (this) {
            case SELF_MANAGED -> set("wal_level", "logical");
            case NEON -> "-- In the project's settings, enable Logical Replication";
            default -> "-- " + whereToSet + " " + logicalDecoding;
        };
    }

    public String set(String parameter, String value) {
        return this == SELF_MANAGED
                ? "ALTER SYSTEM SET " + parameter + " = " + value + ";"
                : "-- " + whereToSet + " " + parameter + " = " + value;
    }

    /** Like {@link #set}, for a parameter that needs no restart. */
    public String[] setAndReload(String parameter, String value) {
        return this == SELF_MANAGED
                ? new String[] {set(parameter, value), "SELECT pg_reload_conf();"}
                : new String[] {set(parameter, value)};
    }

    public String grantReplication(String quotedRole) {
        return this == AMAZON_RDS
                ? "GRANT rds_replication TO " + quotedRole + ";"
                : "ALTER ROLE " + quotedRole + " REPLICATION;";
    }

    public boolean mayPublishAllTables(PostgresSession session) {
        return session.setting("is_superuser").equals("on")
                || (this != SELF_MANAGED
                        && session.queryOne(
                                "SELECT pg_has_role(?::name, 'USAGE')", row -> row.getBoolean(1), administrator));
    }

    public String grantPublishingAllTables(String quotedRole) {
        return this == SELF_MANAGED
                ? "ALTER ROLE " + quotedRole + " SUPERUSER;"
                : "GRANT " + administrator + " TO " + quotedRole + ";";
    }
}
