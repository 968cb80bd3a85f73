package dev.cistern.cluster.raft;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins the entries of a split change. Only a leader's writer splits changes, one at a time, but whole changes may come in between. */
final class Reassembly {
    private byte @Nullable [] partial;

    /** Returns the change that an entry completes. */
    Optional<byte[]> add(Entry entry) {
        if (entry.bytes().size() == entry.changeLength()) {
            return Optional.of(entry.bytes().toByteArray());
        }
        byte[] change = entry.position() == 0 ? new byte[entry.changeLength()] : requireNonNull(partial);
        entry.bytes()
                .asReadOnlyByteBuffer()
                .get(change, entry.position(), entry.bytes().size());
        boolean complete = entry.position() + entry.bytes().size() == change.length;
        partial = complete ? null : change;
        return complete ? Optional.of(change) : Optional.empty();
    }

    boolean isEmpty() {
        return partial == null;
    }

    void clear() {
        partial = null;
    }
}
