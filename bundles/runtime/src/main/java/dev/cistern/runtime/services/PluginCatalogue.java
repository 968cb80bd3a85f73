package dev.cistern.runtime.services;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SettingInfo;
import dev.cistern.api.settings.Setting;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The readers, or the kinds of sink, that Karaf's feature repositories offer. */
@FunctionalInterface
public interface PluginCatalogue {
    /** Every plugin on offer, described as not running. */
    List<PluginStatus> available();

    /** The Karaf feature that provides a URL scheme. */
    default Optional<String> featureFor(String scheme) {
        return available().stream()
                .filter(plugin -> plugin.schemes().contains(scheme))
                .flatMap(plugin -> Stream.ofNullable(plugin.feature()))
                .findFirst();
    }

    /** The running plugins, plus the available ones whose schemes no running plugin serves, sorted by name. */
    default List<PluginStatus> withAvailable(List<PluginStatus> running) {
        Stream<PluginStatus> absent = available().stream()
                .filter(plugin ->
                        running.stream().allMatch(other -> Collections.disjoint(other.schemes(), plugin.schemes())));
        return Stream.concat(running.stream(), absent)
                .sorted(Comparator.comparing(PluginStatus::name))
                .toList();
    }

    default PluginStatus describeRunning(
            String name, Set<String> schemes, String description, String exampleUrl, List<Setting<?>> settings) {
        List<String> sorted = schemes.stream().sorted().toList();
        List<SettingInfo> keys = settings.stream()
                .map(setting -> new SettingInfo(
                        setting.key(), requireNonNullElse(setting.defaultText(), ""), setting.description()))
                .toList();
        return new PluginStatus(
                name, sorted, true, false, featureFor(sorted.get(0)).orElse(null), description, exampleUrl, keys);
    }
}
