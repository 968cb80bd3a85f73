package dev.cistern.cluster.raft;

import java.nio.file.Path;

/** What a Raft group replicates. One thread at a time calls the methods that change it. */
public interface ReplicatedState {
    /** The index of the last change that is durable here, or -1 if there is no state yet. It may be ahead of Raft's snapshot. */
    long appliedIndex();

    /** Applies a change, and returns why it has no effect, or else an empty string. After a restart, changes come again. */
    String apply(long index, byte[] change);

    /** Called before the first change of each term. */
    default void changeLeader() {}

    /** Whether a crash now would lose a part of what has been applied, even after a {@link #flush}. */
    default boolean isUnfinished() {
        return false;
    }

    default void flush() {}

    /** How much this member has, in the terms of {@link #export}. */
    default long end() {
        return 0;
    }

    /** Writes into an empty folder what a member lacks that has the state up to {@code from}. Any thread may call it. */
    void export(long from, Path target);

    /** Takes over another member's export, as far as that is newer. */
    void install(Path exported);
}
