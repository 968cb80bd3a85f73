package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A tokenizer for MySQL statements, positioned on one current token. It skips comments, except versioned comments,
 * whose contents the server executes. Keywords match regardless of case. Not thread-safe.
 */
final class MySqlTokens {
    private static final int MAX_VERSION_DIGITS = 6;

    private enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        END
    }

    private final String sql;
    private final SqlMode sqlMode;
    private final String defaultDatabase;
    private int position;
    private boolean inVersionedComment;
    private Kind kind = Kind.END;
    private String text = "";
    private int depth;
    private int start;
    private int previousEnd;

    /** Positions the tokenizer on the first token. The default database applies to unqualified table names. */
    MySqlTokens(String sql, SqlMode sqlMode, String defaultDatabase) {
        this.sql = sql;
        this.sqlMode = sqlMode;
        this.defaultDatabase = defaultDatabase;
        next();
    }

    private MySqlTokens(MySqlTokens other) {
        sql = other.sql;
        sqlMode = other.sqlMode;
        defaultDatabase = other.defaultDatabase;
        position = other.position;
        inVersionedComment = other.inVersionedComment;
        kind = other.kind;
        text = other.text;
        depth = other.depth;
        start = other.start;
    }

    /** Returns an independent copy, which can be advanced without consuming tokens here. */
    MySqlTokens lookahead() {
        return new MySqlTokens(this);
    }

    SqlMode sqlMode() {
        return sqlMode;
    }

    boolean atEnd() {
        return kind == Kind.END;
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    boolean isString() {
        return kind == Kind.STRING;
    }

    /** Whether the current token is a number or the first part of one. */
    boolean isNumber() {
        return kind == Kind.WORD && Character.isDigit(text.charAt(0));
    }

    /** The number of parentheses that are open before the current token. */
    int depth() {
        return depth;
    }

    /** The index in the SQL text at which the current token starts. */
    int offset() {
        return start;
    }

    /** Returns the SQL text from an index to the end of the previous token. */
    String textSince(int offset) {
        return sql.substring(offset, Math.max(offset, previousEnd));
    }

    /** Whether the current token is one of the given keywords or symbols. */
    boolean is(String... candidates) {
        if (kind == Kind.WORD || kind == Kind.SYMBOL) {
            for (String candidate : candidates) {
                if (text.equalsIgnoreCase(candidate)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Consumes the current token and returns true, if it is one of the given keywords or symbols. */
    boolean take(String... candidates) {
        boolean found = is(candidates);
        if (found) {
            next();
        }
        return found;
    }

    /** Whether the given words come next, in this order. */
    boolean isPhrase(String... words) {
        return is(words[0]) && Stream.of(words).allMatch(lookahead()::take);
    }

    boolean takePhrase(String... words) {
        return isPhrase(words) && Stream.of(words).allMatch(this::take);
    }

    void expect(String... candidates) {
        if (!take(candidates)) {
            throw syntaxError();
        }
    }

    UnknownSyntaxException syntaxError() {
        return new UnknownSyntaxException(sql.substring(start));
    }

    void skipAny(String... candidates) {
        while (is(candidates)) {
            next();
        }
    }

    /** Skips a parenthesised group and returns true, if one starts here. */
    boolean skipGroup() {
        int outside = depth;
        boolean found = take("(");
        while (depth > outside && !atEnd()) {
            next();
        }
        return found;
    }

    /** Advances to the first of the given tokens that is not inside a nested group, or else to the end. */
    void skipTo(String... ends) {
        while (!atEnd() && !is(ends)) {
            if (!skipGroup()) {
                next();
            }
        }
    }

    /**
     * Consumes the current token. Returns it in upper case if it is an unquoted word, and otherwise the empty string.
     */
    String takeKeyword() {
        boolean word = kind == Kind.WORD;
        String taken = next();
        return word ? taken.toUpperCase(Locale.ROOT) : "";
    }

    String takeName() {
        if (!isName()) {
            throw syntaxError();
        }
        return next();
    }

    TableId takeTableName() {
        take(".");
        String first = next();
        return take(".") ? TableId.of(first, next()) : TableId.of(defaultDatabase, first);
    }

    /** Consumes the current token and returns its text without quotes. */
    String next() {
        String taken = text;
        if (kind == Kind.SYMBOL) {
            depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
        }
        previousEnd = position;
        skipSpaceAndComments();
        start = position;
        if (position >= sql.length()) {
            set(Kind.END, "");
            return taken;
        }
        char first = sql.charAt(position);
        if (first == '`' || (first == '"' && sqlMode.ansiQuotes())) {
            set(Kind.QUOTED_NAME, readQuoted(first, false));
        } else if (first == '\'' || first == '"') {
            set(Kind.STRING, readQuoted(first, sqlMode.backslashEscapes()));
        } else if (isWordPart(first)) {
            while (position < sql.length() && isWordPart(sql.charAt(position))) {
                position++;
            }
            set(Kind.WORD, sql.substring(start, position));
        } else {
            set(Kind.SYMBOL, String.valueOf(sql.charAt(position++)));
        }
        return taken;
    }

    private void set(Kind newKind, String newText) {
        kind = newKind;
        text = newText;
    }

    private String readQuoted(char quote, boolean escapes) {
        StringBuilder value = new StringBuilder();
        position++;
        while (position < sql.length()) {
            char next = sql.charAt(position++);
            // MySQL keeps the backslash before % and _, for use in LIKE patterns.
            if (escapes && next == '\\' && position < sql.length() && "%_".indexOf(sql.charAt(position)) < 0) {
                next = unescape(sql.charAt(position++));
            } else if (next == quote) {
                if (position == sql.length() || sql.charAt(position) != quote) {
                    break;
                }
                position++;
            }
            value.append(next);
        }
        return value.toString();
    }

    private static char unescape(char letter) {
        int index = "0bnrtZ".indexOf(letter);
        return index < 0 ? letter : "\0\b\n\r\t\032".charAt(index);
    }

    private void skipSpaceAndComments() {
        while (position < sql.length()) {
            if (sql.charAt(position) <= ' ') {
                position++;
            } else if (sql.startsWith("/*!", position) || (sqlMode.mariaDb() && sql.startsWith("/*M!", position))) {
                // When it logs a statement, the server turns a versioned comment that was too new for it into a plain
                // comment. So the contents of every versioned comment in the binlog were executed.
                inVersionedComment = true;
                position = sql.indexOf('!', position) + 1;
                int limit = Math.min(sql.length(), position + MAX_VERSION_DIGITS);
                while (position < limit && Character.isDigit(sql.charAt(position))) {
                    position++;
                }
            } else if (inVersionedComment && sql.startsWith("*/", position)) {
                inVersionedComment = false;
                position += 2;
            } else if (sql.startsWith("/*", position)) {
                skipPast("*/", position + 2);
            } else if (sql.charAt(position) == '#'
                    || (sql.startsWith("--", position)
                            && (position + 2 == sql.length() || sql.charAt(position + 2) <= ' '))) {
                skipPast("\n", position);
            } else {
                return;
            }
        }
    }

    private void skipPast(String end, int from) {
        int found = sql.indexOf(end, from);
        position = found < 0 ? sql.length() : found + end.length();
    }

    private static boolean isWordPart(char character) {
        return character >= 0x80 || character == '_' || character == '$' || Character.isLetterOrDigit(character);
    }
}
