package dev.cistern.api.model;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A place in a source's log from which capture can resume. Only its reader knows what it means and compares two.
 * Implementations are immutable: a reader makes one per transaction, and the log encodes only the last of each group
 * commit, on another thread.
 */
@ConsumerType
public interface Position {
    /** The stored form. It starts with the reader's format version and includes the source's identity. */
    byte[] encode();

    /** For people, and valid as another store's {@code start}. */
    String text();

    /** A position as it was stored. It refers to no class of a reader, so it may outlive the reader's bundle. */
    static Position of(byte[] encoded, String text) {
        byte[] kept = encoded.clone();
        return new Position() {
            @Override
            public byte[] encode() {
                return kept.clone();
            }

            @Override
            public String text() {
                return text;
            }
        };
    }
}
