package dev.cistern.cluster.stores;

import dev.cistern.api.cluster.Leadership;
import dev.cistern.cluster.raft.Group;

/** This member's leadership of a store in one Raft term. */
record Tenure(Group group, long term) implements Leadership {
    @Override
    public boolean isHeld() {
        return group.hasLease(term);
    }

    @Override
    public void confirm() {
        propose(new byte[0]);
    }

    void propose(byte[] change) {
        group.proposeAsLeader(term, change);
    }

    boolean hasEnded() {
        return group.leadsInTerm() != term;
    }
}
