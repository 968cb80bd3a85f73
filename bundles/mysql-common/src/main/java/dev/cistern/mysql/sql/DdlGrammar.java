package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Parses the statements that create, alter and drop tables and databases. Each parse method expects the statement's
 * first keyword to have been consumed.
 */
final class DdlGrammar {
    private final MySqlTokens tokens;
    private final LoggedStatement query;
    private final List<SchemaChange> changes = new ArrayList<>();

    DdlGrammar(MySqlTokens tokens, LoggedStatement query) {
        this.tokens = tokens;
        this.query = query;
    }

    StatementEffect parseCreate() {
        boolean orReplace = tokens.takePhrase("OR", "REPLACE");
        boolean temporary = tokens.take("TEMPORARY");
        tokens.skipAny("ONLINE", "OFFLINE");
        boolean unique = tokens.is("UNIQUE");
        tokens.skipAny("UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
        if (tokens.is("ALGORITHM", "DEFINER", "SQL", "JSON")) {
            tokens.skipTo("VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "EVENT");
        }
        String kind = tokens.takeKeyword();
        boolean ifNotExists = tokens.takePhrase("IF", "NOT", "EXISTS");
        switch (kind) {
            case "TABLE" -> {
                TableId table = tokens.takeTableName();
                if (temporary) {
                    changes.add(new SchemaChange.TemporaryTable(table, true));
                } else if (parseCreateTable(table, orReplace, ifNotExists)) {
                    return new StatementEffect.Dml(List.of(table), changes);
                }
            }
            case "INDEX" -> alterTableAfterOn(unique ? List.of(TableEdit.Simple.ADD_UNIQUE_KEY) : List.of());
            case "VIEW", "SEQUENCE" -> {
                TableId name = tokens.takeTableName();
                SchemaChange created = new SchemaChange.ViewOrSequence(name, true);
                changes.add(temporary ? new SchemaChange.TemporaryTable(name, true) : created);
            }
            case "DATABASE", "SCHEMA" -> {
                String name = tokens.next();
                if (orReplace) {
                    changes.add(new SchemaChange.DropDatabase(name));
                }
                changes.add(new SchemaChange.CreateDatabase(
                        name, ifNotExists, parseDatabaseCharset().orElse(query.serverCharset())));
            }
            default -> {
                // Accounts, routines, triggers and the like.
            }
        }
        return result();
    }

    StatementEffect parseAlter() {
        tokens.skipAny("ONLINE", "OFFLINE");
        boolean ignoreKeyword = tokens.take("IGNORE");
        tokens.skipAny("ONLINE");
        if (tokens.take("TABLE")) {
            boolean ifExists = tokens.takePhrase("IF", "EXISTS");
            TableId table = tokens.takeTableName();
            skipWait();
            changes.addAll(new AlterGrammar(tokens).parseClauses(table, ifExists, ignoreKeyword));
        } else if (tokens.take("DATABASE", "SCHEMA")) {
            boolean unnamed = tokens.is("DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "READ");
            String name = unnamed ? query.database() : tokens.next();
            parseDatabaseCharset().ifPresent(charset -> changes.add(new SchemaChange.AlterDatabase(name, charset)));
        }
        return result();
    }

    StatementEffect parseDrop() {
        boolean temporary = tokens.take("TEMPORARY");
        tokens.skipAny("ONLINE", "OFFLINE");
        String kind = tokens.takeKeyword();
        tokens.takePhrase("IF", "EXISTS");
        switch (kind) {
            case "TABLE", "TABLES", "VIEW", "SEQUENCE" -> {
                do {
                    TableId name = tokens.takeTableName();
                    SchemaChange dropped = kind.startsWith("TABLE")
                            ? new SchemaChange.DropTable(name)
                            : new SchemaChange.ViewOrSequence(name, false);
                    changes.add(temporary ? new SchemaChange.TemporaryTable(name, false) : dropped);
                } while (tokens.take(","));
            }
            case "INDEX" ->
                alterTableAfterOn(
                        tokens.next().equalsIgnoreCase("PRIMARY")
                                ? List.of(TableEdit.Simple.DROP_PRIMARY_KEY)
                                : List.of());
            case "DATABASE", "SCHEMA" -> changes.add(new SchemaChange.DropDatabase(tokens.next()));
            default -> {
                // Accounts, routines, triggers and the like.
            }
        }
        return result();
    }

    StatementEffect parseRename() {
        if (tokens.take("TABLE", "TABLES")) {
            boolean ifExists = tokens.takePhrase("IF", "EXISTS");
            do {
                TableId previousName = tokens.takeTableName();
                skipWait();
                tokens.take("TO");
                changes.add(new SchemaChange.AlterTable(previousName, ifExists, tokens.takeTableName(), List.of()));
            } while (tokens.take(","));
        }
        return result();
    }

    StatementEffect parseTruncate() {
        tokens.take("TABLE");
        changes.add(new SchemaChange.Truncate(tokens.takeTableName()));
        return result();
    }

    /** Parses OceanBase's FLASHBACK TABLE, which restores a table and its rows from the recycle bin. */
    StatementEffect parseFlashback() {
        if (tokens.take("TABLE")) {
            TableId table = tokens.takeTableName();
            tokens.skipTo("RENAME");
            table = tokens.takePhrase("RENAME", "TO") ? tokens.takeTableName() : table;
            changes.add(new SchemaChange.AlterTable(table, false, table, List.of(TableEdit.Simple.MOVE_ROWS)));
        }
        return result();
    }

    /**
     * Returns true for CREATE TABLE ... SELECT. That form appears only in statement format: in row format the server
     * logs a column list instead of the query.
     */
    private boolean parseCreateTable(TableId table, boolean orReplace, boolean ifNotExists) {
        if (orReplace) {
            changes.add(new SchemaChange.DropTable(table));
        }
        if (tokens.take("LIKE") || tokens.takePhrase("(", "LIKE")) {
            changes.add(new SchemaChange.CreateTableLike(table, ifNotExists, tokens.takeTableName()));
            return false;
        }
        boolean fromQuery = hasQuery(tokens.lookahead());
        List<TableEdit> edits = fromQuery
                ? List.of(new TableEdit.Unparsed("it was created by a query that was logged as a statement"))
                : new TableGrammar(tokens).parseDefinition();
        changes.add(new SchemaChange.CreateTable(table, ifNotExists, edits));
        return fromQuery;
    }

    private static boolean hasQuery(MySqlTokens ahead) {
        while (!ahead.atEnd()) {
            if (ahead.is("SELECT", "TABLE") || ahead.isPhrase("VALUES", "ROW") || ahead.isPhrase("VALUES", "(")) {
                return true;
            }
            // After a dot, any keyword is a name.
            ahead.take(".");
            ahead.next();
        }
        return false;
    }

    private void alterTableAfterOn(List<TableEdit> edits) {
        tokens.skipTo("ON");
        tokens.next();
        TableId table = tokens.takeTableName();
        changes.add(new SchemaChange.AlterTable(table, false, table, edits));
    }

    private Optional<MySqlCharset> parseDatabaseCharset() {
        Optional<MySqlCharset> charset = Optional.empty();
        while (!tokens.atEnd()) {
            if (CharsetGrammar.takeKeyword(tokens)) {
                charset = Optional.of(CharsetGrammar.parseCharset(tokens).orElse(query.serverCharset()));
            } else if (tokens.take("COLLATE")) {
                Optional<MySqlCharset> implied = CharsetGrammar.parseCollation(tokens);
                charset = implied.isPresent() ? implied : charset;
            } else {
                tokens.next();
            }
        }
        return charset;
    }

    private void skipWait() {
        if (!tokens.take("NOWAIT") && tokens.take("WAIT")) {
            tokens.next();
        }
    }

    private StatementEffect result() {
        return changes.isEmpty() ? StatementEffect.Marker.NOTHING : new StatementEffect.Ddl(changes);
    }
}
