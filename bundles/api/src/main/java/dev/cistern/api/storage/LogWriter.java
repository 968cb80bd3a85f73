package dev.cistern.api.storage;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Appends to a log, which commits in groups in the background. Callers take turns, one whole call at a time. After a
 * failure every call fails: close the writer, open another and resume from its position.
 */
@ProviderType
public interface LogWriter extends AutoCloseable {
    /** Hears how commits end. It is called on the log's thread and must not block. */
    @ConsumerType
    interface Listener {
        /** All up to this position is synced and visible. */
        void durable(Position position);

        /** What was appended since the last durable position is lost. */
        void failed(CisternException failure);
    }

    /** The position that was durable when this writer was opened. */
    Optional<Position> position();

    /** The keys of the state that start with a prefix, with the changes made through this writer. Any thread may ask. */
    SortedMap<String, byte[]> state(String prefix);

    /** One key of that state. */
    Optional<byte[]> stateOf(String key);

    /** The offset of the next record, also within an append. */
    long nextOffset();

    /** Numbers a definition. Equal ones share an id. */
    TableSchema define(TableDefinition table);

    /** A schema that this writer has defined and not evicted. */
    TableSchema schema(int id);

    /** Forgets schemas that nobody holds, if there are many. Call it only while no unappended record names one. */
    void evictSchemas();

    /** Changes a key of the state, or with null removes it, as part of the append under way or else the next append or advance. */
    void putState(String key, byte @Nullable [] value);

    /**
     * Appends a transaction between a {@code begin} and a {@code commit} record, or nothing if it has no changes, and
     * moves the position. Blocks while the disk is behind.
     */
    void append(Commit commit, Position position);

    /** Moves the position. If nothing else is appended, that is committed at most every ten seconds. */
    void advance(Position position);

    /** Waits until all that was appended is durable. */
    void sync();

    /** Commits the whole transactions, and drops a partly appended one. */
    @Override
    void close();
}
