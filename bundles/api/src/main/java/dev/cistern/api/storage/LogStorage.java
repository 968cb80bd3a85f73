package dev.cistern.api.storage;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The service that keeps logs, one to a folder. */
@ProviderType
public interface LogStorage {
    /**
     * Opens the log in a folder and recovers it, or makes a new one if the folder holds none.
     *
     * @throws CisternException if another process has it open, or it is damaged or of a newer format
     */
    ChangeLog open(Path folder, LogOptions options);

    /**
     * Makes a closed log sound again. Every whole transaction that can still be read keeps its offsets. Those of the
     * others become a hole that ends with a {@code gap}. An interrupt ends it, and it can then be run again.
     *
     * @param logId the log's id, in case the folder has lost it; may be empty
     * @param restored whether it is an older copy, so that consumers may have seen offsets beyond its end; those then
     *     count as lost, and are not used again
     * @throws CisternException if another process has it open, or it is of a newer format
     */
    RepairResult repair(Path folder, String logId, boolean restored);

    /**
     * Deletes a folder that holds a closed log, damaged or not. A crash leaves all of it or nothing under its name.
     *
     * @throws CisternException if another process has it open
     */
    void delete(Path folder);
}
