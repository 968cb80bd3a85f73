package dev.cistern.cluster;

import dev.cistern.api.admin.ClusterStatus;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.members.Peers;
import dev.cistern.cluster.settings.SharedState;
import dev.cistern.cluster.transport.Member;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Puts the members' reports together into the status that users see. */
record ClusterReport(Peers peers, MemberReport own, Optional<SharedState> state) {
    ClusterStatus toStatus() {
        boolean ready = peers.removal().isEmpty() && statusOf(own.member()).state() == ClusterStatus.MemberState.UP;
        return new ClusterStatus(
                own.member().name(),
                ready,
                own.problem(),
                peers.members().stream().map(this::statusOf).toList());
    }

    private ClusterStatus.MemberStatus statusOf(Member member) {
        Optional<MemberReport> last = lastReportOf(member);
        boolean isDown = last.isEmpty() || peers.isDown(member);
        List<ClusterStatus.ReplicaStatus> replicas = last.stream()
                .flatMap(report -> state.stream()
                        .flatMap(shared -> shared.stores().entrySet().stream())
                        .map(store -> statusOf(
                                report, store.getKey(), store.getValue().id(), isDown)))
                .toList();
        boolean isJoining = replicas.stream().anyMatch(replica -> replica.role() == ClusterStatus.Role.JOINING)
                || last.map(report -> report.cluster() == null
                                ? null
                                : report.groups().get(report.cluster()))
                        .filter(MemberReport.GroupReport::counted)
                        .isEmpty();
        return new ClusterStatus.MemberStatus(
                member.name(),
                member.address(),
                isDown
                        ? ClusterStatus.MemberState.DOWN
                        : isJoining ? ClusterStatus.MemberState.JOINING : ClusterStatus.MemberState.UP,
                peers.failureOf(member)
                        .or(() -> last.map(MemberReport::problem))
                        .orElse(null),
                replicas);
    }

    private ClusterStatus.ReplicaStatus statusOf(MemberReport member, String store, UUID id, boolean isDown) {
        Optional<MemberReport.GroupReport> group =
                Optional.ofNullable(member.groups().get(id));
        long nextOffset = nextOffsetOf(member, id);
        long newest = peers.members().stream()
                .flatMap(other -> lastReportOf(other).stream())
                .mapToLong(other -> nextOffsetOf(other, id))
                .reduce(nextOffset, Math::max);
        ClusterStatus.Role role = group.filter(MemberReport.GroupReport::counted)
                .map(counted ->
                        counted.leadsInTerm() > 0 && !isDown ? ClusterStatus.Role.LEADER : ClusterStatus.Role.FOLLOWER)
                .orElse(ClusterStatus.Role.JOINING);
        Optional<String> error = group.map(MemberReport.GroupReport::problem)
                .or(() -> group.map(MemberReport.GroupReport::replica).map(MemberReport.ReplicaReport::problem));
        return new ClusterStatus.ReplicaStatus(store, role, nextOffset, newest - nextOffset, error.orElse(null));
    }

    private Optional<MemberReport> lastReportOf(Member member) {
        return member.equals(own.member()) ? Optional.of(own) : peers.lastReportOf(member);
    }

    private static long nextOffsetOf(MemberReport member, UUID group) {
        return Optional.ofNullable(member.groups().get(group))
                .map(MemberReport.GroupReport::replica)
                .map(MemberReport.ReplicaReport::nextOffset)
                .orElse(0L);
    }
}
