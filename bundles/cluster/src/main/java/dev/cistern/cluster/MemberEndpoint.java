package dev.cistern.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.raft.RaftContext;
import dev.cistern.cluster.settings.Change;
import dev.cistern.cluster.settings.SharedSettings;
import dev.cistern.cluster.stores.Replicas;
import dev.cistern.cluster.transport.Member;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.osgi.annotation.bundle.Export;

/** Answers the calls of other members. Thread-safe. */
record MemberEndpoint(RaftContext context, SharedSettings settings, Replicas replicas, LocalNode node)
        implements MemberService {
    /** The service for a forwarded request. It refuses one for a store that this member does not lead, so that the caller tries the next leader. */
    Administration administration(String store) {
        if (!store.isEmpty()) {
            settings.catchUp();
            if (!replicas.leads(store)) {
                throw new NoLeaderException("The store " + store + " is changing its leader", "Try again");
            }
        }
        return node.administration();
    }

    @Override
    public MemberReport report() {
        Peers.Roster roster = settings.roster();
        Map<UUID, MemberReport.GroupReport> groups = new HashMap<>(replicas.reports());
        settings.group().ifPresent(group -> groups.put(group.id(), group.report()));
        Peers peers = context.peers();
        Optional<String> problem = peers.removal()
                .or(() -> roster.cluster() == null ? Optional.empty() : peers.lackOfMajority())
                .map(CisternException::getMessage)
                .or(() -> settings.group().map(group -> group.report().problem()))
                .or(() -> roster.cluster() == null
                        ? Optional.ofNullable(settings.notJoined().getMessage())
                        : Optional.empty());
        return new MemberReport(
                peers.self(),
                roster.cluster(),
                roster.cluster() == null && replicas.hasOwnLogs(),
                roster.index(),
                roster.members(),
                groups,
                problem.orElse(null));
    }

    @Override
    public Outcome propose(UUID group, long base, byte[] change) {
        return context.group(group).proposeFor(base, change);
    }

    @Override
    public void release(UUID group, Member member, boolean isNew) {
        if (group.equals(settings.roster().cluster())) {
            enrol(member, isNew);
        }
        context.group(group).voters().release(member);
    }

    @Override
    public void admit(UUID group, Member member) {
        settings.catchUp();
        context.group(group).voters().admit(member);
    }

    @Override
    public Export exportState(UUID group, long from) {
        return context.group(group).export(from);
    }

    @Override
    public Set<TableId> exportableTables(String store) {
        return node.rows(store).map(KeptRows::exportableTables).orElse(Set.of());
    }

    @Override
    public Export exportRows(String store) {
        KeptRows rows = node.rows(store)
                .orElseThrow(
                        () -> CisternException.retry("The leader's kept rows are closed", "Start its rows bundle"));
        return context.transfers().export(0, 0, rows::export);
    }

    @Override
    public byte[] read(UUID export, String file, long position) {
        return context.transfers().read(export, file, position);
    }

    @Override
    public void endExport(UUID export) {
        context.transfers().end(export);
    }

    private void enrol(Member member, boolean isNew) {
        Peers peers = context.peers();
        Optional<Member> namesake = peers.members().stream()
                .filter(known -> known.name().equals(member.name()))
                .findAny();
        if (namesake.isEmpty() && !isNew) {
            throw CisternException.retry(
                    "The member " + member.name() + " was removed from the cluster",
                    "Restart it with an empty folder of logs");
        }
        if (namesake.filter(known -> !known.equals(member) && !peers.isDown(known))
                .isPresent()) {
            throw CisternException.retry(
                    "A member named " + member.name() + " is running at "
                            + namesake.get().address(),
                    "Stop it, or choose another CISTERN_NODE");
        }
        settings.commit(new Change.SetMember(member.name(), member.address()));
    }
}
