package dev.cistern.api.transaction;

import dev.cistern.api.model.Position;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The open transactions of one connection attempt. One thread uses it; any may call {@link #list()}. */
@ProviderType
public interface TransactionManager extends AutoCloseable {
    /**
     * Opens a transaction. Transactions must begin in log order.
     *
     * @param id unique among the open ones
     * @param start where to resume in order to read all of this transaction again
     */
    Transaction begin(String id, Position start);

    Optional<Transaction> find(String id);

    /** The start of the oldest open or prepared transaction, which a reader must not resume after. */
    Optional<Position> oldestStart();

    /** What is open, oldest first. */
    List<OpenTransaction> list();

    /** Drops every open transaction. */
    @Override
    void close();
}
