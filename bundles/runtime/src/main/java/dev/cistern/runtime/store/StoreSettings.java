package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreKeys;
import dev.cistern.runtime.lifecycle.ServiceSet;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings that are in force for one store: the last good ones, whatever its file holds now. They change under the store's
 * lock, and any thread may read them.
 */
final class StoreSettings {
    private final StoreFiles files;
    private final Placeholders placeholders;

    private volatile @Nullable StoreConfig config;
    private volatile Map<String, String> goodText = Map.of();
    private volatile Map<String, String> shownText = Map.of();
    private volatile SnapshotPolicy snapshotPolicy = new SnapshotPolicy(false, false, 1, 1);

    StoreSettings(StoreFiles files, Placeholders placeholders) {
        this.files = files;
        this.placeholders = placeholders;
    }

    /** Takes a file's settings if they are good, and else returns why not. */
    @Nullable
    String read(ConfigFile file, ServiceSet services) {
        String fault = file.fault();
        if (!file.exists()) {
            config = null;
        } else if (fault == null) {
            try {
                StoreConfig good = StoreConfig.of(
                        file.settings(), placeholders, services::reader, services.first(FilterEngine.class));
                goodText = file.settings();
                snapshotPolicy = good.snapshots();
                config = good;
            } catch (CisternException e) {
                fault = e.at(files.configFile().toString()).getMessage();
            }
        }
        // The settings that are kept may have been taken unchecked, while their reader was away.
        if (fault != null && !keptSettingsPass(services)) {
            config = null;
        }
        shownText = Secrets.masked(
                file.settings(),
                StoreKeys.with(services.all(ReaderProvider.class)
                        .flatMap(reader -> reader.settings().stream())
                        .toList()));
        return fault;
    }

    Optional<StoreConfig> config() {
        return Optional.ofNullable(config);
    }

    /** The file's settings, with their secrets masked. */
    Map<String, String> shown() {
        return shownText;
    }

    SnapshotPolicy snapshotPolicy() {
        return snapshotPolicy;
    }

    LogOptions logOptions() {
        return config().map(StoreConfig::logOptions).orElse(StoreConfig.KEEP_EVERYTHING);
    }

    SourceClaim claim(String logId, Source source) {
        return SourceClaim.of(files, logId, source, goodText);
    }

    private boolean keptSettingsPass(ServiceSet services) {
        try {
            config().ifPresent(kept -> kept.check(services::reader, services.first(FilterEngine.class)));
            return true;
        } catch (CisternException e) {
            return false;
        }
    }
}
