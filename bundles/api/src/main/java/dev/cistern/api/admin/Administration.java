package dev.cistern.api.admin;

import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Manages stores and reads their logs. Every failure is a {@link dev.cistern.api.CisternException}, and a refused
 * change leaves the store as it was. Callers check who may do what.
 */
@ProviderType
public interface Administration {
    /** The readers that are installed or could be. */
    List<PluginStatus> readers();

    /**
     * Tests a source, and changes nothing there.
     *
     * @param store whose settings the given ones change; null for none
     */
    SourceCheck check(@Nullable String store, Map<String, String> settings);

    List<StoreStatus> stores();

    StoreStatus status(String store);

    /** By name. */
    List<TableCounts> tables(String store);

    /** The transactions that capture has begun to read, oldest first. */
    List<OpenTransaction> transactions(String store);

    /** Makes a store and starts it; refuses if one has this name. */
    void create(String store, Map<String, String> settings);

    /**
     * Makes a store, or replaces all of its settings. An omitted password is kept.
     *
     * @param version the {@link StoreStatus#settingsVersion()} that the change is based on; null to skip that check
     * @return true if the store is new
     * @throws StaleSettingsException if the settings have another version
     */
    boolean put(String store, Map<String, String> settings, @Nullable String version);

    /** Changes some settings. An empty value returns a key to its default. The version is as for {@link #put}. */
    void update(String store, Map<String, String> changes, @Nullable String version);

    /** Starts a stopped store, or lets a failed one try again. */
    void start(String store);

    /** Stops capture, also across restarts. The log stays readable. */
    void stop(String store);

    /**
     * Moves capture past what it cannot read, stores a gap, and starts the store. It waits a minute for the source to
     * accept the place; a longer search goes on while the store shows as starting.
     *
     * @param target a value for {@code start}, or empty for the source's oldest log
     */
    void reposition(String store, String target);

    /**
     * Orders a copy of a running store's existing rows, and returns once the order is durable.
     *
     * @param include globs among the captured tables; blank for all of them
     */
    void snapshot(String store, String include);

    /** Ends a running store's snapshot, or dismisses its failure. What it has copied stays in the log. */
    void cancelSnapshot(String store);

    /** Reads the log back from its files, and fails at the first damage. */
    VerificationResult verify(String store);

    /**
     * Keeps what is sound in a damaged log, and stores a gap in place of the rest. The log is closed meanwhile.
     *
     * @param restored whether the log comes from a backup, and so lacks an end that consumers may have seen
     */
    RepairResult repair(String store, boolean restored);

    /**
     * Ends capture for good. What cannot be dropped in the source now stays listed, and Cistern keeps trying to drop it.
     * Deleting such an entry gives that up.
     *
     * @param purge also delete the log
     * @return what is left to do by hand in the source
     */
    List<String> delete(String store, boolean purge);

    RecordStream read(String store, ReadRequest request);

    /** By id. */
    List<ConsumerStatus> consumers(String store);

    /** The next offset that one known consumer wants. */
    long consumerOffset(String store, String consumer);

    /**
     * Stores a consumer's offset durably.
     *
     * @param logId the log that the offset belongs to; null to skip that check
     */
    void putConsumer(String store, String consumer, long offset, @Nullable String logId);

    /** As {@link #putConsumer}, for an offset, {@code earliest}, {@code latest} or an ISO 8601 time. Returns the offset. A sink's id moves that sink. */
    long seek(String store, String consumer, String place, @Nullable String logId);

    void deleteConsumer(String store, String consumer);

    SinkAdministration sinks();
}
