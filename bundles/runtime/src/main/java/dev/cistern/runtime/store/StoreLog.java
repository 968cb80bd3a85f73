package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.Cluster;
import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.RowStorage;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.config.StoreFiles.StoreMetadata;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes a store's log and its kept rows as their services come and go. The log's id is kept in the store's metadata,
 * so that a missing or foreign log is noticed. Changed under the store's lock; any thread may get the log and its id.
 */
final class StoreLog {
    private final StoreFiles files;
    private @Nullable LogStorage openedBy;
    private volatile String id = "";
    private volatile @Nullable ChangeLog log;
    /** Null on a single machine, and while the log is not open. */
    private volatile @Nullable Replica replica;

    private @Nullable RowStorage rowsOpenedBy;
    private volatile @Nullable KeptRows rows;

    /** Whether a repair has changed the log since its kept rows were last open. */
    private boolean repaired;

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

    /** Empty on a single machine, and while the log is not open. */
    Optional<Replica> replica() {
        return Optional.ofNullable(replica);
    }

    /** Present while this machine may run the store. */
    Optional<Leadership> leadership() {
        return files.etc().membership().isClustered()
                ? replica().flatMap(Replica::leadership)
                : Optional.of(Leadership.SOLE);
    }

    /** Whether the log exists here, or on other members. A member keeps a copy even of a store whose settings it cannot use. */
    boolean exists() {
        return files.hasLog()
                || (files.etc().membership().isClustered()
                        && !files.readMetadata().logId().isEmpty());
    }

    boolean isOpenIn(Optional<LogStorage> storage) {
        return log != null
                && storage.equals(Optional.ofNullable(openedBy))
                && files.etc().membership().problem().isEmpty()
                && replica().filter(Replica::isObsolete).isEmpty();
    }

    /** Opens the log, or creates it if the store never had one. */
    void open(LogStorage storage, LogOptions options) {
        StoreMetadata metadata = files.readMetadata();
        id = metadata.logId();
        Optional<Cluster> cluster = files.etc().membership().require();
        if (cluster.isPresent()) {
            cluster.get().openReplica(files.name(), id, storage, options).ifPresent(opened -> {
                replica = opened;
                adopt(opened.log(), storage);
            });
            return;
        }
        if (!metadata.logId().isEmpty() && !files.hasLog()) {
            throw CisternException.fatal(
                    "The store's log has vanished from " + files.logFolder(),
                    "Mount or restore it, or correct CISTERN_DATA, and start the store; to start over, purge the store");
        }
        ChangeLog opened = storage.open(files.logFolder(), options);
        if (!id.isEmpty() && !id.equals(opened.id())) {
            opened.close();
            throw CisternException.fatal(
                    files.logFolder() + " holds another log than the store's own, " + id,
                    "Restore the right one; to adopt this one, delete " + files.metadataFile()
                            + " and start the store");
        }
        adopt(opened, storage);
    }

    /** Stores the id of a new log in the metadata. In a cluster only the leader does, so that members do not overwrite each other. */
    void recordId() {
        StoreMetadata metadata = files.readMetadata();
        if (log != null && metadata.logId().isEmpty() && leadership().isPresent()) {
            files.ownedByLeader().writeMetadata(new StoreMetadata(id, metadata.stopped(), metadata.deleted()));
        }
    }

    /** Null while the log is not open, or the rows bundle is not running. */
    @Nullable
    KeptRows rows() {
        return rows;
    }

    boolean areRowsOpenIn(Optional<RowStorage> storage) {
        return storage.equals(Optional.ofNullable(rowsOpenedBy));
    }

    /** Closes the kept rows, and opens them in the given storage if there is one. Capture must have been stopped. */
    void reopenRows(Optional<RowStorage> storage) {
        KeptRows previous = rows;
        rows = null;
        rowsOpenedBy = null;
        if (previous != null) {
            previous.close();
        }
        ChangeLog open = log;
        if (open != null && storage.isPresent()) {
            KeptRows opened = storage.get().open(files.rowsFolder(), open);
            if (repaired) {
                opened.invalidate();
                repaired = false;
            }
            rowsOpenedBy = storage.get();
            rows = opened;
        }
    }

    void markRepaired() {
        repaired = true;
    }

    void close() {
        reopenRows(Optional.empty());
        ChangeLog open = log;
        Replica shared = replica;
        log = null;
        replica = null;
        openedBy = null;
        if (shared != null) {
            shared.close();
        } else if (open != null) {
            open.close();
        }
    }

    private void adopt(ChangeLog opened, LogStorage storage) {
        id = opened.id();
        openedBy = storage;
        log = opened;
    }
}
