package dev.cistern.filter;

/**
 * Matches one part of a name. Unquoted, {@code *} is any run of characters, {@code ?} is one, and letter case is
 * ignored. Quoted, it matches only itself.
 */
record Glob(String text, boolean quoted) {
    boolean hasWildcard() {
        return !quoted && (text.contains("*") || text.contains("?"));
    }

    boolean matches(String name) {
        return quoted ? text.equals(name) : matches(fold(text), fold(name));
    }

    /** Goes back only to the latest star, so no pattern takes more than its length times the name's. */
    private static boolean matches(int[] glob, int[] name) {
        int inGlob = 0;
        int inName = 0;
        int star = -1;
        int starEnd = 0;
        while (inName < name.length) {
            if (inGlob < glob.length && glob[inGlob] == '*') {
                star = inGlob++;
                starEnd = inName;
            } else if (inGlob < glob.length && (glob[inGlob] == '?' || glob[inGlob] == name[inName])) {
                inGlob++;
                inName++;
            } else if (star >= 0) {
                inGlob = star + 1;
                inName = ++starEnd;
            } else {
                return false;
            }
        }
        while (inGlob < glob.length && glob[inGlob] == '*') {
            inGlob++;
        }
        return inGlob == glob.length;
    }

    private static int[] fold(String text) {
        return text.codePoints()
                .map(letter -> Character.toLowerCase(Character.toUpperCase(letter)))
                .toArray();
    }
}
