package dev.cistern.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.transport.Member;
import dev.cistern.cluster.transport.MemberTls;
import dev.cistern.cluster.transport.RpcServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetryingTransportTest {
    private static final UUID GROUP = new UUID(1, 2);
    private static final String SECRET = "the cluster's own secret";
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final byte[] CHANGE = {1};

    @TempDir
    Path folder;

    @AfterEach
    void stopFailing() {
        CodeInjectionForTesting.remove(GrpcServicesImpl.GRPC_SEND_SERVER_REQUEST);
    }

    @Test
    void bothFollowersGetEntriesAfterASendToOneHasFailed() throws IOException {
        List<Member> members = List.of(memberOnFreePort("a"), memberOnFreePort("b"), memberOnFreePort("c"));
        try (RaftNode a = nodeOf(members.get(0));
                RaftNode b = nodeOf(members.get(1));
                RaftNode c = nodeOf(members.get(2))) {
            List<Division> divisions = List.of(start(a, members), start(b, members), start(c, members));
            Division leader = awaitLeader(divisions);
            AtomicInteger sends = new AtomicInteger();
            CodeInjectionForTesting.put(GrpcServicesImpl.GRPC_SEND_SERVER_REQUEST, (from, to, request) -> {
                if (sends.incrementAndGet() == 1) {
                    throw new IllegalStateException("The call was half-closed");
                }
                return false;
            });

            leader.propose(0, CHANGE);
            long last = leader.propose(0, CHANGE).index();

            assertThat(sends).hasValueGreaterThan(1);
            assertThat(divisions)
                    .allSatisfy(division ->
                            assertThat(division.machine().whenApplied(last)).succeedsWithin(TIMEOUT));
        }
    }

    private static Member memberOnFreePort(String name) throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return new Member(name, "127.0.0.1:" + socket.getLocalPort());
        }
    }

    private RaftNode nodeOf(Member member) {
        return new RaftNode(
                new ClusterConfig(member, List.of(member), SECRET),
                folder.resolve(member.name()),
                new MemberTls(SECRET),
                new RpcServer().definition());
    }

    private Division start(RaftNode node, List<Member> voters) {
        return node.start(
                GROUP,
                voters,
                new GroupStateMachine(
                        GROUP,
                        new EmptyState(),
                        node.folderOf(GROUP),
                        new Transfers(folder.resolve("transfers"), member -> null),
                        new SerialTask("download", Runnable::run)));
    }

    /** Waits until every member follows the leader, so that no election is under way. */
    private static Division awaitLeader(List<Division> divisions) {
        Deadline deadline = Deadline.after(TIMEOUT);
        do {
            for (Division division : divisions) {
                if (division.leadsInTerm() > 0
                        && divisions.stream().allMatch(other -> other.leader().equals(division.leader()))) {
                    return division;
                }
            }
        } while (deadline.pause());
        throw new AssertionError("No member was elected");
    }
}
