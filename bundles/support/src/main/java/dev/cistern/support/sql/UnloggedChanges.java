package dev.cistern.support.sql;

import java.util.Optional;

/**
 * Judges whether a DDL statement of Oracle or Db2 may have changed rows without logging them. A statement is safe only
 * if it starts with a clause that is known to be, and contains nothing that moves rows or computes values.
 */
public final class UnloggedChanges {
    private static final String[] SAFE_STARTS =
            ("ADD DROP RENAME SET MODIFY ALTER MOVE SHRINK SPLIT MERGE COALESCE ENABLE"
                            + " DISABLE LOGGING NOLOGGING PARALLEL NOPARALLEL READ DATA COMPRESS NOCOMPRESS PCTFREE INITRANS VOLATILE")
                    .split(" ", -1);

    /** Oracle changes the type of a column that holds values only by widening it, or by converting them to these. */
    private static final String[] CONVERTING_TYPES = {"CHAR", "NCHAR", "DATE", "TIMESTAMP", "CLOB", "BLOB"};

    private UnloggedChanges() {}

    /** Says how the statement may have changed rows, as a phrase that completes "DDL"; empty if it cannot have. */
    public static Optional<String> of(String sql) {
        SqlTokens tokens = new SqlTokens(sql);
        if (tokens.is("FLASHBACK")) {
            return Optional.of("restored rows");
        }
        // Db2's RENAME TABLE is not in Oracle's form, but like every rename it keeps the rows.
        if (tokens.is("RENAME", "COMMENT")) {
            return Optional.empty();
        }
        TableStatement statement = TableStatement.read(tokens).orElse(null);
        if (statement != null && (statement.verb() != TableStatement.Verb.ALTER || statement.renames())) {
            return Optional.empty();
        }
        return statement == null || !tokens.is(SAFE_STARTS)
                ? Optional.of("is not known to keep the rows")
                : scan(tokens);
    }

    /** As {@link #of}, for a source whose tables are described without defaults. No consumer learns what a default filled in. */
    public static Optional<String> withUnknownDefaults(String sql) {
        SqlTokens tokens = new SqlTokens(sql);
        boolean alters = tokens.is("ALTER");
        boolean adds = false;
        while (!tokens.atEnd() && !(adds && tokens.is("DEFAULT"))) {
            adds = tokens.is("ADD") || (adds && !tokens.is("MODIFY", "ALTER"));
            tokens.next();
        }
        return alters && !tokens.atEnd() ? Optional.of("filled a new column with its default") : of(sql);
    }

    private static Optional<String> scan(SqlTokens tokens) {
        boolean modifies = false;
        while (!tokens.atEnd()) {
            if (tokens.take("DROP", "TRUNCATE", "EXCHANGE", "ATTACH", "DETACH")) {
                if (tokens.is("PARTITION", "PARTITIONS", "SUBPARTITION", "SUBPARTITIONS")) {
                    return Optional.of("added or removed rows");
                }
            } else if (tokens.takePhrase("INCLUDING", "ROWS") || tokens.takePhrase("EMPTY", "TABLE")) {
                return Optional.of("added or removed rows");
            } else if (tokens.is("GENERATED", "AS")
                    || tokens.takePhrase("DATA", "TYPE")
                    || (modifies && tokens.is(CONVERTING_TYPES))
                    || (!modifies && tokens.is("DEFAULT") && !isConstantDefault(tokens))) {
                return Optional.of("may have changed a column's values");
            } else if (tokens.isNumber()) {
                // The CHAR of VARCHAR2(10 CHAR) is a unit, not a type.
                tokens.next();
                tokens.take("CHAR");
            } else {
                modifies = tokens.is("MODIFY", "ALTER") || (modifies && !tokens.is("ADD"));
                tokens.next();
            }
        }
        return Optional.empty();
    }

    private static boolean isConstantDefault(SqlTokens tokens) {
        int start = tokens.offset();
        tokens.next();
        tokens.takePhrase("ON", "NULL");
        tokens.take("-", "+");
        boolean constant = tokens.isNumber() || tokens.isString() || tokens.is("NULL", "TRUE", "FALSE");
        tokens.next();
        constant &= !tokens.is("+", "-", "*", "/", "|");
        tokens.rewind(start);
        return constant;
    }
}
