package dev.cistern.mysql.sql;

/** What decides how a statement's text is read. */
public record SqlMode(long sqlMode, boolean mariaDb) {
    /** How the catalogue and dumps write. */
    public static final SqlMode PLAIN = new SqlMode(0, false);

    private static final long REAL_AS_FLOAT = 1;
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long ORACLE = 1L << 9;
    private static final long MAXDB = 1L << 12;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    public boolean realIsFloat() {
        return (sqlMode & REAL_AS_FLOAT) != 0;
    }

    /** Whether types have the names and meanings that Oracle gives them. */
    public boolean hasOracleTypes() {
        return mariaDb && (sqlMode & ORACLE) != 0;
    }

    public boolean timestampIsDatetime() {
        return (sqlMode & MAXDB) != 0;
    }

    public boolean doubleQuotesNames() {
        return (sqlMode & ANSI_QUOTES) != 0;
    }

    public boolean backslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }
}
