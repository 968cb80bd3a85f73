package dev.cistern.cluster.settings;

import java.util.UUID;

/**
 * The Raft group of one store.
 *
 * @param leader the member that last took the store over, and at first the one that founds the group
 * @param term the term in which it did so; 0 until a majority has had a copy
 * @param adopted whether the founder brought a log, so that nobody else can found the group
 */
public record StoreGroup(UUID id, String logId, String leader, long term, boolean adopted) {
    public boolean hasHadLeader() {
        return term > 0;
    }
}
