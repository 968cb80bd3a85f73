package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/**
 * The status variables of a query event: the session settings that its statement ran with. Entries have no length
 * prefix, so parsing has to stop at the first unknown code.
 */
final class QueryVariables {
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSETS = 4;
    private static final int TIME_ZONE = 5;
    private static final int CATALOG = 6;
    private static final int LOCALE = 7;
    private static final int DATABASE_CHARSET = 8;
    private static final int UPDATED_TABLES = 9;
    private static final int INVOKER = 11;
    private static final int UPDATED_DATABASES = 12;
    private static final int MICROSECONDS = 13;
    private static final int EXPLICIT_TIMESTAMP_DEFAULTS = 16;
    private static final int DDL_XID = 17;
    private static final int MARIADB_MICROSECONDS = 128;
    private static final int MARIADB_DDL_XID = 129;
    private static final int TOO_MANY_DATABASES = 254;
    private static final int UTF8MB4 = 255;

    long sqlMode;
    int clientCollation = UTF8MB4;
    int serverCollation;
    boolean hasDdlXid;

    QueryVariables(ByteReader in) {
        while (in.hasRemaining()) {
            switch (in.u8()) {
                case EXPLICIT_TIMESTAMP_DEFAULTS -> in.skip(1);
                case LOCALE, DATABASE_CHARSET -> in.skip(2);
                case MICROSECONDS, MARIADB_MICROSECONDS -> in.skip(3);
                case FLAGS, AUTO_INCREMENT -> in.skip(4);
                case UPDATED_TABLES -> in.skip(8);
                case TIME_ZONE, CATALOG -> in.skip(in.u8());
                case INVOKER -> {
                    in.skip(in.u8());
                    in.skip(in.u8());
                }
                case UPDATED_DATABASES -> skipNames(in);
                case SQL_MODE -> sqlMode = in.littleEndian(8);
                case CHARSETS -> {
                    clientCollation = (int) in.littleEndian(2);
                    in.skip(2);
                    serverCollation = (int) in.littleEndian(2);
                }
                case DDL_XID, MARIADB_DDL_XID -> hasDdlXid = in.littleEndian(8) != 0;
                default -> in.skip(in.remaining());
            }
        }
    }

    private static void skipNames(ByteReader in) {
        int count = in.u8();
        for (int left = count == TOO_MANY_DATABASES ? 0 : count; left > 0; ) {
            left -= in.u8() == 0 ? 1 : 0;
        }
    }
}
