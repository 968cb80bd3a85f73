package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.text.MySqlCharset;

/**
 * An event that holds a statement as text.
 *
 * @param database the connection's default; may be empty
 */
public record Query(long threadId, String database, long sqlMode, String sql) {
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSETS = 4;
    private static final int CATALOG = 6;

    public static Query of(Event event) {
        ByteReader body = event.body();
        long threadId = body.littleEndian(4);
        body.skip(4);
        int databaseLength = body.u8();
        body.skip(2);
        ByteReader variables = body.slice((int) body.littleEndian(2));
        String database = body.utf8(databaseLength);
        body.skip(1);

        long sqlMode = 0;
        MySqlCharset charset = MySqlCharset.UTF8MB4;
        // The server writes these first. The variables have no lengths, so the first other one ends the search.
        while (variables.hasRemaining()) {
            switch (variables.u8()) {
                case FLAGS, AUTO_INCREMENT -> variables.skip(4);
                case SQL_MODE -> sqlMode = variables.littleEndian(8);
                case CATALOG -> variables.skip(variables.u8());
                case CHARSETS -> {
                    charset = MySqlCharset.ofCollation((int) variables.littleEndian(2));
                    variables.skip(4);
                }
                default -> variables.skip(variables.remaining());
            }
        }
        return new Query(threadId, database, sqlMode, charset.decode(body.bytes(body.remaining())));
    }

    public boolean doubleQuotesNames() {
        return (sqlMode & ANSI_QUOTES) != 0;
    }

    public boolean backslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }
}
