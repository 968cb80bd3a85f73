package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import java.util.Locale;
import java.util.stream.Stream;

/** A statement's tokens, read one by one. Comments are dropped, apart from versioned ones, whose contents the server runs. */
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
    private final SqlMode dialect;
    private final String database;
    private int at;
    private boolean inVersionedComment;
    private Kind kind = Kind.END;
    private String text = "";
    private int depth;
    private int start;
    private int previousEnd;

    /** The database is that of a table which is named without one. */
    MySqlTokens(String sql, SqlMode dialect, String database) {
        this.sql = sql;
        this.dialect = dialect;
        this.database = database;
        next();
    }

    private MySqlTokens(MySqlTokens other) {
        sql = other.sql;
        dialect = other.dialect;
        database = other.database;
        at = other.at;
        inVersionedComment = other.inVersionedComment;
        kind = other.kind;
        text = other.text;
        depth = other.depth;
        start = other.start;
    }

    /** A copy with which to look ahead. */
    MySqlTokens ahead() {
        return new MySqlTokens(this);
    }

    SqlMode dialect() {
        return dialect;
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

    /** Whether this token is a number, or its first part. */
    boolean isNumber() {
        return kind == Kind.WORD && Character.isDigit(text.charAt(0));
    }

    /** How many parentheses are open before this token. */
    int depth() {
        return depth;
    }

    /** Where this token starts in the text. */
    int offset() {
        return start;
    }

    /** The text from an offset to the end of the token before this one. */
    String since(int offset) {
        return sql.substring(offset, Math.max(offset, previousEnd));
    }

    /** Whether this token is one of these keywords or symbols. */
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

    /** Steps over this token if it is one of these. */
    boolean take(String... candidates) {
        boolean found = is(candidates);
        if (found) {
            next();
        }
        return found;
    }

    /** Whether these words come next, in this order. */
    boolean isPhrase(String... words) {
        return is(words[0]) && Stream.of(words).allMatch(ahead()::take);
    }

    boolean takePhrase(String... words) {
        return isPhrase(words) && Stream.of(words).allMatch(this::take);
    }

    void expect(String... candidates) {
        if (!take(candidates)) {
            throw notUnderstood();
        }
    }

    UnknownSyntaxException notUnderstood() {
        return new UnknownSyntaxException(sql.substring(start));
    }

    void skipAny(String... candidates) {
        while (is(candidates)) {
            next();
        }
    }

    /** Steps over a parenthesis and all that it encloses, if one opens here. */
    boolean skipGroup() {
        int outside = depth;
        boolean found = take("(");
        while (depth > outside && !atEnd()) {
            next();
        }
        return found;
    }

    /** Steps to the first of these that is outside any further parenthesis, or to the end. */
    void skipTo(String... ends) {
        while (!atEnd() && !is(ends)) {
            if (!skipGroup()) {
                next();
            }
        }
    }

    /** Steps over a keyword and returns it in upper case; empty for any other token. */
    String keyword() {
        boolean word = kind == Kind.WORD;
        String taken = next();
        return word ? taken.toUpperCase(Locale.ROOT) : "";
    }

    String name() {
        if (!isName()) {
            throw notUnderstood();
        }
        return next();
    }

    TableId table() {
        take(".");
        String first = next();
        return take(".") ? TableId.of(first, next()) : TableId.of(database, first);
    }

    /** Steps over this token and returns its text, without quotes. */
    String next() {
        String taken = text;
        if (kind == Kind.SYMBOL) {
            depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
        }
        previousEnd = at;
        skipBlanks();
        start = at;
        if (at >= sql.length()) {
            set(Kind.END, "");
            return taken;
        }
        char first = sql.charAt(at);
        if (first == '`' || (first == '"' && dialect.doubleQuotesNames())) {
            set(Kind.QUOTED_NAME, quoted(first, false));
        } else if (first == '\'' || first == '"') {
            set(Kind.STRING, quoted(first, dialect.backslashEscapes()));
        } else if (isWordPart(first)) {
            while (at < sql.length() && isWordPart(sql.charAt(at))) {
                at++;
            }
            set(Kind.WORD, sql.substring(start, at));
        } else {
            set(Kind.SYMBOL, String.valueOf(sql.charAt(at++)));
        }
        return taken;
    }

    private void set(Kind newKind, String newText) {
        kind = newKind;
        text = newText;
    }

    private String quoted(char quote, boolean escapes) {
        StringBuilder value = new StringBuilder();
        at++;
        while (at < sql.length()) {
            char next = sql.charAt(at++);
            // The backslash before a wildcard is kept, for LIKE.
            if (escapes && next == '\\' && at < sql.length() && "%_".indexOf(sql.charAt(at)) < 0) {
                next = unescape(sql.charAt(at++));
            } else if (next == quote) {
                if (at == sql.length() || sql.charAt(at) != quote) {
                    break;
                }
                at++;
            }
            value.append(next);
        }
        return value.toString();
    }

    private static char unescape(char letter) {
        int index = "0bnrtZ".indexOf(letter);
        return index < 0 ? letter : "\0\b\n\r\t\032".charAt(index);
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            if (sql.charAt(at) <= ' ') {
                at++;
            } else if (sql.startsWith("/*!", at) || (dialect.mariaDb() && sql.startsWith("/*M!", at))) {
                // The server blanks the mark of one that was too new for it, so all that are logged did run.
                inVersionedComment = true;
                at = sql.indexOf('!', at) + 1;
                int limit = Math.min(sql.length(), at + MAX_VERSION_DIGITS);
                while (at < limit && Character.isDigit(sql.charAt(at))) {
                    at++;
                }
            } else if (inVersionedComment && sql.startsWith("*/", at)) {
                inVersionedComment = false;
                at += 2;
            } else if (sql.startsWith("/*", at)) {
                skipPast("*/", at + 2);
            } else if (sql.charAt(at) == '#'
                    || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
                skipPast("\n", at);
            } else {
                return;
            }
        }
    }

    private void skipPast(String end, int from) {
        int found = sql.indexOf(end, from);
        at = found < 0 ? sql.length() : found + end.length();
    }

    private static boolean isWordPart(char character) {
        return character >= 0x80 || character == '_' || character == '$' || Character.isLetterOrDigit(character);
    }
}
