package dev.cistern.api.storage;

import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/** Carries the changes of a replicated log to every member, where each is passed to {@link LogReplica#apply}. Thread-safe. */
@ConsumerType
public interface Replicator {
    /** Replicates a small change from any member. It returns once a majority has synced the change, and this member has applied it. */
    void replicate(byte[] change);

    /** Returns a channel like {@link #replicate} for changes of any size, which fails once this member's present leadership has ended. Empty unless this member leads. */
    Optional<Consumer<byte[]>> asLeader();
}
