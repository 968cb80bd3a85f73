package dev.cistern.api.admin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A store at one moment. What comes from the log is null while the log is not open.
 *
 * @param error the cause and the remedy, when it is retrying, waiting or failed
 * @param position the durable place in the source, valid as another store's {@code start}
 * @param lagMillis how far capture is behind the source's commits; null unless it is running
 * @param freeBytes what is left of the log's disk
 * @param source figures that its reader reports, also while the store is stopped or has failed
 * @param snapshot null if it has had none
 * @param settings as they were written, with secrets masked
 * @param settingsVersion changes whenever the settings do, and when Cistern restarts
 */
public record StoreStatus(
        String name,
        @Nullable String logId,
        StoreState state,
        @Nullable String error,
        List<String> warnings,
        @Nullable Long firstOffset,
        @Nullable Long nextOffset,
        @Nullable String position,
        @Nullable Long lagMillis,
        @Nullable Long bytes,
        @Nullable Long freeBytes,
        Map<String, Long> source,
        @Nullable SnapshotStatus snapshot,
        Map<String, String> settings,
        String settingsVersion) {}
