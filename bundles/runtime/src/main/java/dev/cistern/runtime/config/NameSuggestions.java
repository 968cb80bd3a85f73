package dev.cistern.runtime.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the name that a user probably meant to type. Letter case is ignored. */
public final class NameSuggestions {
    private static final int SHORT_NAME_LENGTH = 6;
    private static final int MAX_DISTANCE_IF_CONTAINED = 3;

    private NameSuggestions() {}

    public static String nearest(String typed, Collection<String> names) {
        return Collections.min(
                names,
                Comparator.<String>comparingInt(name -> distance(lowerCase(typed), lowerCase(name)))
                        .thenComparingInt(String::length)
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Whether the two names differ by no more than a typing error. */
    public static boolean isNear(String typed, String name) {
        return editDistance(lowerCase(typed), lowerCase(name)) <= (typed.length() < SHORT_NAME_LENGTH ? 1 : 2);
    }

    /** The edit distance, capped if one name contains the other, as {@code username} contains {@code user}. */
    private static int distance(String typed, String name) {
        int edits = editDistance(typed, name);
        return typed.contains(name) || name.contains(typed) ? Math.min(edits, MAX_DISTANCE_IF_CONTAINED) : edits;
    }

    /** The Levenshtein distance, except that swapping two adjacent characters counts as one edit. */
    private static int editDistance(String typed, String name) {
        int[] beforeLast = new int[name.length() + 1];
        int[] last = IntStream.rangeClosed(0, name.length()).toArray();
        for (int i = 1; i <= typed.length(); i++) {
            int[] row = new int[name.length() + 1];
            row[0] = i;
            for (int j = 1; j <= name.length(); j++) {
                row[j] = Math.min(
                        last[j - 1] + (typed.charAt(i - 1) == name.charAt(j - 1) ? 0 : 1),
                        Math.min(last[j], row[j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && typed.charAt(i - 1) == name.charAt(j - 2)
                        && typed.charAt(i - 2) == name.charAt(j - 1)) {
                    row[j] = Math.min(row[j], beforeLast[j - 2] + 1);
                }
            }
            beforeLast = last;
            last = row;
        }
        return last[name.length()];
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
