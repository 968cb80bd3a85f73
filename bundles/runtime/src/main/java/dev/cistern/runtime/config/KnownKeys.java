package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.settings.Settings;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Catches misspelt settings. */
final class KnownKeys {
    private KnownKeys() {}

    /** Refuses an unknown key, and suggests the most similar known key. */
    static void check(Set<String> keys, List<Setting<?>> settings) {
        List<String> known = of(settings);
        for (String key : new TreeSet<>(keys)) {
            if (!known.contains(key)) {
                throw CisternException.invalid(
                        "There is no setting " + key,
                        DebeziumProperties.adviceFor(key)
                                .map(advice -> "It is a property of Debezium. " + advice)
                                .orElseGet(() -> "Did you mean " + NameSuggestions.nearest(key, known) + "?"));
            }
        }
    }

    static List<String> of(List<Setting<?>> settings) {
        return settings.stream().map(Setting::key).map(Settings::normalizeKey).toList();
    }
}
