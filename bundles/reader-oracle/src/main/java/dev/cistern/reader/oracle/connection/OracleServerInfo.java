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
 * What the database says of itself.
 *
 * @param name of the pluggable database if there is one
 * @param identity changes whenever log sequence numbers come to mean something else
 * @param zone in which TIMESTAMP WITH LOCAL TIME ZONE is stored
 */
public record OracleServerInfo(
        String name,
        boolean pluggable,
        String identity,
        String version,
        String role,
        boolean archives,
        boolean logsRows,
        boolean forcesLogging,
        String characterSet,
        String nationalCharacterSet,
        String zone) {
    private static final String QUERY = """
            SELECT SYS_CONTEXT('USERENV', 'CON_NAME'), CDB, DBID, RESETLOGS_CHANGE#, (SELECT VERSION FROM V$INSTANCE),
              DATABASE_ROLE, LOG_MODE, SUPPLEMENTAL_LOG_DATA_MIN, FORCE_LOGGING,
              (SELECT VALUE FROM NLS_DATABASE_PARAMETERS WHERE PARAMETER = 'NLS_CHARACTERSET'),
              (SELECT VALUE FROM NLS_DATABASE_PARAMETERS WHERE PARAMETER = 'NLS_NCHAR_CHARACTERSET'), DBTIMEZONE
            FROM V$DATABASE""";

    public static OracleServerInfo read(JdbcSession session) {
        return session.first(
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
                                row.getString(12)))
                .orElseThrow();
    }

    public static long currentScn(JdbcSession session) {
        return session.first("SELECT CURRENT_SCN FROM V$DATABASE", row -> row.getLong(1))
                .orElseThrow();
    }

    /** How far the server's clock, on which the log's times are, is from UTC now. */
    public static ZoneOffset clockOffset(JdbcSession session) {
        return session.first(
                        "SELECT TO_CHAR(SYSTIMESTAMP, 'TZH:TZM') FROM DUAL", row -> ZoneOffset.of(row.getString(1)))
                .orElseThrow();
    }

    public static long clockSeconds(JdbcSession session) {
        return session.first("SELECT SYSDATE FROM DUAL", row -> clockSeconds(row, 1))
                .orElseThrow();
    }

    /** A DATE on the server's clock, as seconds since its 1970. */
    public static long clockSeconds(ResultSet row, int column) throws SQLException {
        LocalDateTime time = row.getObject(column, LocalDateTime.class);
        return time == null ? 0 : time.toEpochSecond(ZoneOffset.UTC);
    }

    /** What capture needs of the database as a whole. */
    public List<Prerequisite> prerequisites() {
        return List.of(
                Prerequisite.ok(
                                "Database",
                                name + " is a " + role.toLowerCase(Locale.ROOT) + " database of Oracle " + version)
                        .orFail(!version.matches("(\\d|1[01]|12\\.1)\\..*"), "Use Oracle 12.2 or later.")
                        .orFail(role.equals("PRIMARY"), "Point url at the primary.")
                        .orFail(
                                !name.equals("CDB$ROOT"),
                                "Point url at the service of the pluggable database that has the tables."),
                Prerequisite.ok("Archive mode", archives ? "Redo is archived" : "The database is in NOARCHIVELOG mode")
                        .orFail(
                                archives,
                                "Redo is overwritten before it can be read. As SYSDBA in the root:",
                                "SHUTDOWN IMMEDIATE",
                                "STARTUP MOUNT",
                                "ALTER DATABASE ARCHIVELOG;",
                                "ALTER DATABASE OPEN;"),
                Prerequisite.ok("Supplemental logging", logsRows ? "It is on" : "It is off")
                        .orFail(
                                logsRows,
                                "LogMiner cannot put rows together. In the root:",
                                "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;"),
                Prerequisite.ok("Forced logging", forcesLogging ? "It is on" : "It is off")
                        .orAdvise(
                                forcesLogging,
                                "Rows that are loaded with NOLOGGING never reach the log. In the root:",
                                "ALTER DATABASE FORCE LOGGING;"));
    }
}
