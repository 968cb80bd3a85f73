package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.Replicator;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.retention.SharedRetention;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import dev.cistern.storage.mvstore.write.CommitBatch;
import dev.cistern.storage.mvstore.write.CommitTarget;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Sends a replicated log's changes through the cluster. Each call returns once its change is applied here. Thread-safe. */
public record ChangeSender(
        Replicator replicator, ActiveSegmentWriter segmentWriter, ReplicatedConsumers consumers, DiskSpace space)
        implements SharedRetention {
    /** The client of an older request may have given up and committed a later offset elsewhere. */
    private static final Duration CONSUMER_RETRY_TIME = Duration.ofSeconds(1);

    /**
     * An empty offset removes the consumer. A member that was behind learns the present offset from its first attempt. It then
     * tries again, unless that would turn a commit that moved the consumer forward into one that moves it back.
     */
    public void changeConsumer(String id, OptionalLong offset) {
        long startNanos = System.nanoTime();
        ConsumerChange first = new ConsumerChange(id, consumers.offsetOf(id), offset);
        ConsumerChange change = first;
        do {
            replicator.replicate(change.encode());
            change = new ConsumerChange(id, consumers.offsetOf(id), offset);
            if (change.from().equals(offset)) {
                return;
            }
        } while ((first.movesBack() || !change.movesBack())
                && System.nanoTime() - startNanos < CONSUMER_RETRY_TIME.toNanos());
        throw CisternException.retry(
                "The offset of the consumer " + id + " was changed by another request while this one waited",
                "Try again");
    }

    @Override
    public void releaseBefore(long offset, boolean evenIfUnread) {
        ByteWriter change = ChangeKind.RETENTION.start().putVarLong(offset).put(evenIfUnread ? 1 : 0);
        try {
            replicator.asLeader().ifPresent(leader -> leader.accept(change.toByteArray()));
        } catch (CisternException leadershipHasEnded) {
            // The next leader's retention decides again.
        }
    }

    /** Returns the target for one writer, which works only during this member's present leadership. */
    public CommitTarget newCommitTarget() {
        return new LeaderTarget(replicator
                .asLeader()
                .orElseThrow(
                        () -> CisternException.retry("This member does not lead the store", "Its leader goes on")));
    }

    private final class LeaderTarget implements CommitTarget {
        private static final int BULK_BATCH_BYTES = 64 << 10;
        private static final int BULK_INTERVAL_FACTOR = 5;

        private final Consumer<byte[]> leader;
        private final BatchCodec codec = new BatchCodec();
        private boolean lastWasBulk;

        LeaderTarget(Consumer<byte[]> leader) {
            this.leader = leader;
        }

        /** Once the writer's first change is applied, so is everything that earlier leaders have committed. */
        @Override
        public ActiveSegmentWriter.InitialState attachWriter() {
            space.requireHeadroom();
            leader.accept(ChangeKind.WRITER_CHANGE.start().toByteArray());
            return segmentWriter.initialState();
        }

        @Override
        public void write(CommitBatch batch) {
            space.requireHeadroom();
            leader.accept(encode(batch));
        }

        /** Each member starts new segments as it applies batches. */
        @Override
        public void afterCommit() {}

        /** The Raft log cannot be cut during a transaction, so an abandoned one must not stay. */
        @Override
        public void detachWriter() {
            if (segmentWriter.hasUnfinishedTransaction()) {
                try {
                    leader.accept(ChangeKind.WRITER_CHANGE.start().toByteArray());
                } catch (CisternException leadershipHasEnded) {
                    // The members discard the transaction when they hear from the next leader.
                }
            }
        }

        @Override
        public LogOptions options() {
            return segmentWriter.options();
        }

        /** Each batch costs every member two syncs and several messages, so a backlog is sent in fewer and larger ones. */
        @Override
        public Duration commitInterval() {
            return options().commitInterval().multipliedBy(lastWasBulk ? BULK_INTERVAL_FACTOR : 1);
        }

        private byte[] encode(CommitBatch batch) {
            byte[] change = codec.encode(batch, options().compress());
            lastWasBulk = change.length >= BULK_BATCH_BYTES;
            return change;
        }
    }
}
