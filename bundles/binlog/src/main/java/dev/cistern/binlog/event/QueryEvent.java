package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SqlMode;

/** Parses the events that contain a statement as text. */
public final class QueryEvent {
    private static final int LOAD_FIELDS_BYTES = 13;

    private QueryEvent() {}

    public static LoggedStatement read(Event event) {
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
        return new LoggedStatement(
                threadId,
                seconds,
                database,
                new SqlMode(variables.sqlMode, event.format().mariaDb()),
                MySqlCharset.ofCollation(variables.serverCollation),
                variables.hasDdlXid,
                event.isThreadSpecific(),
                MySqlCharset.ofCollation(variables.clientCollation).decode(text.bytes(text.remaining())));
    }
}
