package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;

/**
 * An event that holds a statement as text.
 *
 * @param seconds how long it ran
 * @param database the connection's default; may be empty
 * @param serverCharset what a new database gets if it names none
 * @param changedDictionary whether the server vouches that this DDL did something; MySQL 5.7 never does
 * @param threadSpecific whether it may concern a temporary table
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

    /** A statement that comes from no log. */
    public static LoggedStatement of(String database, SqlMode dialect, String sql) {
        return new LoggedStatement(0, 0, database, dialect, MySqlCharset.UNKNOWN, false, false, sql);
    }
}
