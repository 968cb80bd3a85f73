package dev.cistern.api.transaction;

import dev.cistern.api.model.Position;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Holds the open transactions of one connection attempt. Only the capture thread may use it, except for
 * {@link #list()}.
 */
@ProviderType
public interface TransactionManager extends AutoCloseable {
    /**
     * Opens a transaction. Transactions must be opened in the order in which they begin in the source's log.
     *
     * @param id an id that no other open transaction has
     * @param start the position from which to resume in order to read the whole transaction again
     */
    Transaction begin(String id, Position start);

    /** Returns the open or prepared transaction with an id, if there is one. */
    Optional<Transaction> find(String id);

    /** Returns the start of the oldest open or prepared transaction. A resume position must not be later than this. */
    Optional<Position> oldestStart();

    /** Describes the open transactions, oldest first. Any thread may call it. */
    List<OpenTransaction> list();

    /** Discards every open transaction. The runtime calls it when the attempt ends; a reader does not. */
    @Override
    void close();
}
