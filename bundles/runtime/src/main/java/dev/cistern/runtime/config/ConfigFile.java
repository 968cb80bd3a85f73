package dev.cistern.runtime.config;

import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a settings file held when it was read.
 *
 * @param fault why it could not be read; null if it could
 */
public record ConfigFile(
        boolean exists,
        Map<String, String> settings,
        @Nullable String fault) {
    public static final ConfigFile ABSENT = new ConfigFile(false, Map.of(), null);

    static ConfigFile of(Map<String, String> settings) {
        return new ConfigFile(true, Collections.unmodifiableMap(settings), null);
    }

    static ConfigFile unreadable(String fault) {
        return new ConfigFile(true, Map.of(), fault);
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return "ConfigFile" + settings.keySet();
    }
}
