package dev.cistern.cluster.stores;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.raft.Group;
import dev.cistern.cluster.settings.Change;
import dev.cistern.cluster.settings.StoreGroup;
import dev.cistern.cluster.transport.Member;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns Raft's leadership of a store's group into the right to run the store, and gives it up when another member suits better.
 * One thread at a time may call the methods that change it.
 */
final class StoreLeader {
    private static final Logger LOG = LoggerFactory.getLogger(StoreLeader.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(10);

    private final String store;
    private final Group group;
    private final StoreContext context;
    private final Supplier<MemberReport.ReplicaReport> ownReport;
    private volatile @Nullable Tenure tenure;

    /** When the store moves, if the reason to move it lasts. */
    private @Nullable Deadline moveDue;

    private Deadline nextTry = Deadline.after(Duration.ZERO);

    StoreLeader(String store, Group group, StoreContext context, Supplier<MemberReport.ReplicaReport> ownReport) {
        this.store = store;
        this.group = group;
        this.context = context;
        this.ownReport = ownReport;
    }

    /** Any thread may ask. */
    Optional<Tenure> tenure() {
        return Optional.ofNullable(tenure).filter(current -> !current.hasEnded());
    }

    /** {@code mustLeave} makes any other member suit better. */
    void maintain(boolean mustLeave) {
        if (tenure != null && tenure().isEmpty()) {
            LOG.info("Store {}: this member no longer leads", store);
            change(null, Duration.ZERO);
        }
        long term = group.leadsInTerm();
        if (term == 0) {
            moveDue = null;
            return;
        }
        Optional<Member> successor = successorIfDue(mustLeave);
        if (successor.isPresent()) {
            // Capture and sinks stop while this member still leads, so that they can commit what they have.
            change(null, STOP_TIMEOUT);
            handOverTo(successor.get());
        } else if (tenure == null && (hasHadLeader() || group.voters().areMajority())) {
            context.settings()
                    .commit(new Change.TakeOver(
                            store, group.id(), context.peers().self().name(), term));
            context.settings().awaitReloads();
            LOG.info("Store {}: this member leads, in term {}", store, term);
            change(new Tenure(group, term), Duration.ZERO);
        }
    }

    /** Hands the store to the best other member. Capture must have stopped. */
    void resign() {
        tenure = null;
        bestSuccessor().ifPresent(successor -> handOverTo(successor.member()));
    }

    private boolean hasHadLeader() {
        return context.state().group(store).filter(StoreGroup::hasHadLeader).isPresent();
    }

    private Optional<Member> successorIfDue(boolean mustLeave) {
        Optional<Placement.Candidate> best =
                nextTry.hasPassed() && !group.voters().areChanging() ? bestSuccessor() : Optional.empty();
        Member self = context.peers().self();
        Optional<Placement.Reason> reason = best.flatMap(other -> mustLeave
                ? Optional.of(Placement.Reason.CANNOT_CAPTURE)
                : Placement.reasonToMove(
                        new Placement.Candidate(
                                self, ownReport.get(), context.state().loadOf(self)),
                        other));
        if (reason.isEmpty()) {
            moveDue = null;
            return Optional.empty();
        }
        Deadline due = requireNonNullElse(moveDue, Deadline.after(reason.get().delay()));
        moveDue = due;
        return best.map(Placement.Candidate::member)
                .filter(member ->
                        due.hasPassed() && (reason.get() != Placement.Reason.BALANCE || context.takeBalancingTurn()));
    }

    private Optional<Placement.Candidate> bestSuccessor() {
        return Placement.best(group.possibleSuccessors().stream()
                .flatMap(member -> context
                        .peers()
                        .reportOf(member, group.id())
                        .map(MemberReport.GroupReport::replica)
                        .map(replica -> new Placement.Candidate(
                                member, replica, context.state().loadOf(member)))
                        .stream())
                .toList());
    }

    private void handOverTo(Member successor) {
        moveDue = null;
        LOG.info("Store {}: handing over to the member {}", store, successor.name());
        if (!group.handOverTo(successor)) {
            nextTry = Deadline.after(RETRY_DELAY);
        }
    }

    /** The runtime follows on another thread, because it may be closing this replica under the store's lock. */
    private void change(@Nullable Tenure next, Duration wait) {
        tenure = next;
        Deadline.after(wait)
                .await(CompletableFuture.runAsync(
                        () -> context.node().reloadStore(store), context.raft().workers()));
    }
}
