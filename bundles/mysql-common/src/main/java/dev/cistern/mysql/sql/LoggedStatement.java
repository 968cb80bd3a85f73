package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;

/**
 * The text of a statement, with the session state that is needed to interpret it.
 *
 * @param executionSeconds how long the statement ran
 * @param database the session's default database; may be empty
 * @param serverCharset the character set of a new database that declares none
 * @param changedDictionary whether the server confirms that this DDL changed something; always false in MySQL 5.7
 * @param threadSpecific whether the statement may refer to a temporary table
 */
public record LoggedStatement(
        long threadId,
        long executionSeconds,
        String database,
        SqlMode sqlMode,
        MySqlCharset serverCharset,
        boolean changedDictionary,
        boolean threadSpecific,
        String sql) {

    /** Creates a statement that does not come from a binlog, such as one from a schema file. */
    public static LoggedStatement of(String database, SqlMode sqlMode, String sql) {
        return new LoggedStatement(0, 0, database, sqlMode, MySqlCharset.UNKNOWN, false, false, sql);
    }
}
