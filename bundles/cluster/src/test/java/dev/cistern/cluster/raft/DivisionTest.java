package dev.cistern.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.SerialTask;
import dev.cistern.cluster.transport.Member;
import dev.cistern.cluster.transport.MemberTls;
import dev.cistern.cluster.transport.RpcServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.util.AutoCloseableLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DivisionTest {
    private static final UUID GROUP = new UUID(1, 1);
    private static final Member SELF = new Member("a", "127.0.0.1:0");
    private static final String SECRET = "the cluster's own secret";
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    /** Ratis joins its eviction thread while holding the log's write lock, which that thread may be waiting for. */
    @Test
    void aStopEndsTheCacheEvictionBeforeItTakesTheLockOfTheLog(@TempDir Path folder)
            throws IOException, InterruptedException {
        ClusterConfig config = new ClusterConfig(SELF, List.of(SELF), SECRET);
        try (RaftNode node = new RaftNode(config, folder, new MemberTls(SECRET), new RpcServer().definition())) {
            GroupStateMachine machine = new GroupStateMachine(
                    GROUP,
                    new EmptyState(),
                    node.folderOf(GROUP),
                    new Transfers(folder.resolve("transfers"), member -> null),
                    new SerialTask("download", Runnable::run));
            // Without voters there is no election, so nothing but the stop needs the lock.
            Division division = node.start(GROUP, List.of(), machine);
            Thread eviction = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().endsWith("AwaitToRun"))
                    .findAny()
                    .orElseThrow();
            RaftLogBase log = (RaftLogBase)
                    node.server().getDivision(RaftGroupId.valueOf(GROUP)).getRaftLog();

            CompletableFuture<Void> stopped;
            try (AutoCloseableLock held = log.writeLock()) {
                stopped = CompletableFuture.runAsync(division::stop);
                eviction.join(TIMEOUT.toMillis());
                assertThat(eviction.isAlive()).isFalse();
            }

            assertThat(stopped).succeedsWithin(TIMEOUT);
        }
    }
}
