package dev.cistern.api.transaction;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The buffer of one open source transaction. A change is opaque bytes: either an encoded record, or anything that the
 * reader's {@link Finisher} turns into records. Every operation behaves the same whether the changes are in memory or
 * spilled to disk.
 *
 * <p>Only the capture thread may use a transaction, and only until it ends by a commit, a rollback or a merge into
 * another transaction.
 */
@ProviderType
public interface Transaction {
    /** Returns the id that was given to {@link TransactionManager#begin}. */
    String id();

    /** Copies a change into the buffer, in subtransaction 0 and without an undo key. */
    void add(ByteWriter change);

    /**
     * Copies a change into the buffer.
     *
     * @param subtransaction the id by which {@link #dropSubtransaction} finds the change
     * @param undoKey the key by which {@link #cancelNewest} finds the change, such as a table and a row id; may be
     *     empty
     */
    void add(ByteWriter change, long subtransaction, byte[] undoKey);

    /** Sets a savepoint, or moves an existing savepoint of the same name. Names are case-sensitive. */
    void savepoint(String name);

    /**
     * Discards the changes and savepoints that were added after a savepoint. The savepoint itself remains.
     *
     * @return false if there is no such savepoint
     */
    boolean rollbackTo(String savepoint);

    /**
     * Discards the newest change whose undo key matches a predicate. Keys are tested from newest to oldest.
     *
     * @return false if no key matched
     */
    boolean cancelNewest(Predicate<ByteReader> undoKey);

    /** Discards the changes that have been added so far in a subtransaction. */
    void dropSubtransaction(long subtransaction);

    /**
     * Ends {@code child}, and merges its changes into this transaction in log order. If the child began earlier, its
     * start position becomes this transaction's.
     */
    void merge(Transaction child);

    /** Marks the transaction as prepared in a two-phase commit. It stays open until it commits or rolls back. */
    void prepare();

    /**
     * Ends the transaction, and returns its changes for {@link dev.cistern.api.reader.Capture#commit}. The transaction
     * no longer counts as open, and its memory is freed as the result is drained.
     */
    ChangeSource commit();

    /** Like {@link #commit()}, but passes the changes through a finisher as they are drained. */
    default ChangeSource commit(Finisher finisher) {
        ChangeSource survivors = commit();
        return sink -> {
            survivors.drainTo((data, offset, length) -> finisher.accept(data, offset, length, sink));
            finisher.finish(sink);
        };
    }

    /** Ends the transaction and discards its changes. Also use it to drop a transaction that is already stored. */
    void rollback();
}
