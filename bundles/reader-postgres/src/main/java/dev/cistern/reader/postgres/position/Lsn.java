package dev.cistern.reader.postgres.position;

import java.util.Locale;

/** PostgreSQL's spelling of a place in the WAL. */
public final class Lsn {
    private Lsn() {}

    public static String text(long lsn) {
        return (Long.toHexString(lsn >>> 32) + "/" + Integer.toHexString((int) lsn)).toUpperCase(Locale.ROOT);
    }
}
