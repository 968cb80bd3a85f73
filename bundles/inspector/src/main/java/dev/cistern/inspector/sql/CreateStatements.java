package dev.cistern.inspector.sql;

import dev.cistern.binlog.literal.SqlLiterals;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SqlMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replays CREATE TABLE and CREATE DATABASE. They change nothing that existed before, so unlike most DDL they are
 * allowed in the range of the {@code sql} command.
 */
final class CreateStatements {
    private static final Pattern HEAD = Pattern.compile(
            "(?:\\s|/\\*[^!].*?\\*/)*+CREATE\\s+(?:TABLE|DATABASE|SCHEMA)\\b\\s*(IF\\s+NOT\\s+EXISTS|/\\*!\\d* IF NOT EXISTS)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private CreateStatements() {}

    /** Returns SQL that repeats the statement with IF NOT EXISTS, under its original SQL mode; empty for other DDL. */
    static List<String> replay(LoggedStatement query) {
        Matcher head = HEAD.matcher(query.sql());
        if (!head.lookingAt()) {
            return List.of();
        }
        String create = head.group()
                + (head.group(1) == null ? " IF NOT EXISTS " : "")
                + query.sql().substring(head.end()).replaceFirst(" START TRANSACTION$", "");
        SqlMode sqlMode = query.sqlMode();
        String modes = Stream.of(
                        sqlMode.ansiQuotes() ? "ANSI_QUOTES" : "",
                        sqlMode.backslashEscapes() ? "" : "NO_BACKSLASH_ESCAPES",
                        sqlMode.realIsFloat() ? "REAL_AS_FLOAT" : "")
                .filter(mode -> !mode.isEmpty())
                .collect(Collectors.joining(",", "SET sql_mode = '", "';"));
        List<String> statements = new ArrayList<>();
        // CREATE DATABASE is logged with the new database as the default one, so USE would fail for it.
        if (!query.database().isEmpty() && head.group().toUpperCase(Locale.ROOT).matches("(?s).*CREATE\\s+TABLE.*")) {
            statements.add("USE " + Identifiers.quote(query.database()) + ";");
        }
        // The statement may end in a line comment, so its semicolon goes on a new line.
        statements.addAll(List.of(modes, create + "\n;", "SET " + SqlLiterals.SQL_MODE + ";"));
        return statements;
    }
}
