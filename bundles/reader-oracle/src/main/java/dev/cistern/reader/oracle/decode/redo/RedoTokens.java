package dev.cistern.reader.oracle.decode.redo;

import dev.cistern.api.CisternException;

/**
 * A cursor over the tokens of SQL_REDO. Unlike the lenient tokenizer for DDL, it rejects malformed text, since a guess
 * could store a wrong value.
 */
final class RedoTokens {
    private final String sql;
    private int cursor;

    RedoTokens(String sql) {
        this.sql = sql;
    }

    boolean atEnd() {
        skipWhitespaceAndComments();
        return cursor == sql.length();
    }

    boolean isAt(char symbol) {
        return !atEnd() && sql.charAt(cursor) == symbol;
    }

    /** Consumes a keyword or a symbol if it comes next, ignoring case. */
    boolean take(String token) {
        skipWhitespaceAndComments();
        int end = cursor + token.length();
        boolean found = sql.regionMatches(true, cursor, token, 0, token.length())
                && !(isWordPart(token.charAt(token.length() - 1)) && end < sql.length() && isWordPart(sql.charAt(end)));
        cursor = found ? end : cursor;
        return found;
    }

    void expect(String... tokens) {
        for (String token : tokens) {
            if (!take(token)) {
                throw unexpected(token);
            }
        }
    }

    /** Consumes an unquoted word or number. */
    String word() {
        skipWhitespaceAndComments();
        int start = cursor;
        while (cursor < sql.length() && (isWordPart(sql.charAt(cursor)) || ".+-".indexOf(sql.charAt(cursor)) >= 0)) {
            cursor++;
        }
        if (cursor == start) {
            throw unexpected("a word");
        }
        return sql.substring(start, cursor);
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

    /**
     * Skips past the next occurrence of a word. Quotes are ignored, so the skipped text must hold no string literal.
     */
    void skipPast(String word) {
        int found = sql.indexOf(word, cursor);
        if (found < 0) {
            throw unexpected(word);
        }
        cursor = found + word.length();
    }

    /** Creates a syntax error. Its message quotes no part of the SQL, which holds the user's data. */
    CisternException unexpected(String expected) {
        return CisternException.fatal(
                "SQL_REDO cannot be read: " + expected + " is expected at character " + (cursor + 1),
                "Cistern reads the row from its table");
    }

    private String quoted(char quote) {
        if (!isAt(quote)) {
            throw unexpected(String.valueOf(quote));
        }
        int start = cursor + 1;
        boolean doubled = false;
        for (int end = sql.indexOf(quote, start); end >= 0; end = sql.indexOf(quote, end + 2)) {
            if (end + 1 == sql.length() || sql.charAt(end + 1) != quote) {
                cursor = end + 1;
                String text = sql.substring(start, end);
                return doubled ? text.replace("" + quote + quote, String.valueOf(quote)) : text;
            }
            doubled = true;
        }
        throw unexpected("a closing " + quote);
    }

    private void skipWhitespaceAndComments() {
        while (cursor < sql.length()) {
            int commentEnd = sql.startsWith("/*", cursor) ? sql.indexOf("*/", cursor + 2) : -1;
            if (commentEnd >= 0) {
                cursor = commentEnd + 2;
            } else if (sql.charAt(cursor) <= ' ') {
                cursor++;
            } else {
                return;
            }
        }
    }

    private static boolean isWordPart(char character) {
        return character == '_' || Character.isLetterOrDigit(character);
    }
}
