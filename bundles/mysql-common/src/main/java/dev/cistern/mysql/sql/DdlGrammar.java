package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The statements that make, change and drop tables and databases. Each method starts after its verb. */
final class DdlGrammar {
    private final MySqlTokens tokens;
    private final LoggedStatement query;
    private final List<SchemaChange> changes = new ArrayList<>();

    DdlGrammar(MySqlTokens tokens, LoggedStatement query) {
        this.tokens = tokens;
        this.query = query;
    }

    StatementEffect create() {
        boolean replaces = tokens.takePhrase("OR", "REPLACE");
        boolean temporary = tokens.take("TEMPORARY");
        tokens.skipAny("ONLINE", "OFFLINE");
        boolean unique = tokens.is("UNIQUE");
        tokens.skipAny("UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
        if (tokens.is("ALGORITHM", "DEFINER", "SQL", "JSON")) {
            tokens.skipTo("VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "EVENT");
        }
        String kind = tokens.keyword();
        boolean ifAbsent = tokens.takePhrase("IF", "NOT", "EXISTS");
        switch (kind) {
            case "TABLE" -> {
                TableId table = tokens.table();
                if (temporary) {
                    changes.add(new SchemaChange.Temporary(table, true));
                } else if (createTable(table, replaces, ifAbsent)) {
                    return new StatementEffect.Dml(List.of(table), changes);
                }
            }
            case "INDEX" -> alterTableAfterOn(unique ? List.of(TableEdit.Plain.ADD_UNIQUE_KEY) : List.of());
            case "VIEW", "SEQUENCE" -> {
                TableId name = tokens.table();
                changes.add(
                        temporary ? new SchemaChange.Temporary(name, true) : new SchemaChange.OtherObject(name, true));
            }
            case "DATABASE", "SCHEMA" -> {
                String name = tokens.next();
                if (replaces) {
                    changes.add(new SchemaChange.DropDatabase(name));
                }
                changes.add(new SchemaChange.CreateDatabase(
                        name, ifAbsent, databaseCharset().orElse(query.serverCharset())));
            }
            default -> {
                // Accounts, routines, triggers and the like.
            }
        }
        return result();
    }

    StatementEffect alter() {
        tokens.skipAny("ONLINE", "OFFLINE");
        boolean ignores = tokens.take("IGNORE");
        tokens.skipAny("ONLINE");
        if (tokens.take("TABLE")) {
            boolean ifPresent = tokens.takePhrase("IF", "EXISTS");
            TableId table = tokens.table();
            skipWait();
            changes.addAll(new AlterGrammar(tokens).clauses(table, ifPresent, ignores));
        } else if (tokens.take("DATABASE", "SCHEMA")) {
            boolean unnamed = tokens.is("DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "READ");
            String name = unnamed ? query.database() : tokens.next();
            databaseCharset().ifPresent(charset -> changes.add(new SchemaChange.AlterDatabase(name, charset)));
        }
        return result();
    }

    StatementEffect drop() {
        boolean temporary = tokens.take("TEMPORARY");
        tokens.skipAny("ONLINE", "OFFLINE");
        String kind = tokens.keyword();
        tokens.takePhrase("IF", "EXISTS");
        switch (kind) {
            case "TABLE", "TABLES", "VIEW", "SEQUENCE" -> {
                do {
                    TableId name = tokens.table();
                    SchemaChange dropped = kind.startsWith("TABLE")
                            ? new SchemaChange.DropTable(name)
                            : new SchemaChange.OtherObject(name, false);
                    changes.add(temporary ? new SchemaChange.Temporary(name, false) : dropped);
                } while (tokens.take(","));
            }
            case "INDEX" ->
                alterTableAfterOn(
                        tokens.next().equalsIgnoreCase("PRIMARY") ? List.of(TableEdit.Plain.DROP_KEY) : List.of());
            case "DATABASE", "SCHEMA" -> changes.add(new SchemaChange.DropDatabase(tokens.next()));
            default -> {
                // Accounts, routines, triggers and the like.
            }
        }
        return result();
    }

    StatementEffect rename() {
        if (tokens.take("TABLE", "TABLES")) {
            boolean ifPresent = tokens.takePhrase("IF", "EXISTS");
            do {
                TableId former = tokens.table();
                skipWait();
                tokens.take("TO");
                changes.add(new SchemaChange.AlterTable(former, ifPresent, tokens.table(), List.of()));
            } while (tokens.take(","));
        }
        return result();
    }

    StatementEffect truncate() {
        tokens.take("TABLE");
        changes.add(new SchemaChange.Truncate(tokens.table()));
        return result();
    }

    /** OceanBase brings a table back from its recycle bin, with its rows. */
    StatementEffect flashback() {
        if (tokens.take("TABLE")) {
            TableId table = tokens.table();
            tokens.skipTo("RENAME");
            table = tokens.takePhrase("RENAME", "TO") ? tokens.table() : table;
            changes.add(new SchemaChange.AlterTable(table, false, table, List.of(TableEdit.Plain.MOVE_ROWS)));
        }
        return result();
    }

    /** Returns whether a query fills it. In row format the server logs the columns in the query's place. */
    private boolean createTable(TableId table, boolean replaces, boolean ifAbsent) {
        if (replaces) {
            changes.add(new SchemaChange.DropTable(table));
        }
        if (tokens.take("LIKE") || tokens.takePhrase("(", "LIKE")) {
            changes.add(new SchemaChange.CopyTable(table, ifAbsent, tokens.table()));
            return false;
        }
        boolean filled = hasQuery(tokens.ahead());
        List<TableEdit> edits = filled
                ? List.of(new TableEdit.Unreadable("it was made by a query that was logged as a statement"))
                : new TableGrammar(tokens).definition();
        changes.add(new SchemaChange.CreateTable(table, ifAbsent, edits));
        return filled;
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
        TableId table = tokens.table();
        changes.add(new SchemaChange.AlterTable(table, false, table, edits));
    }

    private Optional<MySqlCharset> databaseCharset() {
        Optional<MySqlCharset> charset = Optional.empty();
        while (!tokens.atEnd()) {
            if (CharsetGrammar.takeKeyword(tokens)) {
                charset = Optional.of(CharsetGrammar.name(tokens).orElse(query.serverCharset()));
            } else if (tokens.take("COLLATE")) {
                Optional<MySqlCharset> implied = CharsetGrammar.collation(tokens);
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
