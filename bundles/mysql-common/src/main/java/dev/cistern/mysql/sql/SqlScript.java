package dev.cistern.mysql.sql;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits an SQL script, such as the output of mysqldump, into statements, and tracks the default database of each. */
public final class SqlScript {
    private static final Pattern DUMP_HEADER = Pattern.compile("^-- Host: .* Database: (\\S.*?) *$", Pattern.MULTILINE);

    private SqlScript() {}

    /**
     * Passes each statement to the action. The default database is empty until a USE statement, or the header of a
     * single-database dump, names it.
     */
    public static void forEach(String text, Consumer<LoggedStatement> action) {
        SqlMode sqlMode = new SqlMode(0, text.contains("-- MariaDB dump"));
        Matcher header = DUMP_HEADER.matcher(text);
        String database = header.find() ? header.group(1) : "";
        MySqlTokens tokens = new MySqlTokens(text, SqlMode.PLAIN, "");
        while (!tokens.atEnd()) {
            int start = tokens.offset();
            if (tokens.take("DELIMITER") && !tokens.isPhrase(";", ";") && tokens.take(";")) {
                continue;
            }
            if (tokens.textSince(start).equalsIgnoreCase("DELIMITER")) {
                skipRoutines(tokens);
            } else if (tokens.take("USE")) {
                database = tokens.next();
            } else {
                tokens.skipTo(";");
                action.accept(LoggedStatement.of(database, sqlMode, statementText(text, start, tokens.offset())));
                tokens.next();
            }
        }
    }

    /**
     * Skips to the next DELIMITER command. A script changes the delimiter only around routine bodies, whose statements
     * it does not execute.
     */
    private static void skipRoutines(MySqlTokens tokens) {
        while (!tokens.atEnd() && !tokens.is("DELIMITER")) {
            tokens.next();
        }
    }

    /** Returns a statement's text. If it starts inside a versioned comment, the comment's opening is restored. */
    private static String statementText(String text, int start, int end) {
        int line = text.lastIndexOf('\n', start) + 1;
        return (text.startsWith("/*!", line) && !text.substring(line, start).contains("*/") ? "/*! " : "")
                + text.substring(start, end);
    }
}
