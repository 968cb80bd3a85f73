package dev.cistern.api.settings;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One key of a store's configuration.
 *
 * @param defaultText what applies when the key is not set; null if nothing does
 * @param parser throws {@link IllegalArgumentException}, with what it expects as the message, for a bad value
 */
public record Setting<T>(String key, @Nullable String defaultText, String description, Function<String, T> parser) {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,12}) *([a-z]*)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES =
            Map.of("", 1L, "b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30, "tb", 1L << 40);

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

    /** One of two words. It is true for the first, which is the default. */
    public static Setting<Boolean> choice(String key, String description, String first, String second) {
        return new Setting<>(key, first, description, text -> {
            if (!text.equalsIgnoreCase(first) && !text.equalsIgnoreCase(second)) {
                throw new IllegalArgumentException(first + " or " + second);
            }
            return text.equalsIgnoreCase(first);
        });
    }

    /** The same key with a default, or with null none. */
    public Setting<T> withDefault(@Nullable String text) {
        return new Setting<>(key, text, description, parser);
    }

    /** A span such as {@code 12h}. */
    public static Setting<Duration> duration(String key, String defaultText, String description) {
        String expected = "a number with ms, s, m, h or d, such as 12h";
        return new Setting<>(key, defaultText, description, text -> Duration.ofMillis(amount(text, MILLIS, expected)));
    }

    /** A number of bytes such as {@code 50GB}, in powers of 1024. */
    public static Setting<Long> size(String key, @Nullable String defaultText, long min, String description) {
        String expected = "a number with KB, MB, GB or TB, such as 50GB, and at least " + (min >> 10) + "KB";
        return new Setting<>(key, defaultText, description, text -> {
            long bytes = amount(text, BYTES, expected);
            if (bytes < min) {
                throw new IllegalArgumentException(expected);
            }
            return bytes;
        });
    }

    private static long amount(String text, Map<String, Long> units, String expected) {
        Matcher matcher = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
        if (matcher.matches()) {
            long count = Long.parseLong(matcher.group(1));
            Long unit = count == 0 && matcher.group(2).isEmpty() ? Long.valueOf(1) : units.get(matcher.group(2));
            if (unit != null && count <= Long.MAX_VALUE / 4 / unit) {
                return count * unit;
            }
        }
        throw new IllegalArgumentException(expected);
    }
}
