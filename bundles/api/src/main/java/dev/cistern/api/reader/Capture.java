package dev.cistern.api.reader;

import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.transaction.TransactionManager;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The runtime's services for one connection attempt of a reader. Only the capture thread, which is the thread that
 * calls {@link SourceReader#run()}, may use this object and the objects that it returns.
 *
 * <p>A reader first connects and finds its start position, from {@link #repositionTarget()}, else
 * {@link #storedPosition()}, else {@link Source#start()}. It then calls {@link #started} once, and afterwards
 * {@link #commit}, {@link #advance} and {@link #caughtUp} as it reads. The other methods may be called at any time
 * unless they say otherwise.
 */
@ProviderType
public interface Capture {
    /**
     * Returns the id of this store's log, which is unique even across installations. Use it to name objects in the
     * source, such as replication slots.
     */
    String logId();

    /** Returns the name of this cluster member; empty on a single machine. A former leader may still be connected to the source under its own name. */
    default String member() {
        return "";
    }

    /**
     * Returns the position that was durable when this attempt began; empty for a new store. If the source sends
     * transactions from before this position again, the reader must drop them.
     */
    Optional<Position> storedPosition();

    /**
     * Returns the position at which an administrator has asked this attempt to start instead of the stored position.
     * The value has the syntax of the {@code start} setting, and an empty string means the source's oldest log. The
     * runtime stores a gap when the reader calls {@link #started}. If the reader fails before that call, the request is
     * rejected and nothing changes.
     */
    Optional<String> repositionTarget();

    /** Returns the reader's persistent state, as of the stored position plus this attempt's changes. */
    ReaderState state();

    /**
     * Returns whether a table's changes are captured. Call it before decoding each change, and skip the change if the
     * result is false. The runtime notes a skipped table that was captured earlier, and stores a gap for it when the
     * filter includes it again.
     */
    boolean includes(TableId table);

    /**
     * Returns the same result as {@link #includes}, but does not note the table as skipped. Use it when listing tables,
     * or if the reader stores the gaps for skipped tables itself.
     */
    boolean matchesFilter(TableId table);

    /**
     * Checks the filter's patterns against the source's tables, and warns of patterns that match nothing. Call it
     * before {@link #started}, and again whenever the tables may have changed.
     *
     * @param columns supplies each table's column names in order, or an empty map if they are unknown; called only if a
     *     column pattern needs them
     * @throws dev.cistern.api.CisternException if a pattern of {@code exclude.columns} appears to be mistyped
     */
    void checkFilter(Collection<TableId> tables, Supplier<Map<TableId, List<String>>> columns);

    /** Returns the object to which the reader reports DDL, so that excluded columns stay excluded after renames. */
    ColumnLineage lineage();

    /**
     * Reports which server the reader is connected to, independently of the URL that led there. A sink uses the
     * identity to avoid writing into tables that the store captures. Call it after connecting and before
     * {@link #started}.
     *
     * @param serverIdentity one or more lines, of which the first stays the same across restarts of the server, and the
     *     last identifies the running instance
     */
    void reportServerIdentity(String serverIdentity);

    /**
     * Records that the store owns objects in this source, so that deleting the store calls
     * {@link ReaderProvider#release} for the source even if the store's URL has changed since. Call it before creating
     * anything in the source.
     */
    void registerForRelease();

    /**
     * Returns the schema with which to write a table's records. The schema lacks the excluded columns, and the reader
     * must skip their values. Keep the result for as long as records are written with it.
     */
    TableSchema schemaOf(TableDefinition table);

    /** Returns the access to kept rows, for a reader whose source does not log the rows that a foreign key changes. */
    Cascades cascades();

    /** Returns the buffer for open transactions, which is empty at the start of every attempt. */
    TransactionManager transactions();

    /**
     * Reports that this attempt starts at another position than the stored one, because the source has lost the changes in
     * between. Call it before {@link #started}. The runtime stores a gap together with the new position.
     */
    void reportGap(String reason);

    /**
     * Reports that the source has accepted a start position, and blocks until the position is durable. The store is
     * then {@code RUNNING}. Call it once per attempt, before any {@link #commit} or {@link #advance}.
     */
    void started(Position position);

    /**
     * Appends a committed transaction to the log, draining its changes on the calling thread. Call it in commit order.
     * The transaction, the changes to {@link #state()} and the position become durable atomically, usually after the
     * call has returned; see {@link SourceReader#durable}. The call blocks while storage is behind. A transaction
     * without changes only moves the position.
     *
     * @param resume the position from which to resume after this transaction, which must not be later than
     *     {@link TransactionManager#oldestStart()}
     */
    void commit(Commit commit, Position resume);

    /**
     * Moves the position past a part of the source's log that has nothing to store. The position becomes durable within
     * ten seconds.
     *
     * @param resume as for {@link #commit}
     */
    void advance(Position resume);

    /** Reports that the source has nothing more to send for now, which sets the store's lag to zero. */
    void caughtUp();

    /**
     * Reports that the source has changes which it does not send. The store shows the reason, and its lag grows.
     *
     * @param reason null once the source sends again
     */
    void reportHeldBack(@Nullable String reason);

    /**
     * Shows a warning in the store's status until the next attempt, replacing any warning on the same topic.
     *
     * @param text the warning; null clears the topic
     */
    void warn(String topic, @Nullable String text);

    /** Shows a metric about the source in the store's status, under a name such as {@code retainedWalBytes}. */
    void report(String name, long value);
}
