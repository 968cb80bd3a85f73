package dev.cistern.mysql.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses the columns, constraints and table options that CREATE TABLE and ALTER TABLE share, and collects them as
 * edits.
 */
final class TableGrammar {
    /**
     * The table options that take one value, where the equals sign is optional. Any other name counts as an option only
     * if an equals sign follows it.
     */
    private static final String[] OPTIONS = ("ALGORITHM AUTO_INCREMENT AUTOEXTEND_SIZE AVG_ROW_LENGTH CHECKSUM COMMENT"
                    + " COMPRESSION CONNECTION DELAY_KEY_WRITE DIRECTORY ENCRYPTION ENGINE ENGINE_ATTRIBUTE INSERT_METHOD"
                    + " KEY_BLOCK_SIZE LOCK MAX_ROWS MIN_ROWS PACK_KEYS PAGE_CHECKSUM PASSWORD ROW_FORMAT SECONDARY_ENGINE"
                    + " SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE"
                    + " TABLE_CHECKSUM TABLESPACE TRANSACTIONAL UNION"
                    // The remaining options are OceanBase's.
                    + " AUTO_INCREMENT_MODE BLOCK_SIZE DUPLICATE_SCOPE LOB_INROW_THRESHOLD LOCALITY ORGANIZATION PARALLEL PCTFREE"
                    + " PRIMARY_ZONE PROGRESSIVE_MERGE_NUM READ REPLICA_NUM TABLEGROUP TABLET_SIZE TABLE_MODE TTL USE_BLOOM_FILTER")
            .split(" ", -1);

    private final MySqlTokens tokens;
    private final List<TableEdit> edits = new ArrayList<>();

    TableGrammar(MySqlTokens tokens) {
        this.tokens = tokens;
    }

    /** The edits parsed so far. The list is mutable, and {@link AlterGrammar} appends its own edits to it. */
    List<TableEdit> edits() {
        return edits;
    }

    /** Parses what follows the table name in a CREATE TABLE. */
    List<TableEdit> parseDefinition() {
        try {
            parseElements(false);
            while (!tokens.atEnd() && !tokens.is("PARTITION", "START", ";")) {
                parseOption();
                tokens.take(",");
            }
        } catch (UnknownSyntaxException e) {
            edits.add(e.asEdit());
        }
        return edits;
    }

    /** Parses a parenthesised list of columns and constraints. */
    void parseElements(boolean optional) {
        tokens.expect("(");
        do {
            if (!takeConstraint()) {
                parseColumn(null, optional);
            }
        } while (tokens.take(","));
        tokens.expect(")");
    }

    /** Parses an index or a constraint and returns true, if one starts here. */
    boolean takeConstraint() {
        if (tokens.take("CONSTRAINT")) {
            tokens.takePhrase("IF", "NOT", "EXISTS");
            if (!tokens.is("PRIMARY", "UNIQUE", "FOREIGN", "CHECK")) {
                tokens.next();
            }
        }
        if (tokens.take("PRIMARY")) {
            tokens.expect("KEY");
            boolean optional = tokens.takePhrase("IF", "NOT", "EXISTS");
            edits.add(new TableEdit.AddPrimaryKey(parseKeyColumns(), optional));
        } else if (tokens.is("UNIQUE")) {
            edits.add(TableEdit.Simple.ADD_UNIQUE_KEY);
        } else if (tokens.isPhrase("PERIOD", "FOR", "SYSTEM_TIME")) {
            throw tokens.syntaxError();
        } else if (!tokens.is("INDEX", "KEY", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK")
                && !tokens.isPhrase("PERIOD", "FOR")
                && !tokens.isPhrase("VECTOR", "INDEX")
                && !tokens.isPhrase("VECTOR", "KEY")) {
            return false;
        }
        tokens.skipTo(",", ")");
        return true;
    }

    /** Parses a column's name, its definition and, in an ALTER TABLE, its FIRST or AFTER clause. */
    void parseColumn(@Nullable String previousName, boolean optional) {
        ColumnGrammar grammar = new ColumnGrammar(tokens, parseColumnName());
        ColumnSpec column = grammar.parse();
        String after = tokens.take("FIRST") ? "" : tokens.take("AFTER") ? tokens.takeName() : null;
        edits.add(new TableEdit.DefineColumn(previousName, column, after, optional));
        if (grammar.isPrimaryKey()) {
            edits.add(new TableEdit.AddPrimaryKey(List.of(column.name()), optional));
        }
        if (grammar.isUnique()) {
            edits.add(TableEdit.Simple.ADD_UNIQUE_KEY);
        }
    }

    /** Parses a column name, which MySQL 5.7 and MariaDB allow to be qualified with a table and a database. */
    String parseColumnName() {
        tokens.take(".");
        String name = tokens.takeName();
        while (tokens.take(".")) {
            name = tokens.takeName();
        }
        return name;
    }

    void parseOption() {
        tokens.skipAny("SET", "DEFAULT", "DATA", "INDEX");
        if (CharsetGrammar.takeKeyword(tokens)) {
            edits.add(
                    new TableEdit.SetCharset(CharsetGrammar.parseCharset(tokens).orElse(null), false));
        } else if (tokens.take("COLLATE")) {
            CharsetGrammar.parseCollation(tokens)
                    .ifPresent(charset -> edits.add(new TableEdit.SetCharset(charset, false)));
        } else if (tokens.take(OPTIONS) || takeNameBeforeEquals(tokens)) {
            tokens.take("=");
            if (!tokens.skipGroup()) {
                tokens.next();
            }
        } else if (tokens.takePhrase("WITH", "COLUMN", "GROUP")) {
            tokens.skipGroup();
        } else if (!tokens.take("NOPARALLEL") && !tokens.takePhrase("REMOVE", "TTL")) {
            throw tokens.syntaxError();
        }
    }

    /**
     * Consumes a name and returns true, if an equals sign follows it. Storage engines and forks define options of their
     * own in this form, and none of those options moves or renames a column.
     */
    static boolean takeNameBeforeEquals(MySqlTokens tokens) {
        MySqlTokens ahead = tokens.lookahead();
        ahead.next();
        boolean found = tokens.isName() && ahead.is("=");
        if (found) {
            tokens.next();
        }
        return found;
    }

    private List<String> parseKeyColumns() {
        while (!tokens.atEnd() && !tokens.take("(")) {
            tokens.next();
        }
        List<String> names = new ArrayList<>();
        do {
            names.add(tokens.takeName());
            tokens.skipGroup();
            tokens.take("ASC", "DESC");
        } while (tokens.take(","));
        tokens.expect(")");
        return names;
    }
}
