package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;

/**
 * The text of a statement, with the session state that is needed to interpret it.
 *
 * @param seconds how long the statement ran
 * @param database the session's default database; may be empty
 * @param serverCharset the character set of a new database that declares none
 * @param changedDictionary whether the server confirms that this DDL changed something; always false in MySQL 5.7
 * @param threadSpecific whether the statement may refer to a temporary table
 */
public record LoggedStatement(
        long threadId,
        long seconds,
        String database,
        SqlMode dialect,
        MySqlCharset serverCharset,
        boolean changedDictionary,
        boolean threadSpecific,
        String sql) {

    /** Creates a statement that does not come from a binlog, such as one from a schema file. */
    public static LoggedStatement of(String database, SqlMode dialect, String sql) {
        return new LoggedStatement(0, 0, database, dialect, MySqlCharset.UNKNOWN, false, false, sql);
    }
}
