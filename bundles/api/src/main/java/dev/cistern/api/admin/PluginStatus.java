package dev.cistern.api.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reader or a kind of sink that is installed or available to install.
 *
 * @param schemes the URL schemes that select the plugin
 * @param installed whether the plugin is running
 * @param stopped whether the plugin's feature is installed but not running
 * @param feature the Karaf feature that installs the plugin; null if none is known
 * @param exampleUrl empty unless the plugin is running
 * @param settings every setting that its stores or sinks accept; empty unless the plugin is running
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
