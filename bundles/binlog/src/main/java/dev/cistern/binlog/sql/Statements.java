package dev.cistern.binlog.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.sql.TableChange.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Classifies a statement that the server has run, and so is known to be valid. */
public final class Statements {
    private static final Effect NO_TABLE = new Effect.Ddl(List.of());
    private static final Effect UNKNOWN_TABLES = new Effect.Dml(List.of());

    private final Tokens tokens;
    private final String database;

    private Statements(Query query) {
        tokens = new Tokens(query.sql(), query.doubleQuotesNames(), query.backslashEscapes());
        database = query.database();
    }

    public static Effect effectOf(Query query) {
        return query.sql().equals("BEGIN") ? Effect.Boundary.BEGIN : new Statements(query).statement();
    }

    private Effect statement() {
        return switch (tokens.next().toUpperCase(Locale.ROOT)) {
            case "BEGIN" -> Effect.Boundary.BEGIN;
            case "COMMIT" -> Effect.Boundary.COMMIT;
            case "XA" -> Effect.Boundary.XA;
            case "SAVEPOINT" -> new Effect.Savepoint(savepointName());
            case "ROLLBACK" -> tokens.take("TO") ? new Effect.RollbackTo(savepointName()) : Effect.Boundary.ROLLBACK;
            case "CREATE" -> create();
            case "ALTER" -> alter();
            case "DROP" -> drop();
            case "RENAME" -> tokens.take("TABLE", "TABLES") ? rename() : NO_TABLE;
            case "TRUNCATE" -> {
                tokens.take("TABLE");
                yield ddl(Kind.TRUNCATED, table());
            }
            case "INSERT", "REPLACE" -> {
                tokens.skipAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
                yield new Effect.Dml(List.of(table()));
            }
            case "UPDATE" -> namesBefore("SET");
            case "DELETE" -> namesBefore("WHERE", "ORDER", "LIMIT");
            case "", "GRANT", "REVOKE", "SET", "FLUSH", "ANALYZE", "OPTIMIZE", "REPAIR", "INSTALL", "UNINSTALL" ->
                NO_TABLE;
            default -> UNKNOWN_TABLES;
        };
    }

    private Effect create() {
        tokens.skipAny("UNIQUE", "FULLTEXT", "SPATIAL");
        if (tokens.take("INDEX")) {
            return ddl(Kind.SAME_SHAPE, tableAfterOn());
        }
        if (!tokens.take("TABLE")) {
            return NO_TABLE;
        }
        boolean mayExist = tokens.is("IF");
        tokens.skipAny("IF", "NOT", "EXISTS");
        TableId table = table();
        // In row format the server logs a CREATE ... SELECT without its query.
        while (!tokens.atEnd()) {
            if (tokens.is("SELECT", "TABLE") || (tokens.next().equalsIgnoreCase("VALUES") && tokens.is("ROW"))) {
                return new Effect.Dml(List.of(table));
            }
        }
        // It is logged even if it did nothing. If it did make the table, no earlier definition is remembered.
        return ddl(mayExist ? Kind.SAME_SHAPE : Kind.RESHAPED, table);
    }

    private Effect drop() {
        if (tokens.take("INDEX")) {
            return ddl(tokens.next().equalsIgnoreCase("PRIMARY") ? Kind.RESHAPED : Kind.SAME_SHAPE, tableAfterOn());
        }
        if (tokens.take("DATABASE", "SCHEMA")) {
            tokens.skipAny("IF", "EXISTS");
            return new Effect.DropDatabase(tokens.next());
        }
        if (!tokens.take("TABLE", "TABLES")) {
            return NO_TABLE;
        }
        tokens.skipAny("IF", "EXISTS");
        List<TableChange> changes = new ArrayList<>();
        do {
            changes.add(TableChange.of(Kind.DROPPED, table()));
        } while (tokens.take(","));
        return new Effect.Ddl(changes);
    }

    private Effect rename() {
        List<TableChange> changes = new ArrayList<>();
        do {
            TableId former = table();
            tokens.take("TO");
            changes.add(new TableChange(Kind.SAME_SHAPE, table(), former));
        } while (tokens.take(","));
        return new Effect.Ddl(changes);
    }

    private Effect alter() {
        tokens.skipAny("ONLINE", "IGNORE");
        if (!tokens.take("TABLE")) {
            return NO_TABLE;
        }
        TableId former = table();
        TableId table = former;
        Kind kind = Kind.SAME_SHAPE;
        List<TableChange> others = new ArrayList<>();
        while (!tokens.atEnd()) {
            if (tokens.take("RENAME")) {
                if (tokens.is("COLUMN")) {
                    kind = Kind.RESHAPED;
                } else if (!tokens.is("INDEX", "KEY")) {
                    tokens.take("TO", "AS", "=");
                    table = table();
                }
            } else if (!keepsShape()) {
                kind = Kind.RESHAPED;
            }
            while (!tokens.atEnd() && !(tokens.depth() == 0 && tokens.take(","))) {
                // EXCHANGE PARTITION ... WITH TABLE swaps rows with a second table.
                if (tokens.take("TABLE")) {
                    others.add(TableChange.of(Kind.SAME_SHAPE, table()));
                } else {
                    tokens.next();
                }
            }
        }
        others.add(0, new TableChange(kind, table, table.equals(former) ? null : former));
        return new Effect.Ddl(others);
    }

    /** Whether the ALTER clause that starts here certainly leaves the columns and the primary key alone. */
    private boolean keepsShape() {
        if (tokens.take("ADD")) {
            if (tokens.take("CONSTRAINT") && !tokens.is("PRIMARY", "UNIQUE", "FOREIGN", "CHECK")) {
                tokens.next();
            }
            return tokens.is("INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK", "PARTITION");
        }
        if (tokens.take("DROP")) {
            return tokens.take("INDEX", "KEY")
                    ? !tokens.next().equalsIgnoreCase("PRIMARY")
                    : tokens.is("FOREIGN", "CHECK", "PARTITION");
        }
        return tokens.is(
                "ALGORITHM",
                "LOCK",
                "ENABLE",
                "DISABLE",
                "AUTO_INCREMENT",
                "COMMENT",
                "ENGINE",
                "FORCE",
                "ROW_FORMAT",
                "TRUNCATE",
                "EXCHANGE",
                "REORGANIZE",
                "ANALYZE",
                "OPTIMIZE",
                "PARTITION");
    }

    /** Takes every name for a table, aliases too: too many only errs on the side of stopping. */
    private Effect namesBefore(String... ends) {
        List<TableId> tables = new ArrayList<>();
        while (!tokens.atEnd() && !(tokens.depth() == 0 && tokens.is(ends))) {
            if (tokens.isName() && !tokens.is("FROM", "LOW_PRIORITY", "IGNORE", "USING", "AS", "JOIN", "ON")) {
                tables.add(table());
            } else {
                tokens.next();
            }
        }
        return new Effect.Dml(tables);
    }

    private TableId tableAfterOn() {
        while (!tokens.atEnd() && !tokens.take("ON")) {
            tokens.next();
        }
        return table();
    }

    private TableId table() {
        tokens.take(".");
        String first = tokens.next();
        return tokens.take(".") ? TableId.of(first, tokens.next()) : TableId.of(database, first);
    }

    private String savepointName() {
        String name = tokens.next();
        return (tokens.atEnd() ? name : tokens.next()).toLowerCase(Locale.ROOT);
    }

    private static Effect ddl(Kind kind, TableId table) {
        return new Effect.Ddl(List.of(TableChange.of(kind, table)));
    }
}
