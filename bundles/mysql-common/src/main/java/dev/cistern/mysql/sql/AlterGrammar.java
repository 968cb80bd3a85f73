package dev.cistern.mysql.sql;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The clauses of an ALTER TABLE. One that is not understood does not hide a rename after it. */
final class AlterGrammar {
    /** These take the rest of the statement, commas and all. */
    private static final String[] PARTITION_VERBS = {
        "ADD", "ANALYZE", "CHECK", "COALESCE", "DISCARD", "OPTIMIZE", "REBUILD", "REORGANIZE", "REPAIR"
    };

    private final MySqlTokens tokens;
    private final TableGrammar table;
    private final List<TableEdit> edits;
    private final List<SchemaChange> others = new ArrayList<>();
    private @Nullable TableId newName;

    AlterGrammar(MySqlTokens tokens) {
        this.tokens = tokens;
        table = new TableGrammar(tokens);
        edits = table.edits();
    }

    /** With {@code ignores}, MariaDB deletes the rows that break a new key. */
    List<SchemaChange> clauses(TableId name, boolean ifPresent, boolean ignores) {
        while (!tokens.atEnd()) {
            try {
                if (!tokens.take(",", ";") && !partitions(name)) {
                    clause();
                }
            } catch (UnknownSyntaxException e) {
                edits.add(e.asEdit());
                do {
                    tokens.next();
                } while (!tokens.atEnd() && !(tokens.depth() == 0 && tokens.is(",")));
            }
        }
        if (ignores) {
            edits.add(TableEdit.Plain.MOVE_ROWS);
        }
        others.add(0, new SchemaChange.AlterTable(name, ifPresent, requireNonNullElse(newName, name), edits));
        return others;
    }

    private void clause() {
        if (tokens.takePhrase("ADD", "COLUMN", "GROUP") || tokens.takePhrase("DROP", "COLUMN", "GROUP")) {
            tokens.skipGroup();
        } else if (tokens.takePhrase("DROP", "TABLEGROUP")) {
            // In OceanBase the table leaves its group; elsewhere it loses a column of that name.
            edits.add(new TableEdit.Drop("TABLEGROUP", true));
            tokens.take("RESTRICT", "CASCADE");
        } else if (tokens.take("ADD")) {
            add();
        } else if (tokens.take("DROP")) {
            drop();
        } else if (tokens.take("CHANGE")) {
            boolean optional = columnIfExists();
            table.column(table.columnName(), optional);
        } else if (tokens.take("MODIFY")) {
            boolean optional = columnIfExists();
            table.column(new TableGrammar(tokens.ahead()).columnName(), optional);
        } else if (tokens.take("RENAME")) {
            rename();
        } else if (tokens.take("ALTER")) {
            alter();
        } else if (tokens.takePhrase("CONVERT", "TO")) {
            convert();
        } else if (tokens.takePhrase("IMPORT", "TABLESPACE")) {
            edits.add(TableEdit.Plain.MOVE_ROWS);
        } else if (tokens.take("ORDER")) {
            while (!tokens.atEnd() && !tokens.takePhrase(",", "RENAME")) {
                tokens.next();
            }
            if (!tokens.atEnd()) {
                rename();
            }
        } else if (!tokens.take("FORCE", "SECONDARY_LOAD", "SECONDARY_UNLOAD")
                && !tokens.takePhrase("ENABLE", "KEYS")
                && !tokens.takePhrase("DISABLE", "KEYS")
                && !tokens.takePhrase("DISCARD", "TABLESPACE")
                && !tokens.takePhrase("WITH", "VALIDATION")
                && !tokens.takePhrase("WITHOUT", "VALIDATION")) {
            table.option();
        }
    }

    private void add() {
        if (tokens.isPhrase("SYSTEM", "VERSIONING")) {
            throw tokens.notUnderstood();
        }
        if (tokens.take("COLUMN") || !table.constraint()) {
            boolean optional = tokens.takePhrase("IF", "NOT", "EXISTS");
            if (tokens.is("(")) {
                table.elements(optional);
            } else {
                table.column(null, optional);
            }
        }
    }

    private void drop() {
        if (tokens.isPhrase("SYSTEM", "VERSIONING") || tokens.isPhrase("PERIOD", "FOR", "SYSTEM_TIME")) {
            throw tokens.notUnderstood();
        }
        if (tokens.takePhrase("PRIMARY", "KEY")) {
            edits.add(TableEdit.Plain.DROP_KEY);
        } else if (tokens.take("INDEX", "KEY", "CONSTRAINT")) {
            tokens.takePhrase("IF", "EXISTS");
            if (table.columnName().equalsIgnoreCase("PRIMARY")) {
                edits.add(TableEdit.Plain.DROP_KEY);
            }
        } else if (tokens.is("FOREIGN", "CHECK")
                || tokens.isPhrase("PERIOD", "FOR")
                || tokens.isPhrase("PERIOD", "IF")) {
            tokens.skipTo(",");
        } else {
            boolean optional = columnIfExists();
            edits.add(new TableEdit.Drop(table.columnName(), optional));
            tokens.take("RESTRICT", "CASCADE");
        }
    }

    private void rename() {
        if (tokens.is("COLUMN")) {
            boolean optional = columnIfExists();
            String former = tokens.name();
            tokens.expect("TO");
            edits.add(new TableEdit.Rename(former, tokens.name(), optional));
        } else if (tokens.is("INDEX", "KEY")) {
            tokens.skipTo(",");
        } else {
            tokens.take("TO", "AS", "=");
            newName = tokens.table();
        }
    }

    private void alter() {
        if (!tokens.is("INDEX", "KEY", "CHECK", "CONSTRAINT")) {
            columnIfExists();
            String column = table.columnName();
            if (tokens.takePhrase("SET", "DEFAULT")) {
                edits.add(new TableEdit.SetDefault(column, LiteralGrammar.defaultValue(tokens)));
            } else if (tokens.takePhrase("DROP", "DEFAULT")) {
                edits.add(new TableEdit.SetDefault(column, null));
            } else {
                tokens.expect("SET");
                tokens.expect("VISIBLE", "INVISIBLE");
            }
        } else {
            tokens.skipTo(",");
        }
    }

    private void convert() {
        if (!CharsetGrammar.takeKeyword(tokens)) {
            throw tokens.notUnderstood();
        }
        Optional<MySqlCharset> named = CharsetGrammar.name(tokens);
        Optional<MySqlCharset> implied = tokens.take("COLLATE") ? CharsetGrammar.collation(tokens) : Optional.empty();
        edits.add(new TableEdit.SetCharset(named.or(() -> implied).orElse(null), true));
    }

    /** Reads a clause on partitions, if one starts here. */
    private boolean partitions(TableId name) {
        if (tokens.takePhrase("EXCHANGE", "PARTITION")) {
            TableId other = tableAfterKeyword();
            others.add(new SchemaChange.AlterTable(other, false, other, List.of(TableEdit.Plain.MOVE_ROWS)));
        } else if (tokens.takePhrase("CONVERT", "PARTITION")) {
            others.add(new SchemaChange.CopyTable(tableAfterKeyword(), false, name));
        } else if (tokens.isPhrase("CONVERT", "TABLE")) {
            others.add(new SchemaChange.DropTable(tableAfterKeyword()));
        } else if (Stream.of("DROP", "TRUNCATE", "IMPORT")
                .noneMatch(verb -> tokens.isPhrase(verb, "PARTITION") || isOnSubpartitions(verb))) {
            boolean found = tokens.is("PARTITION")
                    || tokens.isPhrase("REMOVE", "PARTITIONING")
                    || tokens.isPhrase("UPGRADE", "PARTITIONING")
                    || Stream.of(PARTITION_VERBS).anyMatch(verb -> tokens.isPhrase(verb, "PARTITION"));
            if (found) {
                tokens.skipTo();
            }
            return found;
        }
        edits.add(TableEdit.Plain.MOVE_ROWS);
        tokens.skipTo();
        return true;
    }

    /** In MySQL that word can only be a column's name, which no other name follows. */
    private boolean isOnSubpartitions(String verb) {
        MySqlTokens ahead = tokens.ahead();
        return ahead.takePhrase(verb, "SUBPARTITION") && ahead.isName() && !ahead.is("RESTRICT", "CASCADE");
    }

    private TableId tableAfterKeyword() {
        tokens.skipTo("TABLE");
        tokens.next();
        return tokens.table();
    }

    private boolean columnIfExists() {
        tokens.take("COLUMN");
        return tokens.takePhrase("IF", "EXISTS");
    }
}
