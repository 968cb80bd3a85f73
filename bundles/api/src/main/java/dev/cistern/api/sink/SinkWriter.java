package dev.cistern.api.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One connection to a target, which takes records in batches. A batch and the position after it become visible there
 * together or not at all. One thread uses it, and an interrupt or {@link #abort} must end any wait. After a failure it is only closed.
 *
 * <p>Each method throws a {@link CisternException}, whose kind says whether a new writer may try again.
 */
@ConsumerType
public interface SinkWriter extends AutoCloseable {
    /** Shuts out this sink's earlier writers, and then returns the position that the target holds for this log. */
    Optional<SinkPosition> connect();

    /**
     * Adds a record to the batch. No {@code gap} or {@code statement} comes.
     *
     * @throws RecordRefusedException for this record or an earlier one of the batch
     */
    void write(LogRecord record);

    /**
     * Whether batches must end between source transactions. A refused record then holds back all of its transaction, and
     * {@link #isFull} is asked only after a {@code commit} record.
     */
    default boolean keepsTransactionsWhole() {
        return false;
    }

    /** Whether the target has been given nothing since the last commit. */
    boolean isEmpty();

    /** Whether to commit now, although more records wait. */
    boolean isFull();

    /**
     * Ends the batch.
     *
     * @throws RecordRefusedException for a record of the batch
     */
    void commit(SinkPosition position);

    /** Ends a wait that an interrupt cannot end. Another thread calls it, at any time. */
    default void abort() {}

    /** Drops an open batch. */
    @Override
    void close();
}
