package dev.cistern.reader.postgres.position;

import java.util.Locale;

/** Formats a log sequence number as PostgreSQL does, such as {@code 1/800000AF}. */
public final class Lsn {
    private Lsn() {}

    public static String text(long lsn) {
        return (Long.toHexString(lsn >>> 32) + "/" + Integer.toHexString((int) lsn)).toUpperCase(Locale.ROOT);
    }
}
