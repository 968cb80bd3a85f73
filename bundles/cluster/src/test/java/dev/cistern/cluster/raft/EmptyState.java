package dev.cistern.cluster.raft;

import java.nio.file.Path;

/** A replicated state that accepts every change, and keeps nothing. */
class EmptyState implements ReplicatedState {
    @Override
    public long appliedIndex() {
        return 0;
    }

    @Override
    public String apply(long index, byte[] change) {
        return "";
    }

    @Override
    public void export(long from, Path target) {}

    @Override
    public void install(Path exported) {}
}
