package dev.cistern.inspector.sql;

import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SqlMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DDL that only makes a table or a database. It changes nothing that was there, so a range may hold it. */
final class CreateStatements {
    private static final Pattern HEAD = Pattern.compile(
            "(?:\\s|/\\*[^!].*?\\*/)*+CREATE\\s+(?:TABLE|DATABASE|SCHEMA)\\b\\s*(IF\\s+NOT\\s+EXISTS|/\\*!\\d* IF NOT EXISTS)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private CreateStatements() {}

    /** The statements that repeat it where its object is still missing; empty if it is other DDL. */
    static List<String> replay(LoggedStatement query) {
        Matcher head = HEAD.matcher(query.sql());
        if (!head.lookingAt()) {
            return List.of();
        }
        String create = head.group()
                + (head.group(1) == null ? " IF NOT EXISTS " : "")
                + query.sql().substring(head.end()).replaceFirst(" START TRANSACTION$", "");
        SqlMode sqlMode = query.dialect();
        StringJoiner modes = new StringJoiner(",", "SET sql_mode = '", "';");
        Map.of(
                        "REAL_AS_FLOAT",
                        sqlMode.realIsFloat(),
                        "ANSI_QUOTES",
                        sqlMode.doubleQuotesNames(),
                        "NO_BACKSLASH_ESCAPES",
                        !sqlMode.backslashEscapes())
                .entrySet()
                .stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .sorted()
                .forEach(modes::add);
        List<String> statements = new ArrayList<>();
        // A CREATE DATABASE is logged with the database that it makes as the default.
        if (!query.database().isEmpty() && head.group().toUpperCase(Locale.ROOT).matches("(?s).*CREATE\\s+TABLE.*")) {
            statements.add("USE " + Identifiers.quote(query.database()) + ";");
        }
        // The text may end in a comment.
        statements.addAll(List.of(modes.toString(), create + "\n;", "SET " + SqlReport.SQL_MODE + ";"));
        return statements;
    }
}
