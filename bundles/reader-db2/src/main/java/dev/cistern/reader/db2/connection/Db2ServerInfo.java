package dev.cistern.reader.db2.connection;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.common.jdbc.JdbcSession;
import java.util.List;

/**
 * What the database says of itself.
 *
 * @param identity its name and the time at which it was made
 * @param version such as 11050900
 */
public record Db2ServerInfo(String name, String identity, long version, boolean archives, int partitions) {
    private static final long OLDEST_VERSION = 10_010_000;

    private static final String QUERY = """
            SELECT RTRIM(CURRENT SERVER), CAST(CREATE_TIME AS VARCHAR(32)), (SELECT MAX(VERSIONNUMBER) FROM SYSIBM.SYSVERSIONS),
              (SELECT COUNT(DISTINCT DBPARTITIONNUM) FROM SYSCAT.DBPARTITIONGROUPDEF)
            FROM SYSCAT.TABLES WHERE TABSCHEMA = 'SYSIBM' AND TABNAME = 'SYSTABLES'""";

    private static final String ARCHIVING =
            "SELECT NAME FROM SYSIBMADM.DBCFG WHERE NAME IN ('logarchmeth1', 'logarchmeth2') AND VALUE <> 'OFF'";

    public static Db2ServerInfo read(JdbcSession session) {
        boolean archives = session.first(ARCHIVING, row -> true).isPresent();
        return session.first(
                        QUERY,
                        row -> new Db2ServerInfo(
                                row.getString(1),
                                row.getString(1) + " of " + row.getString(2),
                                row.getLong(3),
                                archives,
                                row.getInt(4)))
                .orElseThrow();
    }

    /** What capture needs of the database as a whole. */
    public List<Prerequisite> prerequisites() {
        return List.of(
                Prerequisite.ok("Database", name + " is of Db2 " + version / 1_000_000 + "." + version / 10_000 % 100)
                        .orFail(version >= OLDEST_VERSION, "Use Db2 10.1 or later.")
                        .orFail(
                                partitions <= 1,
                                "It has " + partitions
                                        + " database partitions, and one connection sees the log of only one."),
                Prerequisite.ok(
                                "Archive logging",
                                archives ? "The log is archived" : "LOGARCHMETH1 and LOGARCHMETH2 are OFF")
                        .orFail(
                                archives,
                                "A circular log cannot be read. The change needs an offline backup:",
                                "db2 UPDATE DB CFG FOR " + name + " USING LOGARCHMETH1 DISK:/path/to/archive",
                                "db2 BACKUP DATABASE " + name));
    }
}
