package dev.cistern.api.settings;

import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Declares one setting of a store or sink.
 *
 * @param defaultText the value that applies when the key is not set; null if there is no default
 * @param parser converts the text to a value. For invalid text it throws an {@link IllegalArgumentException} whose
 *     message describes valid values, such as "a whole number from 1 to 9".
 */
public record Setting<T>(String key, @Nullable String defaultText, String description, Function<String, T> parser) {
    private static final Pattern YES = Pattern.compile("true|yes|on|1", Pattern.CASE_INSENSITIVE);
    private static final Pattern NO = Pattern.compile("false|no|off|0", Pattern.CASE_INSENSITIVE);

    public static Setting<String> text(String key, @Nullable String defaultText, String description) {
        return new Setting<>(key, defaultText, description, Function.identity());
    }

    /** Declares a whole number between inclusive bounds, without a default. */
    public static Setting<Long> number(String key, long min, long max, String description) {
        return new Setting<>(key, null, description, text -> {
            if (!text.matches("\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw new IllegalArgumentException("a whole number from " + min + " to " + max);
            }
            return Long.parseLong(text);
        });
    }

    /**
     * Declares a choice between two words. The value is true for the first word, which is the default. The synonyms
     * yes, on and 1 are read as the word {@code true}, and no, off and 0 as {@code false}.
     */
    public static Setting<Boolean> choice(String key, String description, String first, String second) {
        return new Setting<>(key, first, description, text -> {
            String word =
                    YES.matcher(text).matches() ? "true" : NO.matcher(text).matches() ? "false" : text;
            if (!word.equalsIgnoreCase(first) && !word.equalsIgnoreCase(second)) {
                throw new IllegalArgumentException(first + " or " + second);
            }
            return word.equalsIgnoreCase(first);
        });
    }

    /** Returns a copy that also accepts {@code none}, {@code unlimited} and {@code forever}, as the given value. */
    public Setting<T> orUnlimited(T unlimited) {
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> text.matches("(?i)none|unlimited|forever") ? unlimited : parser.apply(text));
    }

    /** Returns a copy with another default; null removes the default. */
    public Setting<T> withDefault(@Nullable String text) {
        return new Setting<>(key, text, description, parser);
    }

    /** Declares a duration, such as {@code 12h}. */
    public static Setting<Duration> duration(String key, String defaultText, String description) {
        String expected = "a number with ms, s, m, h or d, such as 12h";
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> Quantities.parseDuration(text).orElseThrow(() -> new IllegalArgumentException(expected)));
    }

    /** Declares a size in bytes, such as {@code 50GB}. The units are powers of 1024. */
    public static Setting<Long> size(String key, @Nullable String defaultText, long min, String description) {
        String expected = "a number with KB, MB, GB or TB, such as 50GB, and at least " + (min >> 10) + "KB";
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> Quantities.parseSize(text)
                        .filter(bytes -> bytes >= min)
                        .orElseThrow(() -> new IllegalArgumentException(expected)));
    }
}
