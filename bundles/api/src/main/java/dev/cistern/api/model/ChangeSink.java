package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteWriter;

/** Receives encoded changes one at a time, on the thread that drains a {@link ChangeSource}. */
@FunctionalInterface
public interface ChangeSink {
    /** Receives one change. The bytes are valid only during the call. */
    void accept(byte[] data, int offset, int length);

    /** Receives the contents of a buffer as one change. */
    default void accept(ByteWriter change) {
        accept(change.array(), 0, change.size());
    }
}
