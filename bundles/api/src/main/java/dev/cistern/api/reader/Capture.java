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

/** The core, as one connection attempt sees it. Only the thread that runs the reader may use it. */
@ProviderType
public interface Capture {
    /** Unique to this store's log, also among installations: a source for the names of slots and the like. */
    String logId();

    /** Where to resume; empty for a new store. The reader drops what it reads again from before this. */
    Optional<Position> storedPosition();

    /**
     * Where an administrator has ordered this attempt to go on in place of the stored position: a value for {@code
     * start}, or empty text for the oldest log. The core stores the gap when the reader has started. Failing before that
     * refuses the order, and changes nothing.
     */
    Optional<String> repositionTarget();

    ReaderState state();

    /**
     * Ask before decoding a change of a table. If the table was captured earlier and is refused now, the core stores a gap
     * when it is included again.
     */
    boolean includes(TableId table);

    /** As {@link #includes}, for a table that is only listed, and for a reader that stores such gaps itself. */
    boolean matches(TableId table);

    /**
     * Judges the filter's patterns against the source's tables. Call it before {@link #started}, and whenever they may have changed.
     *
     * @param columns each table's column names in order, or none if they are not known; asked only when they are needed
     * @throws dev.cistern.api.CisternException if a pattern of {@code exclude.columns} is mistaken
     */
    void checkFilter(Collection<TableId> tables, Supplier<Map<TableId, List<String>>> columns);

    ColumnLineage lineage();

    /** Says which server the url has led to, in a way that does not depend on the url. A sink will not write into what the store captures there.
     *
     * @param server its first line outlasts a restart, and its last line names the running instance */
    void identify(String server);

    /** Call it before making anything in the source, so that {@link ReaderProvider#release} is called even if the url changes. */
    void registerForRelease();

    /** The schema to write a table's records under. It lacks the excluded columns, whose values must be skipped. */
    TableSchema schemaOf(TableDefinition table);

    /** Empty at the start of every attempt. */
    TransactionManager transactions();

    /** Reports that the source has accepted this position. Waits until it is durable; the store is then running. */
    void started(Position position);

    /**
     * Appends a transaction. It, the changed state and the position become durable together. Blocks while storage is
     * behind. A transaction with no changes only moves the position.
     *
     * @param resume where to go on after it, which is no later than {@link TransactionManager#oldestStart()}
     */
    void commit(Commit commit, Position resume);

    /** Moves the position past log that holds nothing to store. It becomes durable within ten seconds. */
    void advance(Position resume);

    /** Reports that the source has nothing more to send for now. */
    void caughtUp();

    /** Shows a warning in the store's status until the next attempt. It replaces one on the same topic; null ends it. */
    void warn(String topic, @Nullable String text);

    /** Shows a figure about the source in the store's status, under a name such as {@code retainedWalBytes}. */
    void report(String name, long value);
}
