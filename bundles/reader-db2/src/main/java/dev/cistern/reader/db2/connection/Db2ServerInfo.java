package dev.cistern.reader.db2.connection;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.common.jdbc.JdbcSession;
import java.util.List;

/**
 * The properties of the database that capture depends on.
 *
 * @param identity the database's name and creation time, which tell it from another database of the same name
 * @param version the VERSIONNUMBER, such as 11050900 for 11.5.9
 */
public record Db2ServerInfo(String name, String identity, long version, boolean archiveLogging, int partitions) {
    private static final long MIN_VERSION = 10_010_000;

    private static final String QUERY = """
            SELECT RTRIM(CURRENT SERVER), CAST(CREATE_TIME AS VARCHAR(32)), (SELECT MAX(VERSIONNUMBER) FROM SYSIBM.SYSVERSIONS),
              (SELECT COUNT(DISTINCT DBPARTITIONNUM) FROM SYSCAT.DBPARTITIONGROUPDEF)
            FROM SYSCAT.TABLES WHERE TABSCHEMA = 'SYSIBM' AND TABNAME = 'SYSTABLES'""";

    private static final String ARCHIVE_METHODS_QUERY =
            "SELECT NAME FROM SYSIBMADM.DBCFG WHERE NAME IN ('logarchmeth1', 'logarchmeth2') AND VALUE <> 'OFF'";

    public static Db2ServerInfo read(JdbcSession session) {
        boolean archiveLogging =
                session.queryFirst(ARCHIVE_METHODS_QUERY, row -> true).isPresent();
        return session.queryFirst(
                        QUERY,
                        row -> new Db2ServerInfo(
                                row.getString(1),
                                row.getString(1) + " of " + row.getString(2),
                                row.getLong(3),
                                archiveLogging,
                                row.getInt(4)))
                .orElseThrow();
    }

    /** The prerequisites that concern the whole database, as opposed to single tables. */
    public List<Prerequisite> prerequisites() {
        String archiving = archiveLogging ? "The log is archived" : "LOGARCHMETH1 and LOGARCHMETH2 are OFF";
        String partitioned =
                "It has " + partitions + " database partitions, and one connection sees the log of only one.";
        return List.of(
                Prerequisite.ok("Database", name + " runs on Db2 " + version / 1_000_000 + "." + version / 10_000 % 100)
                        .orFail(version >= MIN_VERSION, "Use Db2 10.1 or later.")
                        .orFail(partitions <= 1, partitioned),
                Prerequisite.ok("Archive logging", archiving)
                        .orFail(
                                archiveLogging,
                                "A circular log cannot be read. The change needs an offline backup:",
                                "db2 UPDATE DB CFG FOR " + name + " USING LOGARCHMETH1 DISK:/path/to/archive",
                                "db2 BACKUP DATABASE " + name));
    }
}
