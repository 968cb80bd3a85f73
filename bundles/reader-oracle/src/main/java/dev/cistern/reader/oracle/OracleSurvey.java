package dev.cistern.reader.oracle;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.LogMinerPool;
import dev.cistern.reader.oracle.connection.mining.LogMinerQuery;
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue;
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue.RedoThread;
import dev.cistern.reader.oracle.schema.OracleCatalogue;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.OracleType;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.sql.SqlTokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Checks each prerequisite of capture separately, so that one run of {@code cdc:check} lists all that is missing. */
final class OracleSurvey {

    private static final Set<Integer> NOT_GRANTED = Set.of(942, 1031);

    private static final Set<OracleType> RISKY_TYPES = Set.of(OracleType.OTHER, OracleType.BOOLEAN, OracleType.JSON);
    private static final String DATABASE_LOGGING = """
            SELECT SUPPLEMENTAL_LOG_DATA_ALL, SUPPLEMENTAL_LOG_DATA_PK FROM V$DATABASE
            UNION ALL SELECT ALL_COLUMN, PRIMARY_KEY FROM DBA_SUPPLEMENTAL_LOGGING""";

    private static final String TABLE_LOGGING = "SELECT OWNER, TABLE_NAME FROM DBA_LOG_GROUPS WHERE LOG_GROUP_TYPE = ?";
    private static final String NESTED_TABLES = "SELECT OWNER, PARENT_TABLE_NAME FROM DBA_NESTED_TABLES";
    private static final String IDENTITY_TABLES = "SELECT OWNER, TABLE_NAME FROM DBA_TAB_IDENTITY_COLS";

    private final Source source;
    private final List<Prerequisite> prerequisites = new ArrayList<>();

    private OracleSurvey(Source source) {
        this.source = source;
    }

    static Survey of(Source source, Predicate<TableId> included) {
        OracleSurvey survey = new OracleSurvey(source);
        List<TableId> tables = List.of();
        try (OracleConnections connections = new OracleConnections(source)) {
            tables = survey.run(connections, included);
        } catch (CisternException e) {
            survey.prerequisites.add(
                    NOT_GRANTED.contains(JdbcSession.errorCode(e))
                            ? Prerequisite.failed("Privileges", e, survey.grants(false))
                            : Prerequisite.failed("Connection", e));
        }
        return new Survey(survey.prerequisites, tables);
    }

    private List<TableId> run(OracleConnections connections, Predicate<TableId> included) {
        JdbcSession session = connections.open();
        prerequisites.add(Prerequisite.ok("Connection", "Logged in as " + source.user()));
        OracleServerInfo serverInfo = OracleServerInfo.read(session);
        prerequisites.addAll(serverInfo.prerequisites());
        checkMining(connections, serverInfo);
        if (serverInfo.amazonRds()) {
            checkRetention(session);
        }
        OracleCatalogue catalogue = new OracleCatalogue(session, serverInfo.name());
        List<TableId> tables = catalogue.tables().stream().map(OracleTable::id).toList();
        Map<TableId, TableColumns> captured =
                tables.stream().filter(included).collect(Collectors.toMap(id -> id, catalogue::readColumns));
        checkLogging(session, captured.keySet(), catalogue, serverInfo);
        List<TableId> nested = session.queryRows(NESTED_TABLES, catalogue::readId);
        checkColumns(captured, nested, session.queryRows(IDENTITY_TABLES, catalogue::readId));
        Set<String> privileges =
                Set.copyOf(session.queryRows("SELECT PRIVILEGE FROM SESSION_PRIVS", row -> row.getString(1)));
        boolean canLookUp = privileges.containsAll(List.of("SELECT ANY TABLE", "FLASHBACK ANY TABLE"));
        String lookups = source.user() + (canLookUp ? " may" : " may not") + " read all tables as of an SCN";
        prerequisites.add(Prerequisite.ok("Lookups", lookups)
                .orAdvise(
                        canLookUp,
                        "Tables with LOB, LONG or XML columns need SELECT and FLASHBACK, one by one or through:",
                        "GRANT SELECT ANY TABLE, FLASHBACK ANY TABLE TO " + quotedUser() + ";"));
        return tables;
    }

    /**
     * Mines the online log, since only a real attempt reveals every missing privilege. The start address lies past the
     * end of any file, so the server sends no changes.
     */
    private void checkMining(OracleConnections connections, OracleServerInfo serverInfo) {
        try {
            RedoLogCatalogue logs = new RedoLogCatalogue(connections.openForMining(serverInfo));
            RedoThread thread =
                    logs.threads().stream().filter(RedoThread::open).findFirst().orElseThrow();
            int number = thread.number();
            LogMinerPool pool = new LogMinerPool(connections, serverInfo);
            logs.files(number, thread.sequence(), thread.sequence())
                    .forEach((sequence, file) -> pool.mine(LogMinerQuery.after(file, Long.MAX_VALUE, row -> {}), 0));
            String available = logs.contiguousLogs(number).size() + " logs of redo thread " + number + " are available";
            prerequisites.add(Prerequisite.ok("Mining", "The online log can be mined; " + available));
        } catch (CisternException e) {
            prerequisites.add(Prerequisite.failed("Mining", e, grants(serverInfo.amazonRds())));
        }
    }

    /** By default RDS deletes a log as soon as it is archived. Often only the master user may read that setting. */
    private void checkRetention(JdbcSession session) {
        String[] fix = {"EXEC rdsadmin.rdsadmin_util.set_configuration('archivelog retention hours', '24');", "COMMIT;"
        };
        try {
            String hours = session.queryFirst(
                            "SELECT VALUE FROM RDSADMIN.RDS_CONFIGURATION WHERE NAME = 'archivelog retention hours'",
                            row -> JdbcSession.textOrEmpty(row, 1))
                    .orElse("0");
            prerequisites.add(Prerequisite.ok("Retention", "Archived logs are kept for " + hours + " hours")
                    .orFail(!hours.matches("0*"), "Capture could not resume after a pause. As the master user:", fix));
        } catch (CisternException e) {
            if (!NOT_GRANTED.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
            prerequisites.add(Prerequisite.ok("Retention", "The retention of archived logs cannot be read")
                    .orAdvise(false, "It is 0 hours unless the master user has run:", fix));
        }
    }

    private void checkLogging(
            JdbcSession session, Set<TableId> captured, OracleCatalogue catalogue, OracleServerInfo serverInfo) {
        boolean allColumns =
                session.queryRows(DATABASE_LOGGING, row -> row.getString(1)).contains("YES");
        boolean allKeys = allColumns
                || session.queryRows(DATABASE_LOGGING, row -> row.getString(2)).contains("YES");
        Set<TableId> partlyLogged = new HashSet<>(allColumns ? Set.of() : captured);
        session.queryRows(TABLE_LOGGING, catalogue::readId, "ALL COLUMN LOGGING")
                .forEach(partlyLogged::remove);
        Set<TableId> keyless = new HashSet<>(allKeys ? Set.of() : partlyLogged);
        session.queryRows(TABLE_LOGGING, catalogue::readId, "PRIMARY KEY LOGGING")
                .forEach(keyless::remove);
        String[] fixes = Messages.alterStatements(partlyLogged, "ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS");
        String detail = partlyLogged.isEmpty()
                ? "All columns of the captured tables are logged"
                : "Not all columns are logged for " + Messages.listNames(partlyLogged);
        String lacksKey = "An update of " + Messages.listNames(keyless) + " would lack its key.";
        prerequisites.add(Prerequisite.ok("Row images", detail)
                .orFail(keyless.isEmpty(), lacksKey, fixes)
                .orAdvise(partlyLogged.isEmpty(), "Records will lack the columns that an update did not change.", fixes)
                .orAdvise(
                        allKeys,
                        "A table that is created later will lack its key in the log, unless you run:",
                        serverInfo.keyLoggingStatement()));
    }

    private void checkColumns(Map<TableId, TableColumns> captured, List<TableId> nested, List<TableId> identities) {
        List<String> unsupported = new ArrayList<>();
        List<String> risky = new ArrayList<>();
        captured.forEach((table, columns) -> {
            columns.unsupportedReason(table)
                    .or(() -> Optional.of("it has a nested table").filter(reason -> nested.contains(table)))
                    .ifPresent(reason -> unsupported.add(table + " (" + reason + ")"));
            if (identities.contains(table)) {
                risky.add(table + " (identity column)");
            }
            for (OracleColumn column : columns.visible()) {
                if (RISKY_TYPES.contains(column.type().kind()) || column.type().length() > 4000) {
                    risky.add(table + "." + column.name() + " (" + column.type() + ")");
                }
            }
        });
        String detail = unsupported.isEmpty()
                ? "LogMiner supports all captured tables"
                : "LogMiner skips the changes of " + Messages.listNames(unsupported);
        prerequisites.add(Prerequisite.ok("Supported tables", detail)
                .orFail(unsupported.isEmpty(), "Add these tables to exclude.")
                .orAdvise(
                        risky.isEmpty(),
                        "Depending on the Oracle version, these can stop the store until their tables are excluded:  "
                                + Messages.listNames(risky)));
    }

    private String[] grants(boolean amazonRds) {
        boolean common = source.user().toUpperCase(Locale.ROOT).startsWith("C##");
        String to = " TO " + quotedUser() + (common ? " CONTAINER = ALL;" : ";");
        String name = new SqlTokens(source.user()).next().replace("'", "''");
        return new String[] {
            "GRANT CREATE SESSION, LOGMINING, SELECT ANY TRANSACTION, SELECT ANY TABLE, FLASHBACK ANY TABLE"
                    + (common ? ", SET CONTAINER" : "") + to,
            "GRANT SELECT_CATALOG_ROLE, EXECUTE_CATALOG_ROLE" + to,
            amazonRds
                    ? "EXEC rdsadmin.rdsadmin_util.grant_sys_object('DBMS_LOGMNR', '" + name + "', 'EXECUTE');"
                    : "GRANT EXECUTE ON SYS.DBMS_LOGMNR" + to
        };
    }

    private String quotedUser() {
        return SqlTokens.quote(new SqlTokens(source.user()).next());
    }
}
