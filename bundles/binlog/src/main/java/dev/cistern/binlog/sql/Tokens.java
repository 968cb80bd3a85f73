package dev.cistern.binlog.sql;

import java.util.stream.Stream;

/** A statement's tokens, read one by one. Comments are dropped, apart from versioned ones, whose contents MySQL runs. */
final class Tokens {
    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        END
    }

    private final String sql;
    private final boolean doubleQuotesNames;
    private final boolean backslashEscapes;
    private int at;
    private boolean inVersionedComment;
    private Kind kind = Kind.END;
    private String text = "";
    private int depth;

    Tokens(String sql, boolean doubleQuotesNames, boolean backslashEscapes) {
        this.sql = sql;
        this.doubleQuotesNames = doubleQuotesNames;
        this.backslashEscapes = backslashEscapes;
        next();
    }

    boolean atEnd() {
        return kind == Kind.END;
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** How many parentheses are open before this token. */
    int depth() {
        return depth;
    }

    /** Whether this token is one of these keywords or symbols. */
    boolean is(String... candidates) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL)
                && Stream.of(candidates).anyMatch(text::equalsIgnoreCase);
    }

    /** Steps over this token if it is one of these. */
    boolean take(String... candidates) {
        boolean found = is(candidates);
        if (found) {
            next();
        }
        return found;
    }

    void skipAny(String... candidates) {
        while (is(candidates)) {
            next();
        }
    }

    /** Steps over this token and returns its text, without quotes. */
    String next() {
        String taken = text;
        if (kind == Kind.SYMBOL) {
            depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
        }
        skipBlanks();
        if (at >= sql.length()) {
            set(Kind.END, "");
            return taken;
        }
        char first = sql.charAt(at);
        if (first == '`' || (first == '"' && doubleQuotesNames)) {
            set(Kind.QUOTED_NAME, quoted(first, false));
        } else if (first == '\'' || first == '"') {
            set(Kind.STRING, quoted(first, backslashEscapes));
        } else if (isWordPart(first)) {
            int start = at;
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
            if (escapes && next == '\\' && at < sql.length()) {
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
            } else if (sql.startsWith("/*!", at)) {
                // The server blanks the mark of one that was too new for it, so all that are logged did run.
                inVersionedComment = true;
                at += 3;
                while (at < sql.length() && Character.isDigit(sql.charAt(at))) {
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
