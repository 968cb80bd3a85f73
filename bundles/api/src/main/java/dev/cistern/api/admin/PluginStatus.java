package dev.cistern.api.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reader, or a kind of sink, that is installed or could be.
 *
 * @param installed whether it is running
 * @param stopped whether its feature is installed although it is not running
 * @param feature the Karaf feature that installs it; null if none is known
 * @param exampleUrl empty unless it is running, like {@code settings}
 * @param settings every key that its stores or sinks take
 */
public record PluginStatus(
        String name,
        List<String> schemes,
        boolean installed,
        boolean stopped,
        @Nullable String feature,
        String description,
        String exampleUrl,
        List<SettingInfo> settings) {}
