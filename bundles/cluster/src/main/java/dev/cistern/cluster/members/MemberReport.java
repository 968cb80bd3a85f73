package dev.cistern.cluster.members;

import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.transport.Member;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a member says of itself, twice a second.
 *
 * @param cluster the id of its cluster; null until it has joined one
 * @param hasLogs whether it brings logs from its time as a single machine
 * @param members the members as of its {@code settingsIndex}
 */
public record MemberReport(
        Member member,
        @Nullable UUID cluster,
        boolean hasLogs,
        long settingsIndex,
        List<Member> members,
        Map<UUID, GroupReport> groups,
        @Nullable String problem) {
    /**
     * A member's part in one Raft group.
     *
     * @param leadsInTerm the term in which it leads the group; 0 if it does not
     * @param counted whether it counts towards a majority, and is not being filled
     * @param inContact whether it leads, or follows a leader and has applied nearly all that it has received
     * @param replica null for the group of the settings
     */
    public record GroupReport(
            long leadsInTerm,
            List<Member> voters,
            boolean counted,
            boolean inContact,
            @Nullable String problem,
            @Nullable ReplicaReport replica) {
        public GroupReport with(ReplicaReport details) {
            return new GroupReport(leadsInTerm, voters, counted, inContact, problem, details);
        }
    }

    /** A member's copy of a store. */
    public record ReplicaReport(
            LocalNode.Readiness readiness,
            long nextOffset,
            int completeTables,
            @Nullable String problem) {}
}
