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
     * Deletes a folder that holds a closed log, damaged or not. A crash leaves all of it or nothing under its name.
     *
     * @throws CisternException if another process has it open
     */
    void delete(Path folder);
}
