package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.sql.StatementEffect.Marker;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Classifies a logged statement. The server has already executed the statement, so the parser assumes valid syntax and
 * reads only what capture needs.
 */
public final class StatementParser {
    private static final StatementEffect UNKNOWN_TABLES = new StatementEffect.Dml(List.of(), List.of());

    private final LoggedStatement query;
    private final MySqlTokens tokens;

    private StatementParser(LoggedStatement query) {
        this.query = query;
        tokens = new MySqlTokens(query.sql(), query.sqlMode(), query.database());
    }

    public static StatementEffect effectOf(LoggedStatement query) {
        return query.sql().equals("BEGIN") ? Marker.BEGIN : new StatementParser(query).parseStatement();
    }

    private StatementEffect parseStatement() {
        while (tokens.takePhrase("SET", "STATEMENT")) {
            tokens.skipTo("FOR");
            tokens.next();
        }
        if (tokens.take("WITH")) {
            tokens.skipTo("UPDATE", "DELETE");
        }
        if (tokens.atEnd()) {
            return Marker.NOTHING;
        }
        DdlGrammar ddl = new DdlGrammar(tokens, query);
        return switch (tokens.takeKeyword()) {
            case "BEGIN" -> Marker.BEGIN;
            case "COMMIT" -> Marker.COMMIT;
            case "XA" -> parseXa();
            case "SAVEPOINT" -> new StatementEffect.Savepoint(parseSavepointName());
            case "ROLLBACK" ->
                tokens.take("TO") ? new StatementEffect.RollbackTo(parseSavepointName()) : Marker.ROLLBACK;
            case "CREATE" -> ddl.parseCreate();
            case "ALTER" -> ddl.parseAlter();
            case "DROP" -> ddl.parseDrop();
            case "RENAME" -> ddl.parseRename();
            case "TRUNCATE" -> ddl.parseTruncate();
            case "FLASHBACK" -> ddl.parseFlashback();
            case "INSERT", "REPLACE" -> {
                tokens.skipAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
                yield dml(List.of(tokens.takeTableName()));
            }
            case "LOAD" -> {
                tokens.skipTo("INTO");
                tokens.skipAny("INTO", "TABLE");
                yield dml(List.of(tokens.takeTableName()));
            }
            case "UPDATE" -> {
                tokens.skipAny("LOW_PRIORITY", "IGNORE");
                yield dml(tablesBefore("SET"));
            }
            case "DELETE" -> parseDelete();
            case "GRANT", "REVOKE", "SET", "INSTALL", "UNINSTALL", "RELEASE" -> Marker.NOTHING;
            case "FLUSH", "ANALYZE", "OPTIMIZE", "REPAIR", "PURGE" -> Marker.NOTHING;
            default -> UNKNOWN_TABLES;
        };
    }

    /** Parses an XA statement. The server generates the logged text, always with the XID in hex. */
    private StatementEffect parseXa() {
        String verb = tokens.takeKeyword();
        if (!verb.equals("COMMIT") && !verb.equals("ROLLBACK")) {
            return verb.equals("START") ? Marker.BEGIN : Marker.NOTHING;
        }
        String global = parseXidPart();
        String branch = parseXidPart();
        // A script that the server did not generate may omit the format id, which defaults to 1.
        Xid xid = new Xid(global, branch, tokens.atEnd() || tokens.is("ONE") ? 1 : Long.parseLong(tokens.next()));
        return tokens.is("ONE") ? Marker.COMMIT : new StatementEffect.XaOutcome(xid, verb.equals("COMMIT"));
    }

    private String parseXidPart() {
        tokens.take("X");
        String hex = tokens.next().toLowerCase(Locale.ROOT);
        tokens.take(",");
        return hex;
    }

    /** Parses a DELETE. Its targets may be aliases, so every joined table counts as a target. */
    private StatementEffect parseDelete() {
        tokens.skipTo("FROM");
        tokens.next();
        MySqlTokens ahead = tokens.lookahead();
        ahead.skipTo("USING", "JOIN", "WHERE");
        if (ahead.is("USING")) {
            tokens.skipTo("USING");
            tokens.next();
        }
        return dml(tablesBefore("WHERE", "LIMIT", "RETURNING"));
    }

    /**
     * Collects the tables of a join. Listing too many is safe: it can only stop capture needlessly, never hide a
     * change.
     */
    private List<TableId> tablesBefore(String... ends) {
        List<TableId> tables = new ArrayList<>();
        boolean expectsTable = true;
        while (!tokens.atEnd() && !tokens.is(ends) && !tokens.isPhrase("ORDER", "BY")) {
            if (tokens.take(",", "JOIN", "STRAIGHT_JOIN")) {
                expectsTable = true;
            } else if (tokens.is("(")) {
                boolean nestedJoin = expectsTable && !tokens.isPhrase("(", "SELECT") && !tokens.isPhrase("(", "WITH");
                expectsTable = nestedJoin ? tokens.take("(") : !tokens.skipGroup();
            } else if (expectsTable && (tokens.isName() || tokens.is("."))) {
                tables.add(tokens.takeTableName());
                expectsTable = false;
            } else if (!tokens.takePhrase("{", "OJ") && !tokens.takePhrase("FOR", "ORDER")) {
                // After a dot, any keyword is a name.
                tokens.take(".");
                tokens.next();
            }
        }
        return tables;
    }

    private String parseSavepointName() {
        String name = tokens.next();
        return (tokens.atEnd() ? name : tokens.next()).toLowerCase(Locale.ROOT);
    }

    private static StatementEffect dml(List<TableId> tables) {
        return new StatementEffect.Dml(tables, List.of());
    }
}
