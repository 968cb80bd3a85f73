package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.transport.Member;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Changes the voters of a group that this member leads, one change at a time. Thread-safe. */
public final class Voters {
    private final Peers peers;
    private final Supplier<Division> division;
    private final ReentrantLock changing = new ReentrantLock(true);

    Voters(Peers peers, Supplier<Division> division) {
        this.peers = peers;
        this.division = division;
    }

    /** Whether a majority of the cluster's members vote, so that what the group commits survives the loss of a minority. */
    public boolean areMajority() {
        return isMajority(division.get().voters());
    }

    public boolean areChanging() {
        return changing.isLocked();
    }

    /** See {@link MemberService#release}. */
    public void release(Member member) {
        if (division.get().voters().contains(member)) {
            change(voters ->
                    voters.stream().filter(voter -> !voter.equals(member)).toList());
        }
        // The member discards its log next, so a deposed leader's word that it is no voter would not do.
        division.get().propose(0, new byte[0]);
    }

    /** See {@link MemberService#admit}. */
    public void admit(Member member) {
        if (!peers.members().contains(member)) {
            throw CisternException.retry(
                    "The leader does not know " + member + " as a member", "Wait until it has joined the cluster");
        }
        change(voters ->
                Stream.concat(voters.stream(), Stream.of(member)).distinct().toList());
    }

    /** A leader that has been removed hands over instead, and its successor drops it. */
    void dropFormerMembers() {
        List<Member> voters = division.get().voters();
        List<Member> remaining = membersAmong(voters);
        if (remaining.size() < voters.size()
                && remaining.contains(peers.self())
                && isMajority(remaining)
                && !areChanging()) {
            change(this::membersAmong);
        }
    }

    private void change(UnaryOperator<List<Member>> next) {
        changing.lock();
        try {
            Division running = division.get();
            running.setVoters(next.apply(running.voters()));
        } finally {
            changing.unlock();
        }
    }

    private List<Member> membersAmong(List<Member> voters) {
        return voters.stream().filter(peers.members()::contains).toList();
    }

    private boolean isMajority(List<Member> voters) {
        return 2 * membersAmong(voters).size() > peers.members().size();
    }
}
