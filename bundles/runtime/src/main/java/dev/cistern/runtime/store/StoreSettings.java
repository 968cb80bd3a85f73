package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.runtime.capture.CaptureSettings;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreKeys;
import dev.cistern.runtime.services.ServiceSet;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings in effect for one store. They are the last valid ones, whatever the file holds now. They change under
 * the store's lock, and any thread may read them.
 */
final class StoreSettings implements CaptureSettings {
    private final StoreFiles files;
    private final Placeholders placeholders;

    private volatile @Nullable StoreConfig config;
    private volatile Map<String, String> lastValidSettings = Map.of();
    private volatile Map<String, String> maskedSettings = Map.of();
    private volatile SnapshotPolicy snapshotPolicy = new SnapshotPolicy(false, SnapshotPolicy.Auto.NEVER, 1, 1);

    StoreSettings(StoreFiles files, Placeholders placeholders) {
        this.files = files;
        this.placeholders = placeholders;
    }

    /** Adopts a file's settings if they are valid. Returns the error if they are not, and otherwise null. */
    @Nullable
    String apply(ConfigFile file, ServiceSet services) {
        String error = file.error();
        if (!file.exists()) {
            config = null;
        } else if (error == null) {
            try {
                StoreConfig valid = StoreConfig.of(file.settings(), placeholders, services);
                lastValidSettings = file.settings();
                snapshotPolicy = valid.snapshots();
                config = valid;
            } catch (CisternException e) {
                error = e.at(files.configFile().toString()).getMessage();
            }
        }
        // The previous settings may have been accepted without a full check, while their reader was not running.
        if (error != null && !isConfigStillValid(services)) {
            config = null;
        }
        maskedSettings = Secrets.masked(
                file.settings(),
                StoreKeys.with(services.all(ReaderProvider.class)
                        .flatMap(reader -> reader.settings().stream())
                        .toList()));
        return error;
    }

    Optional<StoreConfig> config() {
        return Optional.ofNullable(config);
    }

    /** The file's settings, with their secrets masked. */
    Map<String, String> masked() {
        return maskedSettings;
    }

    @Override
    public SnapshotPolicy snapshotPolicy() {
        return snapshotPolicy;
    }

    LogOptions logOptions() {
        return config().map(StoreConfig::logOptions).orElse(StoreConfig.KEEP_EVERYTHING);
    }

    @Override
    public void claim(String logId, Source source) {
        if (config().map(StoreConfig::source).equals(Optional.of(source))) {
            SourceClaim.of(files, logId, source, lastValidSettings).writeTo(files.etc());
        }
    }

    /** The claim that the current settings would write. Empty if the store has no valid settings. */
    Optional<SourceClaim> currentClaim(String logId) {
        return config().map(current -> SourceClaim.of(files, logId, current.source(), lastValidSettings));
    }

    private boolean isConfigStillValid(ServiceSet services) {
        try {
            config().ifPresent(kept -> kept.check(services));
            return true;
        } catch (CisternException e) {
            return false;
        }
    }
}
