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

/**
 * The raw values of a store's or sink's settings, which are parsed on access through a {@link Setting}. Keys are
 * case-insensitive, and an empty value counts as not set. Immutable.
 */
public final class Settings {
    private final Map<String, String> values;

    public Settings(Map<String, String> values) {
        Map<String, String> normalized = new HashMap<>();
        values.forEach((key, value) -> normalized.put(normalizeKey(key), value));
        this.values = Map.copyOf(normalized);
    }

    /** Returns the normal form of a key, in which keys are compared, stored and shown. */
    public static String normalizeKey(String key) {
        return key.toLowerCase(Locale.ROOT);
    }

    public Set<String> keys() {
        return values.keySet();
    }

    /** Returns a copy without the given settings. */
    public Settings without(Setting<?>... omitted) {
        Map<String, String> rest = new HashMap<>(values);
        Stream.of(omitted).map(setting -> normalizeKey(setting.key())).forEach(rest::remove);
        return new Settings(rest);
    }

    /**
     * Returns a setting's value, or else its default; empty if it has neither.
     *
     * @throws CisternException of kind {@code INVALID} if the value is invalid
     */
    public <T> Optional<T> find(Setting<T> setting) {
        String configured = values.getOrDefault(normalizeKey(setting.key()), "");
        String text = configured.isEmpty() ? setting.defaultText() : configured;
        try {
            return Optional.ofNullable(text).map(setting.parser());
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                    "The setting " + setting.key() + " cannot be '" + text + "'", "Give " + e.getMessage());
        }
    }

    /**
     * Returns a setting's value, or else its default.
     *
     * @throws CisternException of kind {@code INVALID} if the value is invalid, or is missing and has no default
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

    /** Lists only the keys, because some values are secrets. */
    @Override
    public String toString() {
        return "Settings" + new TreeSet<>(values.keySet());
    }
}
