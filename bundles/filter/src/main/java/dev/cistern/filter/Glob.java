package dev.cistern.filter;

/**
 * A pattern for one part of a dotted name. In an unquoted glob, {@code *} matches any number of characters, {@code ?}
 * matches one, and case is ignored. A quoted glob matches only its exact text.
 */
record Glob(String text, boolean quoted) {
    boolean hasWildcard() {
        return !quoted && (text.contains("*") || text.contains("?"));
    }

    boolean matches(String name) {
        return quoted ? text.equals(name) : matches(foldCase(text), foldCase(name));
    }

    /** Backtracks only to the latest star, so the time is at most the glob's length times the name's length. */
    private static boolean matches(int[] glob, int[] name) {
        int globIndex = 0;
        int nameIndex = 0;
        int star = -1;
        int starEnd = 0;
        while (nameIndex < name.length) {
            if (globIndex < glob.length && glob[globIndex] == '*') {
                star = globIndex++;
                starEnd = nameIndex;
            } else if (globIndex < glob.length && (glob[globIndex] == '?' || glob[globIndex] == name[nameIndex])) {
                globIndex++;
                nameIndex++;
            } else if (star >= 0) {
                globIndex = star + 1;
                nameIndex = ++starEnd;
            } else {
                return false;
            }
        }
        while (globIndex < glob.length && glob[globIndex] == '*') {
            globIndex++;
        }
        return globIndex == glob.length;
    }

    private static int[] foldCase(String text) {
        return text.codePoints()
                .map(letter -> Character.toLowerCase(Character.toUpperCase(letter)))
                .toArray();
    }
}
