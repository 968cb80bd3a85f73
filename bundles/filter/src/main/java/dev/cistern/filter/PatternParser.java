package dev.cistern.filter;

import dev.cistern.api.CisternException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads comma-separated patterns. A part may be in double quotes or backticks, doubled to stand for themselves. */
final class PatternParser {
    private static final int MAX_LENGTH = 65_536;
    /** In an unquoted part these are a mistake that would silently match nothing. */
    private static final String MISPLACED = "\\^|[](){}+%;'\"`“”‘’";

    private final String setting;
    private final String text;
    private final int partCount;
    private int at;

    private PatternParser(String setting, String text, int partCount) {
        this.setting = setting;
        this.text = text;
        this.partCount = partCount;
    }

    static List<NamePattern> parse(String setting, String text, int partCount) {
        if (text.length() > MAX_LENGTH) {
            throw CisternException.invalid(
                    setting + " is longer than " + MAX_LENGTH + " characters", "Cover many names with one glob");
        }
        return new PatternParser(setting, text, partCount).patterns();
    }

    private List<NamePattern> patterns() {
        List<NamePattern> patterns = new ArrayList<>();
        while (skipSpaces() < text.length()) {
            if (!take(',')) {
                patterns.add(pattern());
            }
        }
        if (patterns.isEmpty() && text.contains(",")) {
            throw malformed(0, "holds no pattern");
        }
        return patterns;
    }

    private NamePattern pattern() {
        int start = at;
        List<Glob> parts = new ArrayList<>();
        do {
            parts.add(part(start));
        } while (take('.'));
        if (at < text.length() && text.charAt(at) != ',') {
            throw malformed(start, "goes on after a space or a closing quote, where a comma or a dot belongs");
        }
        String written = text.substring(start, at).strip();
        if (parts.equals(List.of(new Glob("*", false)))) {
            return new NamePattern(written, Collections.nCopies(partCount, parts.get(0)));
        }
        if (parts.size() != partCount) {
            throw malformed(start, "needs " + partCount + " parts but has " + parts.size());
        }
        return new NamePattern(written, parts);
    }

    private Glob part(int patternStart) {
        skipSpaces();
        Glob part = take('"') ? quoted('"', patternStart) : take('`') ? quoted('`', patternStart) : plain(patternStart);
        if (part.text().isEmpty()) {
            throw malformed(patternStart, "has an empty part");
        }
        skipSpaces();
        return part;
    }

    private Glob plain(int patternStart) {
        int start = at;
        for (; at < text.length() && ".,".indexOf(text.charAt(at)) < 0 && !isSpace(text.charAt(at)); at++) {
            if (MISPLACED.indexOf(text.charAt(at)) >= 0) {
                throw malformed(
                        patternStart, "holds " + text.charAt(at) + ", but it is a glob, not a regular expression");
            }
        }
        return new Glob(text.substring(start, at), false);
    }

    private Glob quoted(char quote, int patternStart) {
        StringBuilder name = new StringBuilder();
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == quote && !take(quote)) {
                return new Glob(name.toString(), true);
            }
            name.append(next);
        }
        throw malformed(patternStart, "lacks a closing quote");
    }

    private boolean take(char expected) {
        boolean found = at < text.length() && text.charAt(at) == expected;
        if (found) {
            at++;
        }
        return found;
    }

    private int skipSpaces() {
        while (at < text.length() && isSpace(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private CisternException malformed(int patternStart, String fault) {
        int comma = text.indexOf(',', at);
        String pattern = text.substring(patternStart, comma < 0 ? text.length() : comma);
        String example = partCount == 2 ? "shop.orders, crm.*" : "shop.customers.ssn, *.*.password";
        return CisternException.invalid(
                "The pattern '" + pattern.strip() + "' in " + setting + " " + fault,
                "Write patterns such as " + example
                        + ", with double quotes around a part that holds special characters");
    }
}
