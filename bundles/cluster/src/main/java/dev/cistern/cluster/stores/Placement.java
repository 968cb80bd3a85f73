package dev.cistern.cluster.stores;

import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.transport.Member;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses the member that should lead a store: the one that can do most of its work, and among those the one that leads fewest. */
final class Placement {
    /**
     * A member that could lead a store.
     *
     * @param load the number of stores that it leads
     */
    record Candidate(Member member, MemberReport.ReplicaReport replica, long load) {}

    /** Why a store should move, with how long that must last first. A move restarts capture, so a passing state is not worth one. */
    enum Reason {
        CANNOT_CAPTURE(Duration.ZERO),
        MORE_READY(Duration.ofSeconds(5)),
        BALANCE(Duration.ofSeconds(10));

        private final long delayMillis;

        Reason(Duration delay) {
            delayMillis = delay.toMillis();
        }

        Duration delay() {
            return Duration.ofMillis(delayMillis);
        }
    }

    private Placement() {}

    static Optional<Candidate> best(List<Candidate> candidates) {
        return candidates.stream()
                .max(Comparator.<Candidate, LocalNode.Readiness>comparing(candidate -> candidate.replica.readiness())
                        .thenComparingInt(candidate -> candidate.replica.completeTables())
                        .thenComparingLong(candidate -> -candidate.load));
    }

    /** Empty if the store should stay with its leader. */
    static Optional<Reason> reasonToMove(Candidate leader, Candidate other) {
        int gain = other.replica.readiness().compareTo(leader.replica.readiness());
        if (gain > 0) {
            return Optional.of(
                    leader.replica.readiness() == LocalNode.Readiness.NONE ? Reason.CANNOT_CAPTURE : Reason.MORE_READY);
        }
        boolean balances = gain == 0
                && leader.load - other.load > 1
                && other.replica.completeTables() >= leader.replica.completeTables();
        return balances ? Optional.of(Reason.BALANCE) : Optional.empty();
    }
}
