package dev.cistern.cluster.stores;

import dev.cistern.api.storage.LogReplica;
import dev.cistern.cluster.raft.ReplicatedState;
import java.nio.file.Path;

/** Lets a Raft group replicate a log. */
record LogState(LogReplica replica) implements ReplicatedState {
    @Override
    public long appliedIndex() {
        return replica.appliedIndex();
    }

    @Override
    public String apply(long index, byte[] change) {
        replica.apply(index, change);
        return "";
    }

    @Override
    public void changeLeader() {
        replica.changeLeader();
    }

    @Override
    public boolean isUnfinished() {
        return replica.hasUnfinishedTransaction();
    }

    @Override
    public void flush() {
        replica.flush();
    }

    @Override
    public long end() {
        return replica.log().status().nextOffset();
    }

    @Override
    public void export(long from, Path target) {
        replica.export(from, target);
    }

    @Override
    public void install(Path exported) {
        replica.install(exported);
    }
}
