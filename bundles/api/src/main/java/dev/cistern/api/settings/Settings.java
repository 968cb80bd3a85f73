package dev.cistern.api.settings;

import dev.cistern.api.CisternException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text of a store's settings, read through {@link Setting}s. Immutable. An empty value is not set, and
 * the letter case of a key does not count.
 */
public final class Settings {
    private final Map<String, String> values;

    public Settings(Map<String, String> values) {
        Map<String, String> folded = new HashMap<>();
        values.forEach((key, value) -> folded.put(fold(key), value));
        this.values = Map.copyOf(folded);
    }

    /** The spelling of a key in which settings are compared, stored and shown. */
    public static String fold(String key) {
        return key.toLowerCase(Locale.ROOT);
    }

    public Set<String> keys() {
        return values.keySet();
    }

    /** These settings without some keys. */
    public Settings without(Setting<?>... left) {
        Map<String, String> rest = new HashMap<>(values);
        Stream.of(left).map(setting -> fold(setting.key())).forEach(rest::remove);
        return new Settings(rest);
    }

    /**
     * The value or the default, if there is one.
     *
     * @throws CisternException of kind {@code INVALID} for a bad value
     */
    public <T> Optional<T> find(Setting<T> setting) {
        String given = values.getOrDefault(fold(setting.key()), "");
        String text = given.isEmpty() ? setting.defaultText() : given;
        try {
            return Optional.ofNullable(text).map(setting.parser());
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                    "The setting " + setting.key() + " cannot be '" + text + "'", "Give " + e.getMessage());
        }
    }

    /**
     * The value or the default.
     *
     * @throws CisternException of kind {@code INVALID} for a bad or missing value
     */
    public <T> T get(Setting<T> setting) {
        return find(setting)
                .orElseThrow(() -> CisternException.invalid(
                        "The setting " + setting.key() + " is missing", "Set it. " + setting.description()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings settings && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Shows no values, since some are secrets. */
    @Override
    public String toString() {
        return "Settings" + new TreeSet<>(values.keySet());
    }
}
