package dev.cistern.reader.oracle.connection;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.common.jdbc.JdbcSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;

/**
 * The properties of the database that capture depends on.
 *
 * @param name the container's name, which is that of the pluggable database if there is one
 * @param identity the name, the DBID and the incarnation; log sequence numbers are comparable only within one identity
 * @param databaseZone DBTIMEZONE, in which TIMESTAMP WITH LOCAL TIME ZONE values are stored
 * @param commonUser whether the account exists in all containers
 * @param amazonRds whether the database is managed by Amazon RDS, which has its own procedures for administration
 * @param pluggableResetScn where the pluggable database was last opened with RESETLOGS; 0 if it never was
 */
public record OracleServerInfo(
        String name,
        boolean pluggable,
        String identity,
        String version,
        String role,
        boolean archiveLogMode,
        boolean supplementalLogging,
        boolean forceLogging,
        String characterSet,
        String nationalCharacterSet,
        String databaseZone,
        boolean commonUser,
        boolean amazonRds,
        long pluggableResetScn) {
    private static final String QUERY = """
            SELECT SYS_CONTEXT('USERENV', 'CON_NAME'), CDB, DBID, RESETLOGS_CHANGE#, (SELECT VERSION FROM V$INSTANCE),
              DATABASE_ROLE, LOG_MODE, SUPPLEMENTAL_LOG_DATA_MIN, FORCE_LOGGING,
              (SELECT VALUE FROM NLS_DATABASE_PARAMETERS WHERE PARAMETER = 'NLS_CHARACTERSET'),
              (SELECT VALUE FROM NLS_DATABASE_PARAMETERS WHERE PARAMETER = 'NLS_NCHAR_CHARACTERSET'), DBTIMEZONE,
              (SELECT COMMON FROM USER_USERS), (SELECT COUNT(*) FROM ALL_USERS WHERE USERNAME = 'RDSADMIN'),
              (SELECT NVL(MAX(BEGIN_RESETLOGS_SCN), 0) FROM V$PDB_INCARNATION
               WHERE STATUS = 'CURRENT' AND PDB_INCARNATION# > 0 AND CON_ID = SYS_CONTEXT('USERENV', 'CON_ID'))
            FROM V$DATABASE""";

    public static OracleServerInfo read(JdbcSession session) {
        return session.queryFirst(
                        QUERY,
                        row -> new OracleServerInfo(
                                row.getString(1),
                                row.getString(2).equals("YES"),
                                row.getString(1) + " of database " + row.getLong(3) + ", incarnation " + row.getLong(4),
                                row.getString(5),
                                row.getString(6),
                                row.getString(7).equals("ARCHIVELOG"),
                                !row.getString(8).equals("NO"),
                                !row.getString(9).equals("NO"),
                                row.getString(10),
                                row.getString(11),
                                row.getString(12),
                                row.getString(13).equals("YES"),
                                row.getInt(14) > 0,
                                row.getLong(15)))
                .orElseThrow();
    }

    public static long currentScn(JdbcSession session) {
        return session.queryFirst("SELECT CURRENT_SCN FROM V$DATABASE", row -> row.getLong(1))
                .orElseThrow();
    }

    /** The current UTC offset of the server's clock. Times in the redo log are local times of that clock. */
    public static ZoneOffset clockOffset(JdbcSession session) {
        return session.queryFirst(
                        "SELECT TO_CHAR(SYSTIMESTAMP, 'TZH:TZM') FROM DUAL", row -> ZoneOffset.of(row.getString(1)))
                .orElseThrow();
    }

    public static long clockSeconds(JdbcSession session) {
        return session.queryFirst("SELECT SYSDATE FROM DUAL", row -> clockSeconds(row, 1))
                .orElseThrow();
    }

    /** Reads a DATE of the server's clock as seconds since 1970-01-01 00:00 on that clock, or 0 for null. */
    public static long clockSeconds(ResultSet row, int column) throws SQLException {
        LocalDateTime time = row.getObject(column, LocalDateTime.class);
        return time == null ? 0 : time.toEpochSecond(ZoneOffset.UTC);
    }

    /** A local user of a pluggable database cannot enter the root container, which managed services do not offer at all. */
    public boolean minesInPluggable() {
        return pluggable && !commonUser;
    }

    /** The statement that makes the database log at least the primary key of each changed row. */
    public String keyLoggingStatement() {
        return amazonRds
                ? "EXEC rdsadmin.rdsadmin_util.alter_supplemental_logging('ADD', 'PRIMARY KEY');"
                : "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA (PRIMARY KEY) COLUMNS;";
    }

    /** The prerequisites that concern the whole database, as opposed to single tables. */
    public List<Prerequisite> prerequisites() {
        String database = name + " is a " + role.toLowerCase(Locale.ROOT) + " database of Oracle " + version;
        String where = amazonRds ? "As the master user:" : "In the root container:";
        String archiving = archiveLogMode ? "Redo is archived" : "The database is in NOARCHIVELOG mode";
        return List.of(
                Prerequisite.ok("Database", database)
                        .orFail(!version.matches("(\\d|1[01]|12\\.1)\\..*"), "Use Oracle 12.2 or later.")
                        .orFail(role.equals("PRIMARY"), "Point url at the primary.")
                        .orFail(
                                !name.equals("CDB$ROOT"),
                                "Point url at the service of the pluggable database that has the tables."),
                amazonRds
                        ? Prerequisite.ok("Archive mode", archiving)
                                .orFail(
                                        archiveLogMode,
                                        "Redo is overwritten before it can be read. Turn on automated backups.")
                        : Prerequisite.ok("Archive mode", archiving)
                                .orFail(
                                        archiveLogMode,
                                        "Redo is overwritten before it can be read. As SYSDBA in the root container:",
                                        "SHUTDOWN IMMEDIATE",
                                        "STARTUP MOUNT",
                                        "ALTER DATABASE ARCHIVELOG;",
                                        "ALTER DATABASE OPEN;"),
                Prerequisite.ok("Supplemental logging", supplementalLogging ? "It is on" : "It is off")
                        .orFail(
                                supplementalLogging,
                                "LogMiner cannot reconstruct row changes without it. " + where,
                                amazonRds
                                        ? "EXEC rdsadmin.rdsadmin_util.alter_supplemental_logging('ADD');"
                                        : "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;"),
                Prerequisite.ok("Forced logging", forceLogging ? "It is on" : "It is off")
                        .orAdvise(
                                forceLogging,
                                "Rows that are loaded with NOLOGGING never reach the log. " + where,
                                amazonRds
                                        ? "EXEC rdsadmin.rdsadmin_util.force_logging(p_enable => TRUE);"
                                        : "ALTER DATABASE FORCE LOGGING;"));
    }
}
