package dev.cistern.api.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster as one member sees it.
 *
 * @param node the name of the member that answers; null on a single machine
 * @param ready whether that member has a copy of every store, and so can serve them
 * @param error why that member cannot take part now, with the remedy
 * @param members empty on a single machine
 */
public record ClusterStatus(
        @Nullable String node, boolean ready, @Nullable String error, List<MemberStatus> members) {
    public static final ClusterStatus SINGLE_MACHINE = new ClusterStatus(null, true, null, List.of());

    /** One member, with its replicas. Those of a member that is down are as it last reported them. */
    public record MemberStatus(
            String name,
            String address,
            MemberState state,
            @Nullable String error,
            List<ReplicaStatus> replicas) {}

    /**
     * One member's copy of one store.
     *
     * @param lag the number of records by which it is behind the most advanced copy
     */
    public record ReplicaStatus(
            String store,
            Role role,
            long nextOffset,
            long lag,
            @Nullable String error) {}

    /** Whether a member counts. */
    public enum MemberState {
        UP,
        /** It answers, but some of its replicas do not count towards a majority yet. */
        JOINING,
        DOWN
    }

    /** What a member does for a store. */
    public enum Role {
        LEADER,
        FOLLOWER,
        /** The replica is being filled or restarted. */
        JOINING
    }
}
