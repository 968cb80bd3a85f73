package dev.cistern.cluster.raft;

import dev.cistern.cluster.members.ClusterConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up, where its defaults do not suit many small groups in a small heap. */
final class RaftSettings {
    /** A follower that hears nothing for between this and twice this starts an election. Heartbeats come at half of it. */
    static final Duration ELECTION_TIMEOUT = Duration.ofMillis(1500);

    private static final SizeInBytes APPEND_BYTES = SizeInBytes.valueOf(Entry.MAX_BYTES + (4 << 10));

    /** Ratis keeps a group's newest segments on the heap. */
    private static final SizeInBytes SEGMENT_BYTES = SizeInBytes.valueOf("1MB");

    private static final int CACHED_SEGMENTS = 2;
    private static final long ENTRIES_BETWEEN_SNAPSHOT_CHECKS = 16;

    private RaftSettings() {}

    static RaftProperties of(ClusterConfig config) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new RetryingTransport());
        GrpcConfigKeys.Server.setPort(properties, config.self().port());
        if (config.isOnLoopback()) {
            GrpcConfigKeys.Server.setHost(properties, config.self().host());
        }
        GrpcConfigKeys.setFlowControlWindow(properties, SizeInBytes.valueOf("4MB"));
        setTimeouts(properties);
        setLog(properties);
        RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
        return properties;
    }

    private static void setTimeouts(RaftProperties properties) {
        long millis = ELECTION_TIMEOUT.toMillis();
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(millis));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * millis));
        // A new group has one voter, which need not wait. In an existing group, the pre-vote protects the leader.
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(200));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(500));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(3 * millis));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2 * millis));
        // On a busy machine timers are often late, and Ratis would then put off the election.
        RaftServerConfigKeys.setSleepDeviationThreshold(properties, millis(millis));
        // By default Ratis shuts down for good after a pause of a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(10_000, TimeUnit.DAYS));
        // The default grows to 5 seconds, during which a member that has come back would start elections.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "5ms,10, 250ms," + Integer.MAX_VALUE / 2);
        // No request is ever sent twice under the same id.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(millis));
    }

    private static void setLog(RaftProperties properties) {
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, APPEND_BYTES);
        RaftServerConfigKeys.Log.setWriteBufferSize(
                properties, SizeInBytes.valueOf(APPEND_BYTES.getSize() + Long.BYTES));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SEGMENT_BYTES);
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf("128KB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, CACHED_SEGMENTS);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(
                properties, SizeInBytes.valueOf(CACHED_SEGMENTS * SEGMENT_BYTES.getSize()));
        // LogCompaction decides when a snapshot is due, and the follower fetches only the files that it lacks.
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, ENTRIES_BETWEEN_SNAPSHOT_CHECKS);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
