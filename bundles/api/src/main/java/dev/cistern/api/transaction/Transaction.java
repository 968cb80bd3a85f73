package dev.cistern.api.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One open transaction. A change is opaque bytes: an encoded record, or anything that the reader's {@link Finisher}
 * turns into records. Every operation works the same whether the changes are in memory or spilled.
 */
@ProviderType
public interface Transaction {
    String id();

    /** Adds a change that has no undo key and is in subtransaction 0. */
    void add(ByteWriter change);

    /**
     * Adds a change.
     *
     * @param subtransaction what {@link #dropSubtransaction} knows it by
     * @param undoKey what {@link #cancelNewest} knows it by, such as a table and a row id; may be empty
     */
    void add(ByteWriter change, long subtransaction, byte[] undoKey);

    /** Sets a savepoint, or moves the one of this name. Names are compared exactly. */
    void savepoint(String name);

    /**
     * Drops the changes and savepoints made since a savepoint, which itself stays.
     *
     * @return false if there is no such savepoint
     */
    boolean rollbackTo(String savepoint);

    /**
     * Drops the newest surviving change whose undo key the predicate accepts. Keys are offered newest first.
     *
     * @return false if none was accepted
     */
    boolean cancelNewest(Predicate<ByteReader> undoKey);

    /** Drops the changes made so far in a subtransaction. */
    void dropSubtransaction(long subtransaction);

    /** Ends {@code child}, and takes its changes in among this one's in log order, and its start if that is older. */
    void merge(Transaction child);

    /** Marks the first phase of a two-phase commit. The transaction stays open until its outcome is known. */
    void prepare();

    /** Ends the transaction. It no longer counts as open; its memory is freed as the result is drained. */
    ChangeSource commit();

    /** As {@link #commit()}, passing the survivors through the reader's finisher as they are drained. */
    default ChangeSource commit(Finisher finisher) {
        ChangeSource survivors = commit();
        return sink -> {
            survivors.drainTo((data, offset, length) -> finisher.accept(data, offset, length, sink));
            finisher.finish(sink);
        };
    }

    /** Ends the transaction and drops its changes. Also the way to drop a repeat. */
    void rollback();
}
