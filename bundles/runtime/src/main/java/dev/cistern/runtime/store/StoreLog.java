package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes a store's log as the storage service comes and goes. The log's id is kept in the store's metadata,
 * so that a missing or foreign log is noticed. Changed under the store's lock; any thread may get the log and its id.
 */
final class StoreLog {
    private final StoreFiles files;
    private @Nullable LogStorage openedBy;
    private volatile String id = "";
    private volatile @Nullable ChangeLog log;

    StoreLog(StoreFiles files) {
        this.files = files;
    }

    /** Null while the log is not open. */
    @Nullable
    ChangeLog current() {
        return log;
    }

    /** The id of the store's log, even if the log cannot be opened. Empty if the store has no log. */
    String id() {
        return id;
    }

    boolean isOpenIn(Optional<LogStorage> storage) {
        return log != null && storage.equals(Optional.ofNullable(openedBy));
    }

    /** Opens the log, or creates it if the store never had one. */
    void open(LogStorage storage, LogOptions options) {
        StoreMetadata metadata = files.readMetadata();
        id = metadata.logId();
        if (!metadata.logId().isEmpty() && !files.hasLog()) {
            throw CisternException.fatal(
                    "The store's log has vanished from " + files.logFolder(),
                    "Mount or restore it, or correct CISTERN_DATA, and start the store; to start over, purge the store");
        }
        ChangeLog opened = storage.open(files.logFolder(), options);
        try {
            if (metadata.logId().isEmpty()) {
                files.writeMetadata(new StoreMetadata(opened.id(), metadata.stopped(), metadata.deleted()));
            } else if (!metadata.logId().equals(opened.id())) {
                throw CisternException.fatal(
                        files.logFolder() + " holds another log than the store's own, " + metadata.logId(),
                        "Restore the right one; to adopt this one, delete " + files.metadataFile()
                                + " and start the store");
            }
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        id = opened.id();
        openedBy = storage;
        log = opened;
    }

    void close() {
        ChangeLog open = log;
        log = null;
        openedBy = null;
        if (open != null) {
            open.close();
        }
    }
}
