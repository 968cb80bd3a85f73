package dev.cistern.mysql.sql;

import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values that stand in DDL. */
final class LiteralGrammar {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,10}");
    private static final Pattern BYTES = Pattern.compile("0x(\\p{XDigit}+)|0b([01]+)");

    private LiteralGrammar() {}

    static long number(MySqlTokens tokens) {
        return Long.parseLong(take(tokens, NUMBER, "").group());
    }

    static ColumnSpec.Label label(MySqlTokens tokens) {
        if (tokens.isString()) {
            return new ColumnSpec.Label(tokens.next(), false);
        }
        Matcher bytes = take(tokens, BYTES, tokens.take("X") ? "0x" : tokens.take("B") ? "0b" : "");
        String hex = bytes.group(1) != null ? bytes.group(1) : new BigInteger(bytes.group(2), 2).toString(16);
        return new ColumnSpec.Label(hex.length() % 2 == 0 ? hex : "0" + hex, true);
    }

    /** A string's contents, or else the text as it was written; null for NULL. */
    static @Nullable String defaultValue(MySqlTokens tokens) {
        int start = tokens.offset();
        if (tokens.take("NULL")) {
            return null;
        }
        tokens.skipAny("+", "-");
        boolean isText = tokens.isString();
        if (tokens.isNumber() || tokens.is(".")) {
            skipNumber(tokens, start);
        } else if (tokens.takePhrase("NEXT", "VALUE", "FOR")) {
            tokens.table();
        } else if (!isText && !tokens.skipGroup()) {
            // A keyword, a function, or what introduces a string, such as its character set.
            String word = tokens.name();
            isText = word.startsWith("_") || word.equalsIgnoreCase("N");
            if (!tokens.skipGroup() && isText && !tokens.isString()) {
                isText = false;
                label(tokens);
            }
        }
        StringBuilder text = new StringBuilder();
        while (tokens.isString()) {
            text.append(tokens.next());
        }
        return isText ? text.toString() : tokens.since(start);
    }

    /** The tokens split a number at its point and at its exponent's sign. */
    private static void skipNumber(MySqlTokens tokens, int start) {
        do {
            tokens.next();
        } while (tokens.isNumber()
                || tokens.is(".")
                || (tokens.is("+", "-") && tokens.since(start).matches(".*[eE]")));
    }

    private static Matcher take(MySqlTokens tokens, Pattern form, String prefix) {
        MySqlTokens before = tokens.ahead();
        Matcher found = form.matcher(prefix + tokens.next());
        if (!found.matches()) {
            throw before.notUnderstood();
        }
        return found;
    }
}
