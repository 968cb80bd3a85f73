package dev.cistern.reader.oracle.decode.redo;

import dev.cistern.api.CisternException;

/** Steps through the tokens of SQL_REDO. It is strict: text that could be read in two ways is refused. */
final class RedoTokens {
    private final String sql;
    private int at;

    RedoTokens(String sql) {
        this.sql = sql;
    }

    boolean atEnd() {
        skipBlanks();
        return at == sql.length();
    }

    boolean isAt(char symbol) {
        return !atEnd() && sql.charAt(at) == symbol;
    }

    /** Steps over a keyword or a symbol, if it comes next. */
    boolean take(String token) {
        skipBlanks();
        int end = at + token.length();
        boolean found = sql.regionMatches(true, at, token, 0, token.length())
                && !(isWordPart(token.charAt(token.length() - 1)) && end < sql.length() && isWordPart(sql.charAt(end)));
        at = found ? end : at;
        return found;
    }

    void expect(String... tokens) {
        for (String token : tokens) {
            if (!take(token)) {
                throw unexpected(token);
            }
        }
    }

    /** A word or a number without quotes. */
    String word() {
        skipBlanks();
        int start = at;
        while (at < sql.length() && (isWordPart(sql.charAt(at)) || ".+-".indexOf(sql.charAt(at)) >= 0)) {
            at++;
        }
        if (at == start) {
            throw unexpected("a word");
        }
        return sql.substring(start, at);
    }

    long number() {
        String word = word();
        if (!word.matches("\\d{1,18}")) {
            throw unexpected("a number");
        }
        return Long.parseLong(word);
    }

    String name() {
        return quoted('"');
    }

    String string() {
        return quoted('\'');
    }

    /** Steps past the next occurrence of a word. Only for stretches that hold no string. */
    void skipPast(String word) {
        int found = sql.indexOf(word, at);
        if (found < 0) {
            throw unexpected(word);
        }
        at = found + word.length();
    }

    /** The message shows no part of the text, which holds users' values. */
    CisternException unexpected(String wanted) {
        return CisternException.fatal(
                "SQL_REDO cannot be read: " + wanted + " is expected at character " + (at + 1),
                "With extended strings, LogMiner may leave quotes unescaped. Exclude the table, or go on after a gap with cdc:reposition");
    }

    private String quoted(char quote) {
        if (!isAt(quote)) {
            throw unexpected(String.valueOf(quote));
        }
        int start = at + 1;
        boolean doubled = false;
        for (int end = sql.indexOf(quote, start); end >= 0; end = sql.indexOf(quote, end + 2)) {
            if (end + 1 == sql.length() || sql.charAt(end + 1) != quote) {
                at = end + 1;
                String text = sql.substring(start, end);
                return doubled ? text.replace("" + quote + quote, String.valueOf(quote)) : text;
            }
            doubled = true;
        }
        throw unexpected("a closing " + quote);
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            int commentEnd = sql.startsWith("/*", at) ? sql.indexOf("*/", at + 2) : -1;
            if (commentEnd >= 0) {
                at = commentEnd + 2;
            } else if (sql.charAt(at) <= ' ') {
                at++;
            } else {
                return;
            }
        }
    }

    private static boolean isWordPart(char character) {
        return character == '_' || Character.isLetterOrDigit(character);
    }
}
