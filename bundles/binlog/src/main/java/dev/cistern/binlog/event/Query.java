package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.text.MySqlCharset;

/**
 * An event that holds a statement as text.
 *
 * @param seconds how long it ran
 * @param database the connection's default; may be empty
 * @param serverCharset what a new database gets if it names none
 * @param changedDictionary whether the server vouches that this DDL did something; MySQL 5.7 never does
 * @param threadSpecific whether it may concern a temporary table
 */
public record Query(
        long threadId,
        long seconds,
        String database,
        Dialect dialect,
        MySqlCharset serverCharset,
        boolean changedDictionary,
        boolean threadSpecific,
        String sql) {
    private static final int LOAD_FIELDS_BYTES = 13;

    public static Query of(Event event) {
        ByteReader body = event.body();
        long threadId = body.littleEndian(4);
        long seconds = body.signedLittleEndian(4);
        int databaseLength = body.u8();
        body.skip(2);
        int variablesLength = (int) body.littleEndian(2);
        body.skip(event.type() == EventType.EXECUTE_LOAD_QUERY ? LOAD_FIELDS_BYTES : 0);
        QueryVariables variables = new QueryVariables(body.slice(variablesLength));
        String database = body.utf8(databaseLength);
        body.skip(1);
        ByteReader text = event.type().isCompressed() ? Zlib.inflate(body) : body;
        return new Query(
                threadId,
                seconds,
                database,
                new Dialect(variables.sqlMode, event.format().mariaDb()),
                MySqlCharset.ofCollation(variables.serverCollation),
                variables.hasDdlXid,
                event.isThreadSpecific(),
                MySqlCharset.ofCollation(variables.clientCollation).decode(text.bytes(text.remaining())));
    }

    /** A statement that comes from no log. */
    public static Query of(String database, Dialect dialect, String sql) {
        return new Query(0, 0, database, dialect, MySqlCharset.UNKNOWN, false, false, sql);
    }
}
