package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteWriter;

/** Takes encoded changes one at a time. */
@FunctionalInterface
public interface ChangeSink {
    /** Takes one change. The bytes are valid only during the call. */
    void accept(byte[] data, int offset, int length);

    default void accept(ByteWriter change) {
        accept(change.array(), 0, change.size());
    }
}
