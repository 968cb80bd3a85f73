package dev.cistern.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.transport.Member;
import dev.cistern.common.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/** A group while it runs on this member. It puts what Ratis offers in Cistern's terms. Thread-safe. */
final class Division {
    /** Ratis ends a request when its leader steps down, so only a stuck disk or a bug takes this long. */
    private static final Duration STUCK_TIMEOUT = Duration.ofSeconds(60);

    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(3);
    private static final long RESPONSIVE_MILLIS = 10_000;

    /** A member that lacks fewer entries than this counts as caught up. */
    private static final long MAX_LAG_ENTRIES = 200;

    private record Follower(Member member, long silentMillis, long nextIndex) {}

    private interface Request {
        CompletableFuture<RaftClientReply> send() throws IOException;
    }

    private final RaftNode node;
    private final RaftServer.Division division;
    private final GroupStateMachine machine;
    private final RaftGroupId group;

    Division(RaftNode node, RaftServer.Division division, GroupStateMachine machine) {
        this.node = node;
        this.division = division;
        this.machine = machine;
        group = division.getMemberId().getGroupId();
        machine.setOldestNeeded(() -> followers().stream()
                        .filter(follower -> follower.silentMillis < RESPONSIVE_MILLIS)
                        .mapToLong(Follower::nextIndex)
                        .reduce(Long.MAX_VALUE, Math::min)
                - 1);
    }

    GroupStateMachine machine() {
        return machine;
    }

    /** Present if the group must be restarted. */
    Optional<CisternException> failure() {
        return machine.failure()
                .or(() -> division.getInfo().isAlive()
                        ? Optional.empty()
                        : Optional.of(CisternException.retry("Ratis has closed the group", "Cistern starts it again")));
    }

    /** The voters, including those of both configurations during a change. */
    List<Member> voters() {
        return division.getRaftConf().getAllPeers().stream()
                .map(peer -> Member.parse(peer.getId().toString()))
                .distinct()
                .toList();
    }

    boolean isCounted() {
        return division.getRaftConf().getPeer(division.getId()) != null
                && !machine.isInstalling()
                && failure().isEmpty();
    }

    Optional<Member> leader() {
        return Optional.ofNullable(division.getInfo().getLeaderId())
                .filter(id -> failure().isEmpty())
                .map(id -> Member.parse(id.toString()));
    }

    /** The term in which this member leads, once it has applied all entries of earlier terms; otherwise 0. */
    long leadsInTerm() {
        DivisionInfo info = division.getInfo();
        long term = info.getCurrentTerm();
        return info.isLeaderReady()
                        && info.getCurrentTerm() == term
                        && failure().isEmpty()
                ? term
                : 0;
    }

    /** Whether a majority has answered this leader so recently that none of them would vote for another. */
    boolean hasLease() {
        List<Member> voters = voters();
        long recent = followers().stream()
                .filter(follower -> voters.contains(follower.member)
                        && follower.silentMillis < RaftSettings.ELECTION_TIMEOUT.toMillis())
                .count();
        return 2 * (recent + 1) > voters.size();
    }

    long commitIndex() {
        return division.getRaftLog().getLastCommittedIndex();
    }

    boolean hasAppliedNearlyAll() {
        return commitIndex() - division.getInfo().getLastAppliedIndex() < MAX_LAG_ENTRIES;
    }

    /** The followers of this leader that have nearly all of its entries. */
    List<Member> caughtUpFollowers() {
        long committed = commitIndex();
        return followers().stream()
                .filter(follower -> committed - follower.nextIndex < MAX_LAG_ENTRIES
                        && follower.silentMillis < RaftSettings.ELECTION_TIMEOUT.toMillis())
                .map(Follower::member)
                .filter(voters()::contains)
                .toList();
    }

    /** Commits and applies a change, as the leader. An interrupt does not end the wait, so that a writer's changes stay in order. */
    MemberService.Outcome propose(long term, byte[] change) {
        RaftClientReply reply = null;
        for (Entry entry : Entry.allOf(term, change)) {
            CompletableFuture<RaftClientReply> sent =
                    submit(Message.valueOf(entry.encode()), RaftClientRequest.writeRequestType());
            reply = await(sent.copy().orTimeout(STUCK_TIMEOUT.toSeconds(), TimeUnit.SECONDS));
            if (refusalIn(reply).equals(GroupStateMachine.STALE_TERM)) {
                throw notLeading();
            }
        }
        return new MemberService.Outcome(requireNonNull(reply).getLogIndex(), refusalIn(reply));
    }

    /** Waits until this member has applied what its leader had committed at the call. */
    boolean catchUp(Deadline deadline) {
        CompletableFuture<RaftClientReply> read = submit(Message.EMPTY, RaftClientRequest.readRequestType());
        // Ratis skips the check of its leadership for an index that was confirmed before, so a deposed leader would
        // answer.
        return deadline.await(read)
                && read.join().isSuccess()
                && failure().isEmpty()
                && (!division.getInfo().isLeader() || hasLease());
    }

    /** Returns once the new voters have caught up, and the change is committed. */
    void setVoters(List<Member> voters) {
        List<RaftPeer> peers = voters.stream().map(RaftNode::peerOf).toList();
        await(send(() -> node.server()
                .setConfigurationAsync(
                        new SetConfigurationRequest(node.client(), division.getId(), group, node.nextCall(), peers))));
    }

    /** Returns false if the other member has not taken over. */
    boolean handOverTo(Member successor) {
        TransferLeadershipRequest request = new TransferLeadershipRequest(
                node.client(),
                division.getId(),
                group,
                node.nextCall(),
                RaftNode.idOf(successor),
                HANDOVER_TIMEOUT.toMillis());
        return send(() -> node.server().transferLeadershipAsync(request))
                .handle((reply, failure) -> failure == null && reply.isSuccess())
                .join();
    }

    void stop() {
        machine.cancelDownload();
        endCacheEviction();
        node.stop(group);
    }

    static NoLeaderException notLeading() {
        return new NoLeaderException("The member that was asked no longer leads", "Try again");
    }

    /**
     * Ratis closes a log under its write lock, and there waits for the thread that evicts cached segments. That is a deadlock if the
     * thread is waiting for the lock, as it may be after a handover. Ratis has no call that ends the thread, so it is found by its name.
     */
    private void endCacheEviction() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith(division.getMemberId() + "-cacheEviction")) {
                thread.interrupt();
                Threads.joinUninterruptibly(thread);
            }
        }
    }

    private List<Follower> followers() {
        long[] nextIndexes = division.getInfo().getFollowerNextIndices();
        List<ServerRpcProto> contacts =
                division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        // The two lists differ if the role or the voters have just changed.
        if (nextIndexes == null || nextIndexes.length != contacts.size()) {
            return List.of();
        }
        return IntStream.range(0, nextIndexes.length)
                .mapToObj(i -> new Follower(
                        Member.parse(contacts.get(i).getId().getId().toStringUtf8()),
                        contacts.get(i).getLastRpcElapsedTimeMs(),
                        nextIndexes[i]))
                .toList();
    }

    private CompletableFuture<RaftClientReply> submit(Message message, RaftClientRequest.Type type) {
        return send(() -> node.server()
                .submitClientRequestAsync(RaftClientRequest.newBuilder()
                        .setClientId(node.client())
                        .setServerId(division.getId())
                        .setGroupId(group)
                        .setCallId(node.nextCall())
                        .setMessage(message)
                        .setType(type)
                        .build()));
    }

    private static CompletableFuture<RaftClientReply> send(Request request) {
        try {
            return request.send();
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private RaftClientReply await(CompletableFuture<RaftClientReply> request) {
        Throwable cause;
        try {
            RaftClientReply reply = request.join();
            if (reply.isSuccess()) {
                return reply;
            }
            cause = reply.getException();
        } catch (CompletionException e) {
            cause = CisternException.rootOf(e);
        }
        if (cause instanceof TimeoutException) {
            machine.fail(CisternException.retry(
                    "A change was not committed within " + STUCK_TIMEOUT.toSeconds() + " s",
                    "Check the members' disks"));
        }
        throw CisternException.retry(
                        "A majority of the members has not confirmed the change",
                        "Try again; cdc:cluster shows their states")
                .because(cause);
    }

    private static String refusalIn(RaftClientReply reply) {
        return reply.getMessage().getContent().toStringUtf8();
    }
}
