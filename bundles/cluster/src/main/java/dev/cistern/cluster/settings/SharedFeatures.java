package dev.cistern.cluster.settings;

import dev.cistern.api.admin.Deployment;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Installs and uninstalls the readers and sinks that an administrator has changed on any member. Each change is tried once per run. */
public final class SharedFeatures {
    private final Map<String, Boolean> applied = new HashMap<>();

    /** One thread at a time may call it. */
    public void apply(SharedState state, Deployment deployment) {
        state.features().forEach((feature, wanted) -> {
            if (!wanted.equals(applied.put(feature, wanted))) {
                Stream.concat(deployment.readers().stream(), deployment.sinks().stream())
                        .filter(plugin ->
                                feature.equals(plugin.feature()) && wanted != (plugin.installed() || plugin.stopped()))
                        .findAny()
                        .ifPresent(plugin -> apply(feature, wanted, deployment));
            }
        });
    }

    private static void apply(String feature, boolean wanted, Deployment deployment) {
        if (wanted) {
            deployment.install(feature);
        } else {
            deployment.uninstall(feature);
        }
    }
}
