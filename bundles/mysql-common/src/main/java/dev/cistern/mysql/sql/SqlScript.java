package dev.cistern.mysql.sql;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a file of SQL, such as mysqldump writes, into statements, each with the database that was in use. */
public final class SqlScript {
    private static final Pattern DUMP_HEADER = Pattern.compile("^-- Host: .* Database: (\\S.*?) *$", Pattern.MULTILINE);

    private SqlScript() {}

    /** The database is empty until the script, or the header of a dump of one database, names it. */
    public static void forEach(String text, Consumer<LoggedStatement> action) {
        SqlMode dialect = new SqlMode(0, text.contains("-- MariaDB dump"));
        Matcher header = DUMP_HEADER.matcher(text);
        String database = header.find() ? header.group(1) : "";
        MySqlTokens tokens = new MySqlTokens(text, SqlMode.PLAIN, "");
        while (!tokens.atEnd()) {
            int start = tokens.offset();
            if (tokens.take("DELIMITER") && !tokens.isPhrase(";", ";") && tokens.take(";")) {
                continue;
            }
            if (tokens.since(start).equalsIgnoreCase("DELIMITER")) {
                skipRoutines(tokens);
            } else if (tokens.take("USE")) {
                database = tokens.next();
            } else {
                tokens.skipTo(";");
                action.accept(LoggedStatement.of(database, dialect, statement(text, start, tokens.offset())));
                tokens.next();
            }
        }
    }

    /** Another delimiter is set for the bodies of routines, whose statements do not run. */
    private static void skipRoutines(MySqlTokens tokens) {
        while (!tokens.atEnd() && !tokens.is("DELIMITER")) {
            tokens.next();
        }
    }

    /** One that starts inside a versioned comment needs its opening back. */
    private static String statement(String text, int start, int end) {
        int line = text.lastIndexOf('\n', start) + 1;
        return (text.startsWith("/*!", line) && !text.substring(line, start).contains("*/") ? "/*! " : "")
                + text.substring(start, end);
    }
}
