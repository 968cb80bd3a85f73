package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.binlog.connection.DumpStream;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.connection.ServerVersion;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.reader.mysql.connection.ServerWarnings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Tests everything that capture needs of a server, each by itself, so that one look shows all that is missing. */
public final class MySqlSurvey {
    private static final long DAY_SECONDS = 86_400;

    private static final String SPOILT_COLUMNS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS
            WHERE (DATA_TYPE = 'bit' AND NUMERIC_PRECISION > 31) OR DATA_TYPE REGEXP 'geom|point|linestring|polygon'""";

    private final Source source;
    private final MySqlConnections server;
    private final List<Prerequisite> found = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private boolean persists;

    private MySqlSurvey(Source source) {
        this.source = source;
        server = new MySqlConnections(MySqlEndpoint.of(source));
    }

    /** The flag says whether a server that logs statements by default is refused. */
    public static Survey of(Source source, Predicate<TableId> included, boolean needsRows) {
        MySqlSurvey survey = new MySqlSurvey(source);
        List<TableId> tables = List.of();
        Map<TableId, List<String>> columns = Map.of();
        try {
            tables = survey.server.isOceanBase() ? survey.runOnOceanBase(included) : survey.run(included, needsRows);
            List<TableId> listed = tables;
            columns = survey.server.ask(connection -> MySqlCatalogue.columnNames(connection, listed));
        } catch (CisternException e) {
            boolean unknownAccount = LoginRefusedException.isBehind(e) && !survey.server.isOceanBase();
            String account = account(source.user(), "%");
            survey.found.add(
                    unknownAccount
                            ? Prerequisite.failed(
                                    "Connection",
                                    e,
                                    "CREATE USER IF NOT EXISTS " + account + " IDENTIFIED BY 'the password';",
                                    grant(account))
                            : Prerequisite.failed("Connection", e));
        } finally {
            survey.server.close();
        }
        return new Survey(survey.found, tables, columns);
    }

    private List<TableId> run(Predicate<TableId> included, boolean needsRows) {
        server.greet(connection -> MySqlServerInfo.rows(connection, "SHOW GLOBAL VARIABLES"))
                .forEach(row -> variables.put(row.get(0), row.get(1)));
        ServerVersion version = ServerVersion.parse(variable("version"));
        persists = version.isAtLeast(8, 0);
        found.add(Prerequisite.ok("Connection", "Logged in to " + variable("version") + " as " + source.user()));
        boolean logs = variable("log_bin").equals("ON");
        found.add(
                shown("Binlog", "log_bin")
                        .orFail(
                                logs && !variable("server_id").equals("0"),
                                "Put log_bin and a server_id other than 0 in my.cnf, without skip-log-bin, and restart the server."));
        String rows = set("binlog_format", "'ROW'");
        found.add(shown("Row format", "binlog_format")
                .orFail(
                        is("binlog_format", "ROW") || !needsRows,
                        "The log does not hold the changed rows. Applications must reconnect after this:",
                        rows)
                .orAdvise(is("binlog_format", "ROW"), "Changes will be stored as SQL, without their rows.", rows));
        checkPrivileges(logs);
        adviseOnSettings(version);
        if (!is("innodb_native_foreign_keys", "OFF")) {
            List<TableId> cascading = server.ask(connection -> MySqlCatalogue.cascadingTables(connection, included));
            found.add(Prerequisite.ok(
                            "Cascades",
                            cascading.isEmpty()
                                    ? "No foreign key cascades into a captured table"
                                    : "Into " + ServerWarnings.names(cascading))
                    .orAdvise(cascading.isEmpty(), "This server does not log the rows that a cascade changes."));
        }
        return tables();
    }

    /** Its settings are the service's own, so only a real try tells anything. */
    private List<TableId> runOnOceanBase(Predicate<TableId> included) {
        String version = server.greet(connection -> MySqlServerInfo.rows(connection, "SELECT VERSION()"))
                .get(0)
                .get(0);
        found.add(Prerequisite.ok("Connection", "Logged in to " + version + " as " + source.user()));
        checkLog();
        List<TableId> tables = tables();
        List<String> spoilt = server.ask(connection -> MySqlServerInfo.rows(connection, SPOILT_COLUMNS)).stream()
                .filter(row -> tables.contains(TableId.of(row.get(0), row.get(1)))
                        && included.test(TableId.of(row.get(0), row.get(1))))
                .map(row -> String.join(".", row))
                .toList();
        found.add(Prerequisite.ok(
                        "Columns",
                        spoilt.isEmpty()
                                ? "The service can convert all"
                                : "The service cannot convert " + String.join(", ", spoilt))
                .orAdvise(
                        spoilt.isEmpty(),
                        "They stop the store unless exclude.columns covers them; oceanbase:// reads them."));
        return tables;
    }

    private List<TableId> tables() {
        return server.ask(MySqlCatalogue::tableNames);
    }

    private void checkPrivileges(boolean logs) {
        String user = server.ask(connection -> MySqlServerInfo.rows(connection, "SELECT CURRENT_USER()"))
                .get(0)
                .get(0);
        String account = account(user.substring(0, user.lastIndexOf('@')), user.substring(user.lastIndexOf('@') + 1));
        List<String> grants = server.ask(connection -> MySqlServerInfo.rows(connection, "SHOW GRANTS")).stream()
                .map(row -> row.get(0))
                .toList();
        List<String> missing = new ArrayList<>();
        Map.of(
                        "SELECT",
                        "SELECT",
                        "REPLICATION SLAVE",
                        "REPLICATION SLAVE",
                        "REPLICATION CLIENT",
                        "REPLICATION CLIENT|BINLOG MONITOR")
                .forEach((name, spelt) -> {
                    String scope = name.equals("SELECT") ? "" : "\\*\\.\\*";
                    if (grants.stream()
                            .noneMatch(grant -> grant.matches(
                                    "(?s)GRANT [^`']*(" + spelt + "|ALL PRIVILEGES)[^`']* ON " + scope + ".*"))) {
                        missing.add(name);
                    }
                });
        Collections.sort(missing);
        found.add(Prerequisite.ok(
                        "Privileges",
                        account
                                + (missing.isEmpty()
                                        ? " may read tables and the binlog"
                                        : " lacks " + String.join(", ", missing)))
                .orFail(missing.isEmpty(), "Grant them:", grant(account)));
        if (logs && missing.isEmpty()) {
            checkLog();
        }
    }

    private void checkLog() {
        try {
            MySqlServerInfo facts = server.facts();
            try (DumpStream stream = server.dump(MySqlConnections.TO_THE_END, facts.end())) {
                stream.poll();
            }
            found.add(
                    Prerequisite.ok("Replication", "The binlog can be read, and ends at " + facts.end())
                            .orAdvise(
                                    facts.logFilters().isEmpty(),
                                    "The server logs only some databases (" + facts.logFilters() + ").")
                            .orAdvise(
                                    !facts.replicating() || facts.logsReplicated(),
                                    "The server is a replica that does not log what it replicates; restart it with log_slave_updates."));
        } catch (CisternException e) {
            found.add(Prerequisite.failed("Replication", e));
        }
    }

    private void adviseOnSettings(ServerVersion version) {
        found.add(shown("Row images", "binlog_row_image")
                .orAdvise(
                        is("binlog_row_image", "FULL"),
                        "Records will lack the columns that a change did not need.",
                        set("binlog_row_image", "'FULL'")));
        if (variables.containsKey("binlog_row_metadata")) {
            found.add(shown("Column names", "binlog_row_metadata")
                    .orAdvise(
                            is("binlog_row_metadata", "FULL"),
                            "FULL keeps rows readable after DDL that cannot be followed.",
                            set("binlog_row_metadata", "'FULL'")));
        }
        if (!version.mariaDb()) {
            found.add(shown("GTIDs", "gtid_mode")
                    .orAdvise(
                            is("gtid_mode", "ON"),
                            "Without them a store cannot follow a failover. Take each step on all servers before the next:",
                            set("enforce_gtid_consistency", "ON"),
                            set("gtid_mode", "OFF_PERMISSIVE"),
                            set("gtid_mode", "ON_PERMISSIVE"),
                            set("gtid_mode", "ON")));
        }
        boolean inSeconds = variables.containsKey("binlog_expire_logs_seconds");
        String expiry = inSeconds ? "binlog_expire_logs_seconds" : "expire_logs_days";
        double seconds = Double.parseDouble(variables.getOrDefault(expiry, "0")) * (inSeconds ? 1 : DAY_SECONDS);
        found.add(shown("Retention", expiry)
                .orAdvise(
                        seconds == 0 || seconds >= DAY_SECONDS,
                        "An outage of Cistern that lasts longer loses changes.",
                        set(expiry, inSeconds ? "604800" : "7")));
    }

    private Prerequisite shown(String name, String variable) {
        return Prerequisite.ok(name, variable + " is " + variable(variable));
    }

    private boolean is(String variable, String value) {
        return variable(variable).equals(value);
    }

    private String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    private String set(String variable, String value) {
        return "SET " + (persists ? "PERSIST " : "GLOBAL ") + variable + " = " + value + ";"
                + (persists ? "" : " -- and in my.cnf");
    }

    private static String grant(String account) {
        return "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account + ";";
    }

    private static String account(String user, String host) {
        return Identifiers.quote(user) + "@" + Identifiers.quote(host);
    }
}
