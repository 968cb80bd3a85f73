package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Setting;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Catches misspelt settings. */
final class KnownKeys {
    private KnownKeys() {}

    /** Refuses a key that is not known, and suggests the nearest. */
    static void check(Set<String> keys, List<Setting<?>> settings) {
        List<String> known = settings.stream().map(Setting::key).toList();
        for (String key : new TreeSet<>(keys)) {
            if (!known.contains(key)) {
                String lower = key.toLowerCase(Locale.ROOT);
                String nearest = Collections.min(
                        known,
                        Comparator.<String>comparingInt(candidate -> distance(lower, candidate))
                                .thenComparingInt(String::length));
                throw CisternException.invalid("There is no setting " + key, "Did you mean " + nearest + "?");
            }
        }
    }

    /** Edit distance, but one name inside the other, as in username and user, counts as a near miss. */
    private static int distance(String typed, String known) {
        int[] row = IntStream.rangeClosed(0, known.length()).toArray();
        for (int i = 1; i <= typed.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= known.length(); j++) {
                int replace = diagonal + (typed.charAt(i - 1) == known.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        int edits = row[known.length()];
        return typed.contains(known) || known.contains(typed) ? Math.min(edits, 3) : edits;
    }
}
