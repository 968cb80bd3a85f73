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
import dev.cistern.reader.oracle.connection.mining.RedoLogCatalogue;
import dev.cistern.reader.oracle.connection.mining.RedoLogFile;
import dev.cistern.reader.oracle.schema.OracleCatalogue;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.OracleType;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.support.capture.TableEventWriter;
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

/** Tests everything that capture needs of a database, each by itself, so that one look shows all that is missing. */
final class OracleSurvey {
    private static final int MAX_STATEMENTS = 20;
    private static final Set<Integer> NOT_GRANTED = Set.of(942, 1031);

    private static final String DATABASE_LOGGING = """
            SELECT SUPPLEMENTAL_LOG_DATA_ALL, SUPPLEMENTAL_LOG_DATA_PK FROM V$DATABASE
            UNION ALL SELECT ALL_COLUMN, PRIMARY_KEY FROM DBA_SUPPLEMENTAL_LOGGING""";

    private static final String TABLE_LOGGING = "SELECT OWNER, TABLE_NAME FROM DBA_LOG_GROUPS WHERE LOG_GROUP_TYPE = ?";
    private static final String NESTED = "SELECT OWNER, PARENT_TABLE_NAME FROM DBA_NESTED_TABLES";
    private static final String IDENTITY = "SELECT OWNER, TABLE_NAME FROM DBA_TAB_IDENTITY_COLS";

    private final Source source;
    private final List<Prerequisite> found = new ArrayList<>();

    private OracleSurvey(Source source) {
        this.source = source;
    }

    static Survey of(Source source, Predicate<TableId> included) {
        OracleSurvey survey = new OracleSurvey(source);
        List<TableId> tables = List.of();
        try (OracleConnections server = new OracleConnections(source)) {
            tables = survey.run(server, included);
        } catch (CisternException e) {
            survey.found.add(
                    NOT_GRANTED.contains(JdbcSession.errorCode(e))
                            ? Prerequisite.failed("Privileges", e, survey.grants())
                            : Prerequisite.failed("Connection", e));
        }
        return new Survey(survey.found, tables);
    }

    private List<TableId> run(OracleConnections server, Predicate<TableId> included) {
        JdbcSession session = server.open();
        found.add(Prerequisite.ok("Connection", "Logged in as " + source.user()));
        OracleServerInfo facts = OracleServerInfo.read(session);
        found.addAll(facts.prerequisites());
        checkMining(server, facts);
        OracleCatalogue catalogue = new OracleCatalogue(session, facts.name());
        List<TableId> tables = catalogue.tables().stream().map(OracleTable::id).toList();
        Map<TableId, TableColumns> captured =
                tables.stream().filter(included).collect(Collectors.toMap(id -> id, catalogue::shape));
        JdbcSession.RowReader<TableId> name = row -> catalogue.id(row.getString(1), row.getString(2));
        checkLogging(session, captured.keySet(), name);
        checkColumns(captured, session.rows(NESTED, name), session.rows(IDENTITY, name));
        Set<String> privileges =
                Set.copyOf(session.rows("SELECT PRIVILEGE FROM SESSION_PRIVS", row -> row.getString(1)));
        boolean looksUp = privileges.containsAll(List.of("SELECT ANY TABLE", "FLASHBACK ANY TABLE"));
        found.add(Prerequisite.ok(
                        "Lookups", source.user() + (looksUp ? " may" : " may not") + " read all tables as of an SCN")
                .orAdvise(
                        looksUp,
                        "Tables with LOB, LONG or XML columns need SELECT and FLASHBACK, one by one or through:",
                        "GRANT SELECT ANY TABLE, FLASHBACK ANY TABLE TO " + account() + ";"));
        return tables;
    }

    /** Only a real try shows all that mining needs. The address lies past any file's end, so no rows are sent. */
    private void checkMining(OracleConnections server, OracleServerInfo facts) {
        try {
            RedoLogCatalogue logs = new RedoLogCatalogue(server.openAtRedo(facts));
            RedoLogCatalogue.RedoThread thread = logs.threads().stream()
                    .filter(RedoLogCatalogue.RedoThread::enabled)
                    .findFirst()
                    .orElseThrow();
            for (RedoLogFile file : logs.files(thread.number(), thread.sequence(), thread.sequence())
                    .values()) {
                new LogMinerPool(server, facts).mine(file, file.copies().get(0), Long.MAX_VALUE, row -> {});
            }
            found.add(Prerequisite.ok(
                    "Mining",
                    "The online log can be mined; "
                            + logs.history(thread.number()).size() + " logs of thread " + thread.number()
                            + " are at hand"));
        } catch (CisternException e) {
            found.add(Prerequisite.failed("Mining", e, grants()));
        }
    }

    private void checkLogging(JdbcSession session, Set<TableId> captured, JdbcSession.RowReader<TableId> name) {
        boolean allColumns =
                session.rows(DATABASE_LOGGING, row -> row.getString(1)).contains("YES");
        boolean allKeys = allColumns
                || session.rows(DATABASE_LOGGING, row -> row.getString(2)).contains("YES");
        Set<TableId> partial = new HashSet<>(allColumns ? Set.of() : captured);
        session.rows(TABLE_LOGGING, name, "ALL COLUMN LOGGING").forEach(partial::remove);
        Set<TableId> keyless = new HashSet<>(allKeys ? Set.of() : partial);
        session.rows(TABLE_LOGGING, name, "PRIMARY KEY LOGGING").forEach(keyless::remove);
        String[] mending = partial.stream()
                .map(SqlTokens::quote)
                .sorted()
                .limit(MAX_STATEMENTS)
                .map(table -> "ALTER TABLE " + table + " ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS;")
                .toArray(String[]::new);
        found.add(Prerequisite.ok(
                        "Row images",
                        partial.isEmpty()
                                ? "All columns of the captured tables are logged"
                                : "Not all columns are logged for " + TableEventWriter.some(partial))
                .orFail(
                        keyless.isEmpty(),
                        "An update of " + TableEventWriter.some(keyless) + " would lack its key.",
                        mending)
                .orAdvise(partial.isEmpty(), "Records will lack the columns that an update did not change.", mending)
                .orAdvise(
                        allKeys,
                        "A table that is made later will lack its key in the log, unless you run:",
                        "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA (PRIMARY KEY) COLUMNS;"));
    }

    private void checkColumns(Map<TableId, TableColumns> captured, List<TableId> nested, List<TableId> identities) {
        List<String> refused = new ArrayList<>();
        List<String> risky = new ArrayList<>();
        captured.forEach((table, shape) -> {
            shape.whyNotMined(table)
                    .or(() -> Optional.of("it has a nested table").filter(why -> nested.contains(table)))
                    .ifPresent(why -> refused.add(table + " (" + why + ")"));
            if (identities.contains(table)) {
                risky.add(table + " (identity column)");
            }
            for (OracleColumn column : shape.shown()) {
                OracleType kind = column.type().kind();
                if (kind == OracleType.OTHER
                        || kind == OracleType.BOOLEAN
                        || kind == OracleType.JSON
                        || column.type().length() > 4000) {
                    risky.add(table + "." + column.name() + " (" + column.type() + ")");
                }
            }
        });
        found.add(Prerequisite.ok(
                        "Supported tables",
                        refused.isEmpty()
                                ? "LogMiner passes over no captured table"
                                : "LogMiner passes over " + TableEventWriter.some(refused))
                .orFail(refused.isEmpty(), "Leave them out with exclude.")
                .orAdvise(
                        risky.isEmpty(),
                        "Depending on the release, these can stop the store until they or their tables are excluded: "
                                + TableEventWriter.some(risky)));
    }

    private String[] grants() {
        boolean common = source.user().toUpperCase(Locale.ROOT).startsWith("C##");
        String to = " TO " + account() + (common ? " CONTAINER = ALL;" : ";");
        return new String[] {
            "GRANT CREATE SESSION, LOGMINING, SELECT ANY TRANSACTION, SELECT ANY TABLE, FLASHBACK ANY TABLE"
                    + (common ? ", SET CONTAINER" : "") + to,
            "GRANT SELECT_CATALOG_ROLE, EXECUTE_CATALOG_ROLE" + to
                    + (common ? "" : " -- a pluggable database needs a common user, C##...")
        };
    }

    private String account() {
        return SqlTokens.quote(new SqlTokens(source.user()).next());
    }
}
