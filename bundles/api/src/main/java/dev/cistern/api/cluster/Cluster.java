package dev.cistern.api.cluster;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ClusterAdministration;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** This member's part in a cluster. Without a majority, the methods that change something fail with a transient failure. Thread-safe. */
@ProviderType
public interface Cluster extends ClusterAdministration, AutoCloseable {
    /** The folder, beside the logs' folders, that holds a member's own state. */
    String FOLDER = ".cluster";

    /** Returns this member's name. */
    String name();

    /**
     * Replaces or deletes a file in {@code etc/} on all members. Deleting a store's metadata ends the replication of its log.
     *
     * @param contents null to delete the file
     * @param ownedBy a store that this member must still lead when the change takes effect; null if there is no such condition
     */
    void writeFile(String fileName, byte @Nullable [] contents, @Nullable String ownedBy);

    /** Waits briefly until the files in {@code etc/} are current and applied. It gives up in silence if there is no majority. */
    void catchUp();

    /** Like {@link #catchUp}, but fails unless a majority confirms that the files are current. */
    void requireCurrent();

    /**
     * Opens this member's replica of a store's log. For a store that the cluster does not replicate yet, it starts that.
     *
     * @param logId the id in the store's metadata; empty for a new store
     * @return empty if the store has been purged, or another member is about to create its log
     */
    Optional<Replica> openReplica(String store, String logId, LogStorage storage, LogOptions options);

    /** Returns the service that acts on a member's own stores and sinks. */
    Administration member(String name);

    /**
     * Runs a request on the member that leads a store, and waits a few seconds for an election. For a store that has never had
     * a leader, it runs here.
     *
     * @throws NoLeaderException if the request was not run
     */
    <T> T onLeader(String store, Function<Administration, T> request);

    @Override
    void close();
}
