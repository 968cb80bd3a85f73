package dev.cistern.api.transaction;

import dev.cistern.api.model.ChangeSink;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Turns the buffered changes of a committed transaction into records. It may join, split or decode changes, or query
 * missing values. It runs on the capture thread, while the transaction is being appended to the log.
 */
@ConsumerType
@FunctionalInterface
public interface Finisher {
    /**
     * Receives one change that was not rolled back, in log order, and emits zero or more encoded records. The bytes are
     * valid only during the call.
     */
    void accept(byte[] data, int offset, int length, ChangeSink records);

    /** Emits any records that are still held back. It is called once, after the last change. */
    default void finish(ChangeSink records) {}
}
