package dev.cistern.api.model;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A position in a source's log from which capture can resume. Positions are opaque: only the reader that created them
 * interprets or compares them.
 *
 * <p>Implementations must be immutable. A reader creates one per transaction, and the log later encodes only the last
 * position of each group commit, on its commit thread.
 */
@ConsumerType
public interface Position {
    /** Returns the stored form, which starts with the reader's format version and includes the source's identity. */
    byte[] encode();

    /** Returns a readable form, which must be valid as another store's {@code start} setting. */
    String text();

    /**
     * Returns a position with the given stored form and text. The result refers to no class of a reader, so it may
     * outlive the reader's bundle.
     */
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
