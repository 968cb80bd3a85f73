package dev.cistern.api.settings;

import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One key of a store's configuration.
 *
 * @param defaultText what applies when the key is not set; null if nothing does
 * @param parser throws {@link IllegalArgumentException}, with what it expects as the message, for a bad value
 */
public record Setting<T>(String key, @Nullable String defaultText, String description, Function<String, T> parser) {
    private static final Pattern YES = Pattern.compile("true|yes|on|1", Pattern.CASE_INSENSITIVE);
    private static final Pattern NO = Pattern.compile("false|no|off|0", Pattern.CASE_INSENSITIVE);

    public static Setting<String> text(String key, @Nullable String defaultText, String description) {
        return new Setting<>(key, defaultText, description, Function.identity());
    }

    /** A whole number within bounds. */
    public static Setting<Long> number(String key, long min, long max, String description) {
        return new Setting<>(key, null, description, text -> {
            if (!text.matches("\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw new IllegalArgumentException("a whole number from " + min + " to " + max);
            }
            return Long.parseLong(text);
        });
    }

    /** One of two words. It is true for the first, which is the default. The usual synonyms stand for true and false. */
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

    /** The same key, with a value for the words that mean that there is no limit. */
    public Setting<T> orUnlimited(T unlimited) {
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> text.matches("(?i)none|unlimited|forever") ? unlimited : parser.apply(text));
    }

    /** The same key with a default, or with null none. */
    public Setting<T> withDefault(@Nullable String text) {
        return new Setting<>(key, text, description, parser);
    }

    /** A span such as {@code 12h}. */
    public static Setting<Duration> duration(String key, String defaultText, String description) {
        String expected = "a number with ms, s, m, h or d, such as 12h";
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> Quantities.duration(text).orElseThrow(() -> new IllegalArgumentException(expected)));
    }

    /** A number of bytes such as {@code 50GB}, in powers of 1024. */
    public static Setting<Long> size(String key, @Nullable String defaultText, long min, String description) {
        String expected = "a number with KB, MB, GB or TB, such as 50GB, and at least " + (min >> 10) + "KB";
        return new Setting<>(
                key,
                defaultText,
                description,
                text -> Quantities.bytes(text)
                        .filter(bytes -> bytes >= min)
                        .orElseThrow(() -> new IllegalArgumentException(expected)));
    }
}
