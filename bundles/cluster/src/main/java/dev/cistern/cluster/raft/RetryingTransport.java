package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ratis's gRPC transport, except that a leader goes on sending to a follower after an exception. Ratis 3.2.2 never restarts a log
 * appender that has failed, so the follower would get nothing until the next election.
 */
final class RetryingTransport implements RpcType {
    private static final Logger LOG = LoggerFactory.getLogger(RetryingTransport.class);
    private static final Duration RETRY_DELAY = Duration.ofMillis(250);

    /** To the follower, a failed send looks like a lost message, which Raft repairs. */
    private static final class RetryingAppender extends GrpcLogAppender {
        RetryingAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
            super(server, leader, follower);
        }

        @Override
        public void run() {
            String lastCause = "";
            while (isRunning() && !Thread.currentThread().isInterrupted()) {
                try {
                    super.run();
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    String cause = CisternException.rootOf(e).toString();
                    if (isRunning() && !cause.equals(lastCause)) {
                        RetryingTransport.LOG.warn(
                                "Sending to the member {} has failed, and is tried again: {}", getFollowerId(), cause);
                    }
                    lastCause = cause;
                    LockSupport.parkNanos(RETRY_DELAY.toNanos());
                }
            }
        }
    }

    /** Ratis instantiates a transport by this name. */
    @Override
    public String name() {
        return RetryingTransport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new GrpcFactory(parameters) {
            @Override
            public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
                return new RetryingAppender(server, leader, follower);
            }
        };
    }
}
