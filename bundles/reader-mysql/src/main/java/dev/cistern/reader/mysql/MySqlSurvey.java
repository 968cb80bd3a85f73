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
import dev.cistern.reader.mysql.cascade.ForeignKeyCatalogue;
import dev.cistern.reader.mysql.decode.StatementPolicy;
import dev.cistern.support.capture.Messages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks a server for {@code cdc:check}. Each prerequisite is tested separately, so that one run reports everything
 * that is missing. An instance serves one survey on one thread.
 */
final class MySqlSurvey {
    private static final long DAY_SECONDS = 86_400;
    private static final String SHORT_RETENTION = "Changes are lost if the store is stopped for longer than that.";

    /** Lists the columns that OceanBase's binlog service cannot convert: geometries, and BIT wider than 31. */
    private static final String UNCONVERTIBLE_COLUMNS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS
            WHERE (DATA_TYPE = 'bit' AND NUMERIC_PRECISION > 31) OR DATA_TYPE REGEXP 'geom|point|linestring|polygon'""";

    private final Source source;
    private final MySqlConnections server;
    private final List<Prerequisite> results = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private MySqlHosting hosting = MySqlHosting.SELF_MANAGED;

    private MySqlSurvey(Source source) {
        this.source = source;
        server = new MySqlConnections(MySqlEndpoint.of(source));
    }

    static Survey of(Source source, Predicate<TableId> included, StatementPolicy statementPolicy) {
        MySqlSurvey survey = new MySqlSurvey(source);
        List<TableId> tables = List.of();
        Map<TableId, List<String>> columns = Map.of();
        try {
            tables = survey.server.isOceanBase()
                    ? survey.runOnOceanBase(included)
                    : survey.run(included, statementPolicy);
            List<TableId> listed = tables;
            columns = survey.server.call(connection -> MySqlCatalogue.columnNames(connection, listed));
        } catch (CisternException e) {
            boolean unknownAccount = LoginRefusedException.isBehind(e) && !survey.server.isOceanBase();
            String account = account(source.user(), "%");
            String create = "CREATE USER IF NOT EXISTS " + account + " IDENTIFIED BY 'the password';";
            survey.results.add(
                    unknownAccount
                            ? Prerequisite.failed("Connection", e, create, grantStatement(account))
                            : Prerequisite.failed("Connection", e));
        } finally {
            survey.server.close();
        }
        return new Survey(survey.results, tables, columns);
    }

    private List<TableId> run(Predicate<TableId> included, StatementPolicy statementPolicy) {
        server.negotiateAndQuery("SHOW GLOBAL VARIABLES").forEach(row -> variables.put(row.get(0), row.get(1)));
        ServerVersion version = ServerVersion.parse(variable("version"));
        hosting = MySqlHosting.of(variables);
        results.add(Prerequisite.ok(
                "Connection", "Logged in to " + variable("version") + hosting.suffix() + " as " + source.user()));
        boolean binlogEnabled = variable("log_bin").equals("ON");
        boolean hasServerId = !variableEquals("server_id", "0");
        results.add(variableResult("Binlog", "log_bin").orFail(binlogEnabled && hasServerId, hosting.enableBinlog));
        String setRowFormat = setStatement("binlog_format", "'ROW'");
        boolean logsRows = variableEquals("binlog_format", "ROW");
        results.add(variableResult("Row format", "binlog_format")
                .orFail(
                        logsRows || statementPolicy == StatementPolicy.RECORD,
                        "The binlog does not hold the changed rows. Run this, and then let applications reconnect:",
                        setRowFormat)
                .orAdvise(logsRows, "Changes will be stored as SQL, without their rows.", setRowFormat));
        checkPrivileges(binlogEnabled);
        adviseOnSettings(version);
        if (!variableEquals("innodb_native_foreign_keys", "OFF")) {
            checkCascades(new ForeignKeyCatalogue(server).cascadingTables(included));
        }
        return server.call(MySqlCatalogue::tableNames);
    }

    /** OceanBase's binlog service fixes its own binlog settings, so the only useful check is to read the binlog. */
    private List<TableId> runOnOceanBase(Predicate<TableId> included) {
        String version = server.negotiateAndQuery("SELECT VERSION()").get(0).get(0);
        results.add(Prerequisite.ok("Connection", "Logged in to " + version + " as " + source.user()));
        checkReplication();
        List<TableId> tables = server.call(MySqlCatalogue::tableNames);
        List<String> unconvertible = server.queryRows(UNCONVERTIBLE_COLUMNS).stream()
                .filter(row -> tables.contains(TableId.of(row.get(0), row.get(1)))
                        && included.test(TableId.of(row.get(0), row.get(1))))
                .map(row -> String.join(".", row))
                .toList();
        String detail = unconvertible.isEmpty()
                ? "The binlog service can convert all captured columns"
                : "The binlog service cannot convert " + String.join(", ", unconvertible);
        String advice = "They stop the store unless exclude.columns covers them. An oceanbase:// url can read them.";
        results.add(Prerequisite.ok("Columns", detail).orAdvise(unconvertible.isEmpty(), advice));
        results.add(
                Prerequisite.ok("DDL", "The binlog service's own settings cannot be read from here")
                        .orAdvise(
                                false,
                                "Newer versions drop DDL that they cannot convert, unless binlog_ddl_convert_ignore_unsupported_ddl is false."));
        return tables;
    }

    private void checkCascades(Set<TableId> cascading) {
        boolean derives = source.settings().get(MySqlReaderProvider.DERIVE_CASCADES);
        String detail = cascading.isEmpty()
                ? "No foreign key cascades into a captured table"
                : "A foreign key cascades into " + Messages.listNames(cascading)
                        + (derives ? ", whose rows the store will read once and keep" : "");
        results.add(
                Prerequisite.ok("Cascades", detail)
                        .orAdvise(
                                cascading.isEmpty() || derives,
                                "This server does not log the rows that a cascade changes, and cascades=ignore does not derive them."));
    }

    private void checkPrivileges(boolean binlogEnabled) {
        String user = server.queryRows("SELECT CURRENT_USER()").get(0).get(0);
        String account = account(user.substring(0, user.lastIndexOf('@')), user.substring(user.lastIndexOf('@') + 1));
        List<List<String>> grants = server.queryRows("SHOW GRANTS");
        List<String> missing = Stream.of("REPLICATION CLIENT", "REPLICATION SLAVE", "SELECT")
                .filter(privilege -> grants.stream().noneMatch(row -> isGrantedBy(privilege, row.get(0))))
                .toList();
        String detail = missing.isEmpty() ? " may read tables and the binlog" : " lacks " + String.join(", ", missing);
        results.add(Prerequisite.ok("Privileges", account + detail)
                .orFail(missing.isEmpty(), "Grant the missing privileges:", grantStatement(account)));
        if (binlogEnabled && missing.isEmpty()) {
            checkReplication();
        }
    }

    /** SELECT may be granted at any level. MariaDB shows REPLICATION CLIENT as BINLOG MONITOR. */
    private static boolean isGrantedBy(String privilege, String grantStatement) {
        String names = privilege.equals("REPLICATION CLIENT") ? privilege + "|BINLOG MONITOR" : privilege;
        String scope = privilege.equals("SELECT") ? "" : "\\*\\.\\*";
        return grantStatement.matches("(?s)GRANT [^`']*(" + names + "|ALL PRIVILEGES)[^`']* ON " + scope + ".*");
    }

    private void checkReplication() {
        try {
            MySqlServerInfo info = server.readServerInfo();
            try (DumpStream stream = server.dump(MySqlConnections.NON_BLOCKING_SERVER_ID, info.binlogEnd())) {
                stream.poll();
            }
            results.add(
                    Prerequisite.ok("Replication", "The binlog can be read, and ends at " + info.binlogEnd())
                            .orAdvise(
                                    info.logFilters().isEmpty(),
                                    "The server logs only some databases (" + info.logFilters() + ").")
                            .orAdvise(
                                    !info.replicating() || info.logsReplicaUpdates(),
                                    "The server is a replica that does not log what it replicates; restart it with log_slave_updates."));
        } catch (CisternException e) {
            results.add(Prerequisite.failed("Replication", e));
        }
    }

    private void adviseOnSettings(ServerVersion version) {
        adviseFull(
                "Row images",
                "binlog_row_image",
                "Records will lack the columns that the server leaves out of its row images.");
        if (variables.containsKey("binlog_row_metadata")) {
            adviseFull(
                    "Column names",
                    "binlog_row_metadata",
                    "FULL keeps rows readable after DDL that Cistern cannot parse.");
        }
        if (!version.mariaDb()) {
            results.add(variableResult("GTIDs", "gtid_mode")
                    .orAdvise(
                            variableEquals("gtid_mode", "ON"),
                            "Without GTIDs a store cannot follow a failover. Run each statement on all servers before the next:",
                            setStatement("enforce_gtid_consistency", "ON"),
                            setStatement("gtid_mode", "OFF_PERMISSIVE"),
                            setStatement("gtid_mode", "ON_PERMISSIVE"),
                            setStatement("gtid_mode", "ON")));
        }
        results.add(hosting.isAmazon() ? checkAmazonRetention() : checkExpiry());
    }

    /** By default Amazon deletes a binlog within minutes of its end, so the shortest outage would lose changes. */
    private Prerequisite checkAmazonRetention() {
        String fix = "CALL mysql.rds_set_configuration('binlog retention hours', 168);";
        try {
            long hours = server
                    .queryRows(
                            "SELECT value + 0 FROM mysql.rds_configuration WHERE name = 'binlog retention hours' AND value IS NOT NULL")
                    .stream()
                    .mapToLong(row -> (long) Double.parseDouble(row.get(0)))
                    .sum();
            return Prerequisite.ok("Retention", "binlog retention hours is " + (hours == 0 ? "not set" : hours))
                    .orFail(hours > 0, "Binlogs are deleted as soon as possible, so any outage loses changes.", fix)
                    .orAdvise(hours >= Duration.ofDays(1).toHours(), SHORT_RETENTION, fix);
        } catch (CisternException e) {
            return Prerequisite.ok("Retention", "mysql.rds_configuration cannot be read")
                    .orAdvise(false, "Unless binlog retention hours is set, any outage loses changes.", fix);
        }
    }

    private Prerequisite checkExpiry() {
        boolean inSeconds = variables.containsKey("binlog_expire_logs_seconds");
        String expiry = inSeconds ? "binlog_expire_logs_seconds" : "expire_logs_days";
        double seconds = Double.parseDouble(variables.getOrDefault(expiry, "0")) * (inSeconds ? 1 : DAY_SECONDS);
        return variableResult("Retention", expiry)
                .orAdvise(
                        seconds == 0 || seconds >= DAY_SECONDS,
                        SHORT_RETENTION,
                        setStatement(expiry, inSeconds ? "604800" : "7"));
    }

    private void adviseFull(String name, String variable, String advice) {
        String fix = setStatement(variable, "'FULL'");
        results.add(variableResult(name, variable).orAdvise(variableEquals(variable, "FULL"), advice, fix));
    }

    private Prerequisite variableResult(String name, String variable) {
        return Prerequisite.ok(name, variable + " is " + variable(variable));
    }

    private boolean variableEquals(String variable, String value) {
        return variable(variable).equals(value);
    }

    private String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    private String setStatement(String variable, String value) {
        return hosting.set(variable, value, ServerVersion.parse(variable("version")));
    }

    private static String grantStatement(String account) {
        return "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account + ";";
    }

    private static String account(String user, String host) {
        return Identifiers.quote(user) + "@" + Identifiers.quote(host);
    }
}
