package dev.cistern.runtime.capture;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.runtime.snapshot.AlignedReaders;
import dev.cistern.runtime.snapshot.Snapshots;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The warnings, metrics and lag of a capture, across its attempts. The capture's thread writes them, and any thread may
 * read them.
 */
public final class CaptureHealth {
    /** After this long without a commit or a report that the source is idle, capture counts as stalled. */
    private static final long STALL_MILLIS = 2000;

    /** Older metrics are stale. A reader reports none while it waits for the disk or for its source. */
    private static final long METRICS_MAX_AGE_NANOS = Duration.ofSeconds(20).toNanos();

    private record Sample(long committedMillis, long seenMillis) {}

    private final InstantSource clock;
    private final Map<String, String> warnings = new ConcurrentSkipListMap<>();
    private final Map<String, Long> metrics = new ConcurrentHashMap<>();
    /** The last commit that was read. Null while the source has nothing to send. */
    private volatile @Nullable Sample latest;

    /** Since when the source has been holding changes back; null if it is not. */
    private volatile @Nullable Long heldBackSinceMillis;

    private volatile @Nullable TransactionManager transactions;

    private volatile @Nullable CommitPipeline pipeline;
    private volatile long reportedNanos = System.nanoTime();

    /** The clock is compared with the source's commit times, to compute the lag. */
    public CaptureHealth(InstantSource clock) {
        this.clock = clock;
    }

    void setPipeline(@Nullable CommitPipeline running) {
        pipeline = running;
    }

    public Optional<Snapshots> snapshots() {
        return Optional.ofNullable(pipeline).map(CommitPipeline::snapshots);
    }

    public Optional<AlignedReaders> alignedReaders() {
        return Optional.ofNullable(pipeline).map(CommitPipeline::alignedReaders);
    }

    void setTransactions(@Nullable TransactionManager manager) {
        transactions = manager;
    }

    public List<OpenTransaction> openTransactions() {
        TransactionManager manager = transactions;
        return manager == null ? List.of() : manager.list();
    }

    void reset() {
        warnings.clear();
        metrics.clear();
        latest = null;
        heldBackSinceMillis = null;
    }

    void setHeldBack(@Nullable String reason) {
        warn("held back", reason);
        heldBackSinceMillis = reason == null ? null : requireNonNullElse(heldBackSinceMillis, clock.millis());
    }

    void warn(String topic, @Nullable String text) {
        warnings.compute(topic, (same, previous) -> text);
    }

    void report(String name, long value) {
        metrics.put(name, value);
        reportedNanos = System.nanoTime();
    }

    public boolean hasFreshMetrics() {
        return System.nanoTime() - reportedNanos < METRICS_MAX_AGE_NANOS;
    }

    public Map<String, Long> metrics() {
        return new TreeMap<>(metrics);
    }

    void caughtUp() {
        latest = null;
    }

    public Collection<String> warnings() {
        return warnings.values();
    }

    void recordCommit(long committedMillis) {
        latest = new Sample(committedMillis, clock.millis());
    }

    /** How old the last commit was when it was read. While capture is stalled or held back, the lag grows with the clock. */
    public long lagMillis() {
        Long since = heldBackSinceMillis;
        return Math.max(lastCommitLagMillis(), since == null ? 0 : clock.millis() - since);
    }

    private long lastCommitLagMillis() {
        Sample sample = latest;
        if (sample == null) {
            return 0;
        }
        long now = clock.millis();
        return Math.max(0, (now - sample.seenMillis > STALL_MILLIS ? now : sample.seenMillis) - sample.committedMillis);
    }
}
