package dev.cistern.cluster.members;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.cluster.transport.Member;
import dev.cistern.cluster.transport.RpcClient;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the other members for their reports, and keeps the latest. Reports guide joins and handovers, and give the status. Thread-safe. */
public final class Peers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** The cluster's id, which is null until this member has joined, and its members as of an index of the settings. */
    public record Roster(@Nullable UUID cluster, long index, List<Member> members) {
        /** The members as of the newest settings, here or in a report. */
        List<Member> newestMembers(Stream<MemberReport> reports) {
            return reports.filter(report -> report.settingsIndex() > index)
                    .max(Comparator.comparingLong(MemberReport::settingsIndex))
                    .map(MemberReport::members)
                    .orElse(members);
        }

        /** The members to ask for reports. One that is empty or was away must find a leader that joined meanwhile. */
        List<Member> toAsk(Stream<MemberReport> reports) {
            return Stream.concat(members.stream(), newestMembers(reports).stream())
                    .distinct()
                    .toList();
        }
    }

    private final class Peer {
        final Member member;
        final SerialTask polling;
        volatile @Nullable MemberReport lastReport;

        /** Null while the member answers, and before it is first asked. */
        volatile @Nullable String failure;

        Peer(Member member) {
            this.member = member;
            polling = new SerialTask("The member " + member.name(), workers);
        }

        Optional<MemberReport> report() {
            return failure == null ? Optional.ofNullable(lastReport) : Optional.empty();
        }
    }

    private final Member self;
    private final RpcClient rpc;
    private final Executor workers;
    private final Supplier<Roster> roster;
    private final Consumer<Member> onReturn;
    private final Map<Member, Peer> peers = new ConcurrentHashMap<>();

    /** {@code onReturn} is called when a member answers again. */
    public Peers(Member self, RpcClient rpc, Executor workers, Supplier<Roster> roster, Consumer<Member> onReturn) {
        this.self = self;
        this.rpc = rpc;
        this.workers = workers;
        this.roster = roster;
        this.onReturn = onReturn;
    }

    public Member self() {
        return self;
    }

    public List<Member> members() {
        return roster.get().members();
    }

    /** The members apart from this one. */
    public Stream<Member> others() {
        return members().stream().filter(member -> !member.equals(self));
    }

    public MemberService serviceOf(Member member) {
        return rpc.proxy(MemberService.class, member);
    }

    public void poll() {
        List<Member> others = roster.get().toAsk(reports()).stream()
                .filter(member -> !member.equals(self))
                .toList();
        peers.keySet().stream().filter(former -> !others.contains(former)).forEach(former -> {
            peers.remove(former);
            rpc.disconnect(former);
        });
        for (Member member : others) {
            Peer peer = peers.computeIfAbsent(member, Peer::new);
            peer.polling.startIfIdle(() -> ask(peer));
        }
    }

    /** Empty unless the member answers. */
    public Optional<MemberReport> reportOf(Member member) {
        return Optional.ofNullable(peers.get(member)).flatMap(Peer::report);
    }

    public Optional<MemberReport> lastReportOf(Member member) {
        return Optional.ofNullable(peers.get(member)).map(peer -> peer.lastReport);
    }

    public Stream<MemberReport> reports() {
        return peers.values().stream().flatMap(peer -> peer.report().stream());
    }

    public Optional<MemberReport.GroupReport> reportOf(Member member, UUID group) {
        return reportOf(member).map(report -> report.groups().get(group));
    }

    /** Why a member does not answer; empty if it does, or has not been asked yet. */
    public Optional<String> failureOf(Member member) {
        return Optional.ofNullable(peers.get(member)).map(peer -> peer.failure);
    }

    public boolean isDown(Member member) {
        return failureOf(member).isPresent();
    }

    /** The other member that says it leads a group, in the latest term. */
    public Optional<Member> leaderOf(UUID group) {
        ToLongFunction<MemberReport> term =
                report -> Optional.ofNullable(report.groups().get(group))
                        .map(MemberReport.GroupReport::leadsInTerm)
                        .orElse(0L);
        return reports()
                .filter(report -> term.applyAsLong(report) > 0)
                .max(Comparator.comparingLong(term))
                .map(MemberReport::member);
    }

    /** Present if this member has been removed, as far as the newest settings known here say. */
    public Optional<CisternException> removal() {
        Roster own = roster.get();
        List<Member> latest = own.cluster() == null ? own.members() : own.newestMembers(reports());
        return latest.stream().anyMatch(member -> member.name().equals(self.name()))
                ? Optional.empty()
                : Optional.of(CisternException.retry(
                        "This member was removed from the cluster",
                        "Stop it; or, to let it join again, restart it with an empty folder of logs"));
    }

    /** Present if too few members answer for anything to be committed. */
    public Optional<NoLeaderException> lackOfMajority() {
        List<Member> all = members();
        List<String> down = all.stream().filter(this::isDown).map(Member::name).toList();
        return 2 * down.size() < all.size()
                ? Optional.empty()
                : Optional.of(new NoLeaderException(
                        "There is no majority: of " + all.size() + " members, " + self.name() + " cannot reach "
                                + String.join(", ", down),
                        "Start them, or repair the network; cdc:cluster shows why they do not answer"));
    }

    @Override
    public void close() {
        peers.values().forEach(peer -> peer.polling.close());
    }

    private void ask(Peer peer) {
        try {
            peer.lastReport = checked(
                    peer.member,
                    rpc.proxy(MemberService.class, peer.member, "", TIMEOUT).report());
            if (peer.failure != null) {
                LOG.info("The member {} answers", peer.member.name());
                peer.failure = null;
                onReturn.accept(peer.member);
            }
        } catch (CisternException e) {
            if (peer.failure == null && !Thread.currentThread().isInterrupted()) {
                LOG.warn("{}", e.getMessage());
            }
            peer.failure = e.getMessage();
            rpc.disconnect(peer.member);
        }
    }

    private MemberReport checked(Member expected, MemberReport report) {
        UUID cluster = roster.get().cluster();
        if (!report.member().equals(expected)) {
            throw CisternException.retry(
                    "The member at " + expected.address() + " calls itself " + report.member() + ", and not "
                            + expected,
                    "Correct CISTERN_CLUSTER or CISTERN_NODE");
        }
        if (cluster != null && report.cluster() != null && !cluster.equals(report.cluster())) {
            throw CisternException.retry(
                    "The member " + expected.name() + " belongs to another cluster",
                    "Restart the outdated members with empty folders of logs");
        }
        return report;
    }
}
