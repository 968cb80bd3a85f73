package dev.cistern.api.transaction;

import dev.cistern.api.model.ChangeSink;
import org.osgi.annotation.versioning.ConsumerType;

/** A reader's last step for a committed transaction: it may join, split or decode changes, or look values up. */
@ConsumerType
@FunctionalInterface
public interface Finisher {
    /** Takes one surviving change, valid during the call, and passes on any number of encoded records. */
    void accept(byte[] data, int offset, int length, ChangeSink records);

    /** Passes on what is still held after the last change. */
    default void finish(ChangeSink records) {}
}
