package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads a statement that the server has run, and so is known to be valid. */
public final class StatementParser {
    private static final StatementEffect UNKNOWN_TABLES = new StatementEffect.Dml(List.of(), List.of());

    private final LoggedStatement query;
    private final MySqlTokens tokens;

    private StatementParser(LoggedStatement query) {
        this.query = query;
        tokens = new MySqlTokens(query.sql(), query.dialect(), query.database());
    }

    public static StatementEffect effectOf(LoggedStatement query) {
        return query.sql().equals("BEGIN") ? StatementEffect.Marker.BEGIN : new StatementParser(query).statement();
    }

    private StatementEffect statement() {
        while (tokens.takePhrase("SET", "STATEMENT")) {
            tokens.skipTo("FOR");
            tokens.next();
        }
        if (tokens.take("WITH")) {
            tokens.skipTo("UPDATE", "DELETE");
        }
        if (tokens.atEnd()) {
            return StatementEffect.Marker.NOTHING;
        }
        DdlGrammar ddl = new DdlGrammar(tokens, query);
        return switch (tokens.keyword()) {
            case "BEGIN" -> StatementEffect.Marker.BEGIN;
            case "COMMIT" -> StatementEffect.Marker.COMMIT;
            case "XA" -> xa();
            case "SAVEPOINT" -> new StatementEffect.Savepoint(savepointName());
            case "ROLLBACK" ->
                tokens.take("TO") ? new StatementEffect.RollbackTo(savepointName()) : StatementEffect.Marker.ROLLBACK;
            case "CREATE" -> ddl.create();
            case "ALTER" -> ddl.alter();
            case "DROP" -> ddl.drop();
            case "RENAME" -> ddl.rename();
            case "TRUNCATE" -> ddl.truncate();
            case "FLASHBACK" -> ddl.flashback();
            case "INSERT", "REPLACE" -> {
                tokens.skipAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
                yield dml(List.of(tokens.table()));
            }
            case "LOAD" -> {
                tokens.skipTo("INTO");
                tokens.skipAny("INTO", "TABLE");
                yield dml(List.of(tokens.table()));
            }
            case "UPDATE" -> {
                tokens.skipAny("LOW_PRIORITY", "IGNORE");
                yield dml(tablesBefore("SET"));
            }
            case "DELETE" -> delete();
            case "GRANT",
                    "REVOKE",
                    "SET",
                    "FLUSH",
                    "ANALYZE",
                    "OPTIMIZE",
                    "REPAIR",
                    "INSTALL",
                    "UNINSTALL",
                    "RELEASE",
                    "PURGE" -> StatementEffect.Marker.NOTHING;
            default -> UNKNOWN_TABLES;
        };
    }

    /** The server writes these itself, with the id in hex. */
    private StatementEffect xa() {
        String verb = tokens.keyword();
        if (!verb.equals("COMMIT") && !verb.equals("ROLLBACK")) {
            return verb.equals("START") ? StatementEffect.Marker.BEGIN : StatementEffect.Marker.NOTHING;
        }
        String global = xidPart();
        String branch = xidPart();
        // A script may leave the format out.
        Xid xid = new Xid(global, branch, tokens.atEnd() || tokens.is("ONE") ? 1 : Long.parseLong(tokens.next()));
        return tokens.is("ONE")
                ? StatementEffect.Marker.COMMIT
                : new StatementEffect.XaOutcome(xid, verb.equals("COMMIT"));
    }

    private String xidPart() {
        tokens.take("X");
        String hex = tokens.next().toLowerCase(Locale.ROOT);
        tokens.take(",");
        return hex;
    }

    /** Its targets may be aliases, so all the tables that it joins count. */
    private StatementEffect delete() {
        tokens.skipTo("FROM");
        tokens.next();
        MySqlTokens ahead = tokens.ahead();
        ahead.skipTo("USING", "JOIN", "WHERE");
        if (ahead.is("USING")) {
            tokens.skipTo("USING");
            tokens.next();
        }
        return dml(tablesBefore("WHERE", "LIMIT", "RETURNING"));
    }

    /** The tables of a join. Too many only errs on the side of stopping. */
    private List<TableId> tablesBefore(String... ends) {
        List<TableId> tables = new ArrayList<>();
        boolean tableIsDue = true;
        while (!tokens.atEnd() && !tokens.is(ends) && !tokens.isPhrase("ORDER", "BY")) {
            if (tokens.take(",", "JOIN", "STRAIGHT_JOIN")) {
                tableIsDue = true;
            } else if (tokens.is("(")) {
                boolean nestedJoin = tableIsDue && !tokens.isPhrase("(", "SELECT") && !tokens.isPhrase("(", "WITH");
                tableIsDue = nestedJoin ? tokens.take("(") : !tokens.skipGroup();
            } else if (tableIsDue && (tokens.isName() || tokens.is("."))) {
                tables.add(tokens.table());
                tableIsDue = false;
            } else if (!tokens.takePhrase("{", "OJ") && !tokens.takePhrase("FOR", "ORDER")) {
                // After a dot, any keyword is a name.
                tokens.take(".");
                tokens.next();
            }
        }
        return tables;
    }

    private String savepointName() {
        String name = tokens.next();
        return (tokens.atEnd() ? name : tokens.next()).toLowerCase(Locale.ROOT);
    }

    private static StatementEffect dml(List<TableId> tables) {
        return new StatementEffect.Dml(tables, List.of());
    }
}
