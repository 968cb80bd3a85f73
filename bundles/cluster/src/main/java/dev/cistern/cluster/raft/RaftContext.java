package dev.cistern.cluster.raft;

import dev.cistern.cluster.members.Peers;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;

/** What all groups of one member share, and the register in which other members' calls find them. */
public record RaftContext(RaftNode node, Peers peers, Transfers transfers, Executor workers, Map<UUID, Group> groups) {
    public Group group(UUID id) {
        return Optional.ofNullable(groups.get(id)).orElseThrow(Division::notLeading);
    }
}
