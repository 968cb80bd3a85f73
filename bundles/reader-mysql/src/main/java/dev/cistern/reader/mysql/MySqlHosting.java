package dev.cistern.reader.mysql;

import dev.cistern.binlog.connection.ServerVersion;
import java.util.Map;

/**
 * Who runs a server. A managed service refuses {@code SET GLOBAL} and has no {@code my.cnf}, so it needs other remedies. What its
 * console must do is written as an SQL comment.
 */
enum MySqlHosting {
    SELF_MANAGED(
            "",
            "",
            "Put log_bin and a server_id other than 0 in my.cnf, without skip-log-bin, and restart the server."),
    AMAZON_RDS(
            "Amazon RDS",
            "In the DB parameter group, set",
            "Turn on the instance's automated backups, which turns the binlog on."),
    AURORA(
            "Aurora",
            "In the DB cluster parameter group, set",
            "Point url at the writer endpoint. In the DB cluster parameter group, set binlog_format = ROW, and reboot the writer."),
    CLOUD_SQL(
            "Cloud SQL",
            "Among the instance's database flags, set",
            "Turn on the instance's point-in-time recovery, which turns the binlog on."),
    AZURE("Azure", "Under Server parameters, set", "Point url at the source server, whose binlog is always on.");

    final String enableBinlog;
    private final String label;
    private final String whereToSet;

    MySqlHosting(String label, String whereToSet, String enableBinlog) {
        this.label = label;
        this.whereToSet = whereToSet;
        this.enableBinlog = enableBinlog;
    }

    /** Recognises a service by the server's global variables. */
    static MySqlHosting of(Map<String, String> variables) {
        String version = variables.getOrDefault("version", "");
        if (variables.containsKey("aurora_version")) {
            return AURORA;
        }
        if (variables.getOrDefault("basedir", "").contains("/rdsdbbin/")) {
            return AMAZON_RDS;
        }
        if (version.contains("-google")) {
            return CLOUD_SQL;
        }
        return version.contains("-azure") || variables.containsKey("aad_auth_only") ? AZURE : SELF_MANAGED;
    }

    /** Text to put after the server's version, such as " on Aurora". */
    String suffix() {
        return this == SELF_MANAGED ? "" : " on " + label;
    }

    /** Amazon ignores the server's own expiry, and deletes binlogs by {@code binlog retention hours}. */
    boolean isAmazon() {
        return this == AMAZON_RDS || this == AURORA;
    }

    String set(String variable, String value, ServerVersion version) {
        if (this != SELF_MANAGED) {
            return "-- " + whereToSet + " " + (isAmazon() && variable.equals("gtid_mode") ? "gtid-mode" : variable)
                    + " = " + value.replace("'", "");
        }
        return version.isMySqlAtLeast(8, 0)
                ? "SET PERSIST " + variable + " = " + value + ";"
                : "SET GLOBAL " + variable + " = " + value + "; -- and in my.cnf";
    }
}
