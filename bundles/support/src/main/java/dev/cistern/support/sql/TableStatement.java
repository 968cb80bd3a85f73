package dev.cistern.support.sql;

import dev.cistern.api.model.ColumnChanges;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The verb and the table name of a DDL statement on a permanent table, in Oracle's dialect.
 *
 * @param schema empty if the table's name is not qualified
 * @param newName equal to {@code table} unless the statement renames the table
 */
public record TableStatement(Verb verb, String schema, String table, String newName) {
    /** The kind of statement. A rename counts as {@code ALTER}, and FLASHBACK TO BEFORE DROP as {@code CREATE}. */
    public enum Verb {
        CREATE,
        ALTER,
        DROP,
        TRUNCATE
    }

    private static final String RECYCLE_BIN_PREFIX = "BIN$";

    /**
     * Consumes the tokens through the table's name, or through the new name of a rename. Returns empty if the statement
     * is not DDL on a permanent table.
     */
    public static Optional<TableStatement> read(SqlTokens tokens) {
        if (tokens.take("RENAME")) {
            return readName(Verb.ALTER, tokens)
                    .map(statement -> tokens.take("TO") ? statement.renamedTo(tokens.next()) : statement);
        }
        if (tokens.takePhrase("FLASHBACK", "TABLE")) {
            return readName(Verb.CREATE, tokens)
                    .filter(statement -> tokens.takePhrase("TO", "BEFORE", "DROP"))
                    .map(statement -> {
                        String name = tokens.takePhrase("RENAME", "TO") ? tokens.next() : statement.table;
                        return new TableStatement(Verb.CREATE, statement.schema, name, name);
                    });
        }
        if (!tokens.is("CREATE", "ALTER", "DROP", "TRUNCATE")) {
            return Optional.empty();
        }
        Verb verb = Verb.valueOf(tokens.next());
        tokens.take("SHARDED", "DUPLICATED", "IMMUTABLE");
        tokens.take("BLOCKCHAIN");
        // OceanBase accepts TRUNCATE without the keyword TABLE.
        if (!tokens.take("TABLE") && (verb != Verb.TRUNCATE || tokens.is("CLUSTER"))) {
            return Optional.empty();
        }
        if (!tokens.takePhrase("IF", "NOT", "EXISTS")) {
            tokens.takePhrase("IF", "EXISTS");
        }
        // DROP TABLE also logs a rename into the recycle bin, and PURGE drops the renamed table. Both are ignored.
        return readName(verb, tokens)
                .map(statement -> tokens.takePhrase("RENAME", "TO") ? statement.renamedTo(tokens.next()) : statement)
                .filter(statement -> !statement.newName.startsWith(RECYCLE_BIN_PREFIX)
                        && !statement.table.startsWith(RECYCLE_BIN_PREFIX));
    }

    /**
     * The column that a statement renames or drops. Recognizes only RENAME COLUMN and DROP COLUMN. After any other form
     * of rename or drop, the column lineage errs on the side of keeping a column excluded.
     */
    public static ColumnChanges columnChangesOf(String sql) {
        SqlTokens tokens = new SqlTokens(sql);
        if (read(tokens).isPresent() && tokens.takePhrase("RENAME", "COLUMN")) {
            String previous = tokens.next();
            return new ColumnChanges(tokens.take("TO") ? Map.of(previous, tokens.next()) : Map.of(), List.of());
        }
        return new ColumnChanges(Map.of(), tokens.takePhrase("DROP", "COLUMN") ? List.of(tokens.next()) : List.of());
    }

    public boolean renames() {
        return !newName.equals(table);
    }

    private static Optional<TableStatement> readName(Verb verb, SqlTokens tokens) {
        String first = tokens.next();
        boolean qualified = tokens.take(".");
        String table = qualified ? tokens.next() : first;
        String schema = qualified ? first : "";
        return table.isEmpty() ? Optional.empty() : Optional.of(new TableStatement(verb, schema, table, table));
    }

    private TableStatement renamedTo(String name) {
        return new TableStatement(verb, schema, table, name);
    }
}
