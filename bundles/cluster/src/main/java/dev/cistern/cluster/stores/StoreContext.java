package dev.cistern.cluster.stores;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.raft.RaftContext;
import dev.cistern.cluster.settings.SharedSettings;
import dev.cistern.cluster.settings.SharedState;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What the replicas of one member share.
 *
 * @param nextBalancing when a store may next move for balance. The loads are known only once the previous one has arrived.
 */
public record StoreContext(
        RaftContext raft, SharedSettings settings, LocalNode node, AtomicReference<Deadline> nextBalancing) {
    private static final Duration BALANCING_INTERVAL = Duration.ofSeconds(2);

    public StoreContext(RaftContext raft, SharedSettings settings, LocalNode node) {
        this(raft, settings, node, new AtomicReference<>(Deadline.after(Duration.ZERO)));
    }

    Peers peers() {
        return raft.peers();
    }

    SharedState state() {
        return settings.state().orElseThrow(settings::notJoined);
    }

    boolean takeBalancingTurn() {
        Deadline due = requireNonNull(nextBalancing.get());
        return due.hasPassed() && nextBalancing.compareAndSet(due, Deadline.after(BALANCING_INTERVAL));
    }

    /** Whether the other members are a working majority of a group, so that this one may give up its copy. */
    boolean canRefill(UUID group) {
        long working = peers().others()
                .filter(member -> peers().reportOf(member, group)
                        .filter(MemberReport.GroupReport::inContact)
                        .isPresent())
                .count();
        return 2 * working > peers().members().size();
    }
}
