package dev.cistern.mysql.sql;

/** The session's {@code sql_mode} bits and the server's flavour, which together decide how a statement is parsed. */
public record SqlMode(long bits, boolean mariaDb) {
    /** The mode in which {@code information_schema} and mysqldump print SQL. */
    public static final SqlMode PLAIN = new SqlMode(0, false);

    private static final long REAL_AS_FLOAT = 1;
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long ORACLE = 1L << 9;
    private static final long MAXDB = 1L << 12;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    public boolean realIsFloat() {
        return (bits & REAL_AS_FLOAT) != 0;
    }

    /** Whether MariaDB gives type names their Oracle meanings, such as DATE with a time of day. */
    public boolean hasOracleTypes() {
        return mariaDb && (bits & ORACLE) != 0;
    }

    public boolean timestampIsDatetime() {
        return (bits & MAXDB) != 0;
    }

    public boolean ansiQuotes() {
        return (bits & ANSI_QUOTES) != 0;
    }

    public boolean backslashEscapes() {
        return (bits & NO_BACKSLASH_ESCAPES) == 0;
    }
}
