package dev.cistern.api.storage;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The service that opens, repairs and deletes logs. Each log has a folder of its own. Thread-safe. */
@ProviderType
public interface LogStorage {
    /**
     * Opens and recovers the log in a folder, or creates a log if the folder has none.
     *
     * @throws CisternException if the log is already open, is damaged, or has a newer format
     */
    ChangeLog open(Path folder, LogOptions options);

    /** Like {@link #open}, for a log that a cluster replicates. A new log gets the given id. */
    LogReplica openReplica(Path folder, LogOptions options, String logId, Replicator replicator);

    /**
     * Repairs a closed log. Every complete transaction that is still readable keeps its offsets. Each range of lost
     * offsets becomes a hole that ends with a {@code gap}. An interrupt cancels the repair, which can then be run
     * again.
     *
     * @param logId the id to give the log if its folder has lost the id; empty to generate one
     * @param restored whether the log was restored from a backup. Consumers may then have read offsets beyond its end,
     *     so those offsets count as lost and are never reused.
     * @throws CisternException if the log is open, or has a newer format
     */
    RepairResult repair(Path folder, String logId, boolean restored);

    /**
     * Deletes the folder of a closed log, even a damaged one. After a crash, the folder is either complete or absent.
     *
     * @throws CisternException if the log is open
     */
    void delete(Path folder);
}
