package dev.cistern.api.admin;

import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Manages stores and reads their logs. Every failure is a {@link dev.cistern.api.CisternException}, and a rejected
 * change leaves the store as it was. Thread-safe. Authorisation is the caller's job.
 */
@ProviderType
public interface Administration {
    /** Lists the readers that are installed or available to install. */
    List<PluginStatus> readers();

    /**
     * Tests a source's prerequisites without changing anything in the source.
     *
     * @param store an existing store whose settings are the base for the given ones; null to use only the given ones
     */
    SourceCheck checkSource(@Nullable String store, Map<String, String> settings);

    /** Returns the status of every store. */
    List<StoreStatus> stores();

    /** Returns the status of one store. */
    StoreStatus status(String store);

    /** Returns the record counts of each table that a store has captured, sorted by table name. */
    List<TableCounts> tableCounts(String store);

    /** Lists the source transactions that capture has begun to read and that have not ended, oldest first. */
    List<OpenTransaction> openTransactions(String store);

    /** Creates a store and starts it. Fails if a store of this name exists. */
    void create(String store, Map<String, String> settings);

    /**
     * Creates a store, or replaces all settings of an existing store. An omitted password keeps its current value.
     *
     * @param version the {@link StoreStatus#settingsVersion()} that the change is based on; null to skip that check
     * @return true if the store was created
     * @throws StaleSettingsException if the settings have changed since that version
     */
    boolean createOrReplace(String store, Map<String, String> settings, @Nullable String version);

    /**
     * Changes only the given settings. An empty value resets a setting to its default.
     *
     * @param version as for {@link #createOrReplace}
     */
    void update(String store, Map<String, String> changes, @Nullable String version);

    /** Starts a stopped store, or retries a failed store. */
    void start(String store);

    /** Stops capture. The store stays stopped across restarts, and its log stays readable. */
    void stop(String store);

    /**
     * Moves capture to another source position, stores a gap, and starts the store. The call waits up to a minute for
     * the source to accept the position. A longer search continues in the background while the store is
     * {@code STARTING}.
     *
     * @param target a value in the syntax of the {@code start} setting, or empty for the source's oldest log
     */
    void reposition(String store, String target);

    /**
     * Requests a snapshot of a running store's tables, and returns once the request is durable.
     *
     * @param include globs that select among the captured tables; blank for all captured tables
     */
    void requestSnapshot(String store, String include);

    /** Cancels a running store's snapshot, or dismisses a failed snapshot. Rows already stored stay in the log. */
    void cancelSnapshot(String store);

    /** Reads the whole log back from its files, and fails at the first damage. */
    VerificationResult verify(String store);

    /**
     * Keeps the intact transactions of a damaged log, and stores a gap for each lost range. The log is closed during
     * the repair.
     *
     * @param restored whether the log was restored from a backup, and so may lack records that consumers have already
     *     read
     */
    RepairResult repair(String store, boolean restored);

    /**
     * Deletes a store, and drops the objects that its reader created in the source. If the objects cannot be dropped
     * now, the store stays listed and Cistern keeps retrying. Deleting the store again abandons that cleanup.
     *
     * @param purge whether to delete the log's files too
     * @return the cleanup steps that are left to do manually in the source
     */
    List<String> delete(String store, boolean purge);

    /** Opens a stream of rendered records. The caller must close the stream. */
    RecordStream read(String store, ReadRequest request);

    /**
     * Opens a stream of the kept rows, as rendered {@code read} records. The caller must close the stream.
     *
     * @throws dev.cistern.api.CisternException of kind {@code CONFLICT} if a table is not kept or not complete, or if the
     *     log does not tell what its rows were at the requested time
     */
    RecordStream readRows(String store, RowsRequest request) throws InterruptedException;

    /** Lists the transactions with the most row changes, largest first. The bounds are as in {@link RecordQuery}. */
    List<TransactionSummary> largestTransactions(String store, @Nullable String since, @Nullable String until);

    /**
     * Opens a stream of the SQL that undoes the selected changes. It reads the source's catalogue, and changes nothing. The
     * caller must close the stream.
     *
     * @throws dev.cistern.api.CisternException of kind {@code CONFLICT} if a change cannot be undone exactly
     */
    RecordStream undo(String store, RecordQuery query);

    /** Lists a store's consumers, sorted by id. */
    List<ConsumerStatus> consumers(String store);

    /** Returns the stored offset of a known consumer, which is the next offset that it will read. */
    long consumerOffset(String store, String consumer);

    /**
     * Stores a consumer's offset durably.
     *
     * @param logId the id of the log that the offset belongs to; null to skip that check
     */
    void putConsumerOffset(String store, String consumer, long offset, @Nullable String logId);

    /**
     * Moves a consumer or, given a sink's consumer id, that sink. Returns the new offset.
     *
     * @param target an offset, {@code earliest}, {@code latest} or an ISO 8601 time
     * @param logId as for {@link #putConsumerOffset}
     */
    long seek(String store, String consumer, String target, @Nullable String logId);

    /** Removes a consumer, so that retention no longer waits for it. */
    void deleteConsumer(String store, String consumer);

    /**
     * Copies the settings, logs, offsets and kept rows of all stores and sinks, while they run. An earlier backup in the folder stays
     * intact until this one is complete.
     *
     * @param folder an absolute path on this machine
     */
    BackupResult backUp(String folder);

    /** Returns the service that manages sinks. */
    SinkAdministration sinks();

    /** Returns the service that manages the cluster's members. */
    ClusterAdministration cluster();
}
