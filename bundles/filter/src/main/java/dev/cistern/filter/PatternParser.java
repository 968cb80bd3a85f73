package dev.cistern.filter;

import dev.cistern.api.CisternException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Parses a comma-separated list of patterns. Each part of a pattern may be enclosed in double quotes or backticks, and
 * a doubled quote inside it stands for the quote character.
 */
final class PatternParser {
    private static final int MAX_LENGTH = 65_536;
    /**
     * Characters from regular expressions, SQL's LIKE or pasted text. An unquoted part that contains one is rejected,
     * because it would otherwise silently match nothing.
     */
    private static final String RESERVED_CHARACTERS = "\\^|[](){}+%;'\"`“”‘’";

    private final String setting;
    private final String text;
    private final int partCount;
    private int index;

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
            throw malformed(0, "contains only commas, and no pattern");
        }
        return patterns;
    }

    private NamePattern pattern() {
        int start = index;
        List<Glob> parts = new ArrayList<>();
        do {
            parts.add(part(start));
        } while (take('.'));
        if (index < text.length() && text.charAt(index) != ',') {
            throw malformed(start, "needs a comma or a dot after a space or a closing quote");
        }
        String written = text.substring(start, index).strip();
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
        Glob part =
                take('"') ? quoted('"', patternStart) : take('`') ? quoted('`', patternStart) : unquoted(patternStart);
        if (part.text().isEmpty()) {
            throw malformed(patternStart, "has an empty part");
        }
        skipSpaces();
        return part;
    }

    private Glob unquoted(int patternStart) {
        int start = index;
        for (; index < text.length() && ".,".indexOf(text.charAt(index)) < 0 && !isSpace(text.charAt(index)); index++) {
            if (RESERVED_CHARACTERS.indexOf(text.charAt(index)) >= 0) {
                throw malformed(
                        patternStart,
                        "contains " + text.charAt(index) + ", but it is a glob, not a regular expression");
            }
        }
        return new Glob(text.substring(start, index), false);
    }

    private Glob quoted(char quote, int patternStart) {
        StringBuilder name = new StringBuilder();
        while (index < text.length()) {
            char next = text.charAt(index++);
            if (next == quote && !take(quote)) {
                return new Glob(name.toString(), true);
            }
            name.append(next);
        }
        throw malformed(patternStart, "lacks a closing quote");
    }

    private boolean take(char expected) {
        boolean found = index < text.length() && text.charAt(index) == expected;
        if (found) {
            index++;
        }
        return found;
    }

    private int skipSpaces() {
        while (index < text.length() && isSpace(text.charAt(index))) {
            index++;
        }
        return index;
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private CisternException malformed(int patternStart, String problem) {
        int comma = text.indexOf(',', index);
        String pattern = text.substring(patternStart, comma < 0 ? text.length() : comma);
        String example = partCount == 2 ? "shop.orders, crm.*" : "shop.customers.ssn, *.*.password";
        return CisternException.invalid(
                "The pattern '" + pattern.strip() + "' in " + setting + " " + problem,
                "Write patterns such as " + example
                        + ", with double quotes around a part that contains special characters");
    }
}
