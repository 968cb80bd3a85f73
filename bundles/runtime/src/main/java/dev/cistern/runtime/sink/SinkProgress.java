package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.SinkCoverage;
import dev.cistern.runtime.consumer.ConsumerOffsets;
import dev.cistern.runtime.snapshot.GapRepairs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far a sink has delivered, and its warnings. The target holds the authoritative position. The sink's consumer
 * offset in the log only holds back retention, so it is saved at intervals.
 *
 * <p>The delivery thread changes the progress. Any thread may read the offset and the warnings.
 */
final class SinkProgress {
    private static final Logger LOG = LoggerFactory.getLogger(SinkProgress.class);
    private static final long SAVE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Records that the sink filters out move its position too, but cause at most one commit in this time. */
    private static final long EMPTY_COMMIT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LongSupplier nanoClock;
    private final ChangeLog log;
    private final Leadership leadership;
    private final String consumer;
    private final Map<String, String> warnings = new ConcurrentSkipListMap<>();
    private final String runId = UUID.randomUUID().toString();
    private volatile long offset;
    private volatile @Nullable SinkCoverage coverage;
    private volatile BooleanSupplier gapIsCovered = () -> false;
    private volatile @Nullable Long gapOffset;
    private volatile @Nullable String retryReason;
    private boolean hasCommitted;
    private long savedOffset;
    private long savedAtNanos;
    private long committedAtNanos;

    SinkProgress(ChangeLog log, Leadership leadership, String consumer, LongSupplier nanoClock) {
        this.leadership = leadership;
        this.nanoClock = nanoClock;
        savedAtNanos = nanoClock.getAsLong() - SAVE_INTERVAL_NANOS;
        this.log = log;
        this.consumer = consumer;
        savedOffset = new ConsumerOffsets(log).offsetOf(consumer);
        offset = savedOffset;
    }

    long offset() {
        return offset;
    }

    /** Empty until the sink has connected. */
    Optional<SinkCoverage> coverage() {
        return Optional.ofNullable(coverage);
    }

    void setCoverage(SinkCoverage current) {
        coverage = current;
    }

    /** Notes that delivery stops at a gap. A null table stands for all tables. */
    void stopAtGap(@Nullable TableId table, long gap) {
        gapOffset = gap;
        gapIsCovered = () -> GapRepairs.isCoveredBySnapshot(log, table, gap);
    }

    /** Null unless delivery has stopped at a gap. */
    @Nullable
    Long gapOffset() {
        return gapOffset;
    }

    /** Whether delivery has stopped at a gap, and a snapshot has been requested since. Any thread may ask. */
    boolean canPassGap() {
        try {
            return gapIsCovered.getAsBoolean();
        } catch (CisternException e) {
            LOG.debug("The log of {} cannot be read; its store reports that", consumer, e);
            return false;
        }
    }

    /** Null unless the writer is repeating a request by itself. */
    @Nullable
    String retryReason() {
        return retryReason;
    }

    void setRetryReason(@Nullable String reason) {
        retryReason = reason;
    }

    SinkPosition positionAt(long nextOffset) {
        return new SinkPosition(nextOffset, runId);
    }

    /** Whether another instance of this sink has written the target's position since this instance last committed. */
    boolean isTakenOver(SinkPosition stored) {
        return hasCommitted && !stored.run().equals(runId);
    }

    /** Records that the target has committed everything before an offset. */
    void advanceTo(long delivered) {
        hasCommitted = true;
        committedAtNanos = nanoClock.getAsLong();
        offset = delivered;
        saveIfDue();
    }

    /** Whether to commit an empty batch, only to tell the target that the sink has read up to this offset. */
    boolean isEmptyCommitDue(long nextOffset) {
        return nextOffset > offset && nanoClock.getAsLong() - committedAtNanos >= EMPTY_COMMIT_INTERVAL_NANOS;
    }

    void saveIfDue() {
        if (nanoClock.getAsLong() - savedAtNanos >= SAVE_INTERVAL_NANOS) {
            save();
        }
    }

    void save() {
        if (savedOffset != offset && leadership.isHeld()) {
            savedAtNanos = nanoClock.getAsLong();
            try {
                log.putConsumerOffset(consumer, offset);
                savedOffset = offset;
            } catch (CisternException e) {
                LOG.debug("The offset of {} was not stored, so retention waits longer", consumer, e);
            }
        }
    }

    void warn(String topic, @Nullable String text) {
        warnings.compute(topic, (same, previous) -> text);
    }

    List<String> warnings() {
        return List.copyOf(warnings.values());
    }
}
