package dev.cistern.api.admin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sink at one moment.
 *
 * @param error the cause and the remedy, when it is retrying, waiting or failed
 * @param nextOffset all before it is in the target; null while the store's log is not open, like {@code lag}
 * @param lag how many records follow that
 * @param lagMillis how long ago the first of them committed; null if that is not known
 * @param settings as they were written, with secrets masked
 * @param settingsVersion changes whenever the settings do, and when Cistern restarts
 */
public record SinkStatus(
        String name,
        @Nullable String store,
        StoreState state,
        @Nullable String error,
        List<String> warnings,
        @Nullable Long nextOffset,
        @Nullable Long lag,
        @Nullable Long lagMillis,
        Map<String, String> settings,
        String settingsVersion) {}
