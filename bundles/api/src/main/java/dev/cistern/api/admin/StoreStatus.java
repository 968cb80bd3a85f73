package dev.cistern.api.admin;

import dev.cistern.api.storage.IndexStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The status of a store at one moment. The values that come from the log are null while the log is not open.
 *
 * @param node the cluster member that leads the store; null on a single machine, and while no member does
 * @param error the cause and the remedy, while the store is retrying, waiting or failed
 * @param position the durable source position, which is valid as another store's {@code start} setting
 * @param lagMillis how far capture is behind the source's commits; null unless the store is running
 * @param bytes the log's size on disk
 * @param freeBytes the free space on the log's disk
 * @param source the metrics that the reader reports about the source, even while the store is stopped or failed
 * @param snapshot the latest snapshot; null if the store has never run one
 * @param keptRows null if the store keeps no table
 * @param repairing the kept tables that may differ from the source until they have been read again
 * @param settings the settings as the user wrote them, with secrets masked
 * @param settingsVersion changes whenever the settings do, and when Cistern restarts
 */
public record StoreStatus(
        String name,
        @Nullable String node,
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
        @Nullable IndexStatus index,
        @Nullable SnapshotStatus snapshot,
        @Nullable KeptRowsStatus keptRows,
        List<String> repairing,
        Map<String, String> settings,
        String settingsVersion) {}
