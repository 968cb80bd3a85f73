package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.transport.Member;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.ratis.server.protocol.TermIndex;

/** One Raft group as this member uses it. Its owner calls {@link #maintain} regularly, from one thread at a time. Any thread may call the rest. */
public final class Group implements AutoCloseable {
    /** Longer than an election takes. */
    public static final Duration LEADER_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration READ_INDEX_TIMEOUT = Duration.ofSeconds(1);
    private static final byte[] NO_CHANGE = {};
    private static final String LATE = "The change was held up";

    private final UUID id;
    private final ReplicatedState state;
    private final RaftContext context;
    private final Peers peers;
    private final GroupLifecycle lifecycle;
    private final Voters voters;
    private final LateProposals late = new LateProposals(System::nanoTime);
    private volatile Deadline cutOff = Deadline.after(LEADER_TIMEOUT);

    /** The label names the group in the container's log, such as {@code Store shop}. */
    public Group(UUID id, String label, ReplicatedState state, RaftContext context) {
        this.id = id;
        this.state = state;
        this.context = context;
        peers = context.peers();
        lifecycle = new GroupLifecycle(id, label, state, context);
        voters = new Voters(peers, this::requireDivision);
        context.groups().put(id, this);
    }

    public UUID id() {
        return id;
    }

    /** Makes this member the group's first voter. Nobody else may have founded it. */
    public void found() {
        lifecycle.found();
    }

    public void maintain() {
        if (hasContact()) {
            cutOff = Deadline.after(LEADER_TIMEOUT);
        }
        lifecycle.maintain();
        if (leadsInTerm() > 0) {
            voters.dropFormerMembers();
        }
    }

    /** The timer calls it for every group. It does not wait. */
    public void tick() {
        late.sample(commitIndex());
    }

    /** Changes the voters, while this member leads. */
    public Voters voters() {
        return voters;
    }

    /** 0 unless this member leads. */
    public long leadsInTerm() {
        return lifecycle.division().map(Division::leadsInTerm).orElse(0L);
    }

    public boolean hasLease(long term) {
        return lifecycle
                .division()
                .filter(running -> running.hasLease() && running.leadsInTerm() == term)
                .isPresent();
    }

    /** The leader, if it can be reached. */
    public Optional<Member> leader() {
        return lifecycle
                .division()
                .filter(Division::isCounted)
                .flatMap(Division::leader)
                .filter(member -> !peers.isDown(member))
                .or(() -> peers.leaderOf(id));
    }

    /** Whether this member has followed no leader for longer than an election takes. */
    public boolean isCutOff() {
        return !hasContact() && cutOff.hasPassed();
    }

    public MemberReport.GroupReport report() {
        Optional<Division> running = lifecycle.division();
        return new MemberReport.GroupReport(
                leadsInTerm(),
                running.map(Division::voters).orElse(List.of()),
                running.filter(Division::isCounted).isPresent(),
                hasContact() && running.filter(Division::hasAppliedNearlyAll).isPresent(),
                lifecycle.problem().orElse(null),
                null);
    }

    /** Commits a change as the leader of a term, or of any term if that is 0. */
    public MemberService.Outcome proposeAsLeader(long term, byte[] change) {
        Division running = requireDivision();
        if (running.leadsInTerm() == 0) {
            throw Division.notLeading();
        }
        return running.propose(term, change);
    }

    /** See {@link MemberService#propose}. */
    public MemberService.Outcome proposeFor(long base, byte[] change) {
        return late.isLate(base) ? new MemberService.Outcome(0, LATE) : proposeAsLeader(0, change);
    }

    /** Commits a change through the leader, and waits until it is applied here. It may be committed twice. Returns its refusal, or an empty string. */
    public String propose(byte[] change) {
        return propose(Long.MAX_VALUE, change);
    }

    /** Like {@link #propose}, but it fails if the change has been {@linkplain LateProposals held up}. */
    public void proposePromptly(byte[] change) {
        if (!propose(late.baseOf(commitIndex()), change).isEmpty()) {
            throw behind();
        }
    }

    private String propose(long base, byte[] change) {
        Deadline deadline = Deadline.after(LEADER_TIMEOUT);
        MemberService.Outcome outcome = onLeader(
                deadline,
                failure -> failure.kind() == CisternException.Kind.TRANSIENT,
                leader -> leader.equals(peers.self())
                        ? proposeFor(base, change)
                        : peers.serviceOf(leader).propose(id, base, change));
        Division running = lifecycle.division().orElseThrow(this::behind);
        if (!Deadline.after(CATCH_UP_TIMEOUT).await(running.machine().whenApplied(outcome.index()))) {
            throw behind();
        }
        return outcome.refusal();
    }

    /** Runs a request with the leader, and again after a failure that the predicate accepts. */
    public <T> T onLeader(Deadline deadline, Predicate<CisternException> mayRepeat, Function<Member, T> request) {
        while (true) {
            requireMember();
            try {
                return request.apply(leader().orElseThrow(this::noLeader));
            } catch (CisternException e) {
                if (!mayRepeat.test(e)
                        || (leader().isEmpty() && peers.lackOfMajority().isPresent())
                        || !deadline.pause()) {
                    throw e;
                }
            }
        }
    }

    /** Waits until this member has all that was committed before the call, which takes a write. */
    public void requireCurrent() {
        propose(NO_CHANGE);
    }

    /** Like {@link #requireCurrent}, but it takes no write, and returns if there is no leader to ask. */
    public void catchUp() {
        requireMember();
        Deadline deadline = Deadline.after(CATCH_UP_TIMEOUT);
        while (!tryToCatchUp()) {
            if ((leader().isEmpty() && peers.lackOfMajority().isPresent()) || !deadline.pause()) {
                if (leader().isPresent() || state.appliedIndex() < 0) {
                    throw behind();
                }
                return;
            }
        }
    }

    /** Asks the leader once how far this member must be, and waits briefly for that. */
    public boolean tryToCatchUp() {
        return lifecycle
                .division()
                .filter(running -> running.isCounted()
                        && running.leader()
                                .filter(member -> !peers.isDown(member))
                                .isPresent())
                .filter(running -> running.catchUp(Deadline.after(READ_INDEX_TIMEOUT)))
                .isPresent();
    }

    /** The members that could take over from this leader at once. */
    public List<Member> possibleSuccessors() {
        return lifecycle.division().map(Division::caughtUpFollowers).orElse(List.of()).stream()
                .filter(member -> peers.reportOf(member, id)
                        .filter(MemberReport.GroupReport::inContact)
                        .isPresent())
                .toList();
    }

    /** Returns false if the other member has not taken over. */
    public boolean handOverTo(Member successor) {
        return lifecycle
                .division()
                .filter(running -> running.handOverTo(successor))
                .isPresent();
    }

    /** Exports the state as a Raft snapshot. The state may be ahead of the snapshot's index, but never behind it. */
    public MemberService.Export export(long from) {
        TermIndex boundary = requireDivision().machine().boundary();
        return context.transfers()
                .export(boundary.getTerm(), boundary.getIndex(), target -> state.export(from, target));
    }

    public NoLeaderException noLeader() {
        return peers.lackOfMajority()
                .orElseGet(() -> new NoLeaderException(
                        "No member leads yet", "Try again; if this lasts, cdc:cluster shows why"));
    }

    @Override
    public void close() {
        context.groups().remove(id, this);
        lifecycle.close();
    }

    private long commitIndex() {
        return lifecycle.division().map(Division::commitIndex).orElse(-1L);
    }

    private boolean hasContact() {
        return lifecycle
                .division()
                .filter(Division::isCounted)
                .flatMap(Division::leader)
                .isPresent();
    }

    private Division requireDivision() {
        return lifecycle.division().orElseThrow(Division::notLeading);
    }

    private void requireMember() {
        peers.removal().ifPresent(removed -> {
            throw removed;
        });
    }

    private CisternException behind() {
        return CisternException.retry(
                "The member " + peers.self().name() + " is still catching up with the others",
                "Try again, or ask another member");
    }
}
