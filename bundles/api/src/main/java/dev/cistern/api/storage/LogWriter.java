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
 * Appends transactions to a log, which commits them in groups on a background thread. Callers must not make calls
 * concurrently, except where a method allows it. After a failure every append fails: close the writer, open a new one,
 * and resume from its position.
 */
@ProviderType
public interface LogWriter extends AutoCloseable {
    /** Receives the outcome of commits. The log's commit thread calls it, so it must not block. */
    @ConsumerType
    interface Listener {
        /** Reports that everything up to this position is synced and visible to cursors. */
        void onDurable(Position position);

        /** Reports that a commit failed. Everything appended after the last durable position must be appended again. */
        void onFailure(CisternException failure);
    }

    /** Returns the position that was durable when this writer was opened; empty for a new log. */
    Optional<Position> positionAtOpen();

    /**
     * Returns the state entries whose keys start with a prefix, including this writer's uncommitted changes. Any thread
     * may call it at any time.
     */
    SortedMap<String, byte[]> stateWithPrefix(String prefix);

    /** Returns the value of one state key, including an uncommitted change. Any thread may call it at any time. */
    Optional<byte[]> stateValue(String key);

    /** Returns the offset that the next record will get. It may also be called while an append drains its changes. */
    long nextOffset();

    /** Assigns a schema id to a definition. Equal definitions share an id until the schema is evicted. */
    TableSchema defineSchema(TableDefinition table);

    /** Returns a schema that this writer has defined and not evicted. */
    TableSchema schema(int id);

    /**
     * Evicts the schemas that no caller references any more, if many have been defined. Call it only while no buffered
     * record that is yet to be appended refers to a schema.
     */
    void evictSchemas();

    /**
     * Sets a state key, or removes it if the value is null. The change is committed with the append in progress, or
     * otherwise with the next append or advance.
     */
    void putState(String key, byte @Nullable [] value);

    /**
     * Appends a transaction's changes between a {@code begin} and a {@code commit} record, and moves the position. A
     * transaction without changes appends no records. Blocks while the commit queue is full.
     */
    void append(Commit commit, Position position);

    /** Moves the position without appending records. A position alone is committed at most every ten seconds. */
    void advance(Position position);

    /** Commits now, and blocks until everything appended so far is durable. */
    void sync();

    /** Commits the complete transactions, discards a partly appended one, and waits for the commit thread to end. */
    @Override
    void close();
}
