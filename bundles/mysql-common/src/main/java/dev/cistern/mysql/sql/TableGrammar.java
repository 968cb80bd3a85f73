package dev.cistern.mysql.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns, constraints and options of a table, as CREATE and ALTER share them. */
final class TableGrammar {
    /** Those that take one value, with or without an equals sign. With one, any name is taken for an option. */
    private static final String[] OPTIONS = ("ALGORITHM AUTO_INCREMENT AUTOEXTEND_SIZE AVG_ROW_LENGTH CHECKSUM COMMENT"
                    + " COMPRESSION CONNECTION DELAY_KEY_WRITE DIRECTORY ENCRYPTION ENGINE ENGINE_ATTRIBUTE INSERT_METHOD"
                    + " KEY_BLOCK_SIZE LOCK MAX_ROWS MIN_ROWS PACK_KEYS PAGE_CHECKSUM PASSWORD ROW_FORMAT SECONDARY_ENGINE"
                    + " SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE"
                    + " TABLE_CHECKSUM TABLESPACE TRANSACTIONAL UNION"
                    // Those of OceanBase.
                    + " AUTO_INCREMENT_MODE BLOCK_SIZE DUPLICATE_SCOPE LOB_INROW_THRESHOLD LOCALITY ORGANIZATION PARALLEL PCTFREE"
                    + " PRIMARY_ZONE PROGRESSIVE_MERGE_NUM READ REPLICA_NUM TABLEGROUP TABLET_SIZE TABLE_MODE TTL USE_BLOOM_FILTER")
            .split(" ", -1);

    private final MySqlTokens tokens;
    private final List<TableEdit> edits = new ArrayList<>();

    TableGrammar(MySqlTokens tokens) {
        this.tokens = tokens;
    }

    /** All that has been read. */
    List<TableEdit> edits() {
        return edits;
    }

    /** Reads what follows the name in a CREATE TABLE. */
    List<TableEdit> definition() {
        try {
            elements(false);
            while (!tokens.atEnd() && !tokens.is("PARTITION", "START", ";")) {
                option();
                tokens.take(",");
            }
        } catch (UnknownSyntaxException e) {
            edits.add(e.asEdit());
        }
        return edits;
    }

    /** A list in parentheses. */
    void elements(boolean optional) {
        tokens.expect("(");
        do {
            if (!constraint()) {
                column(null, optional);
            }
        } while (tokens.take(","));
        tokens.expect(")");
    }

    /** Reads a key or another constraint, if one starts here. */
    boolean constraint() {
        if (tokens.take("CONSTRAINT")) {
            tokens.takePhrase("IF", "NOT", "EXISTS");
            if (!tokens.is("PRIMARY", "UNIQUE", "FOREIGN", "CHECK")) {
                tokens.next();
            }
        }
        if (tokens.take("PRIMARY")) {
            tokens.expect("KEY");
            boolean optional = tokens.takePhrase("IF", "NOT", "EXISTS");
            edits.add(new TableEdit.AddKey(keyColumns(), optional));
        } else if (tokens.is("UNIQUE")) {
            edits.add(TableEdit.Plain.ADD_UNIQUE_KEY);
        } else if (tokens.isPhrase("PERIOD", "FOR", "SYSTEM_TIME")) {
            throw tokens.notUnderstood();
        } else if (!tokens.is("INDEX", "KEY", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK")
                && !tokens.isPhrase("PERIOD", "FOR")
                && !tokens.isPhrase("VECTOR", "INDEX")
                && !tokens.isPhrase("VECTOR", "KEY")) {
            return false;
        }
        tokens.skipTo(",", ")");
        return true;
    }

    /** Reads a column's name, its definition and, in an ALTER, its place. */
    void column(@Nullable String replaces, boolean optional) {
        ColumnGrammar grammar = new ColumnGrammar(tokens, columnName());
        ColumnSpec column = grammar.read();
        String after = tokens.take("FIRST") ? "" : tokens.take("AFTER") ? tokens.name() : null;
        edits.add(new TableEdit.Define(replaces, column, after, optional));
        if (grammar.isPrimaryKey()) {
            edits.add(new TableEdit.AddKey(List.of(column.name()), optional));
        }
        if (grammar.isUnique()) {
            edits.add(TableEdit.Plain.ADD_UNIQUE_KEY);
        }
    }

    /** MySQL 5.7 and MariaDB allow a column's table and database before it. */
    String columnName() {
        tokens.take(".");
        String name = tokens.name();
        while (tokens.take(".")) {
            name = tokens.name();
        }
        return name;
    }

    void option() {
        tokens.skipAny("SET", "DEFAULT", "DATA", "INDEX");
        if (CharsetGrammar.takeKeyword(tokens)) {
            edits.add(new TableEdit.SetCharset(CharsetGrammar.name(tokens).orElse(null), false));
        } else if (tokens.take("COLLATE")) {
            CharsetGrammar.collation(tokens).ifPresent(charset -> edits.add(new TableEdit.SetCharset(charset, false)));
        } else if (tokens.take(OPTIONS) || takeNameBeforeEquals(tokens)) {
            tokens.take("=");
            if (!tokens.skipGroup()) {
                tokens.next();
            }
        } else if (tokens.takePhrase("WITH", "COLUMN", "GROUP")) {
            tokens.skipGroup();
        } else if (!tokens.take("NOPARALLEL") && !tokens.takePhrase("REMOVE", "TTL")) {
            throw tokens.notUnderstood();
        }
    }

    /** Storage engines and forks define options of their own, none of which moves or renames a column. */
    static boolean takeNameBeforeEquals(MySqlTokens tokens) {
        MySqlTokens ahead = tokens.ahead();
        ahead.next();
        boolean found = tokens.isName() && ahead.is("=");
        if (found) {
            tokens.next();
        }
        return found;
    }

    private List<String> keyColumns() {
        while (!tokens.atEnd() && !tokens.take("(")) {
            tokens.next();
        }
        List<String> names = new ArrayList<>();
        do {
            names.add(tokens.name());
            tokens.skipGroup();
            tokens.take("ASC", "DESC");
        } while (tokens.take(","));
        tokens.expect(")");
        return names;
    }
}
