package dev.cistern.storage.mvstore;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.disk.ConsumerFile;
import dev.cistern.storage.mvstore.disk.SegmentInfo;
import dev.cistern.storage.mvstore.disk.Segments;
import dev.cistern.storage.mvstore.write.Head;
import java.time.InstantSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A log's background work: retention, and rewriting segments that small commits have left mostly empty. */
final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    private final Segments segments;
    private final Head head;
    private final ConsumerFile consumers;
    private final InstantSource clock;
    private volatile boolean closed;
    private volatile @Nullable String fault;

    Upkeep(Segments segments, Head head, ConsumerFile consumers, InstantSource clock) {
        this.segments = segments;
        this.head = head;
        this.consumers = consumers;
        this.clock = clock;
    }

    /** Why the last round failed; null if it did not. */
    @Nullable
    String fault() {
        return fault;
    }

    synchronized void run(LogOptions options) {
        if (closed) {
            return;
        }
        try {
            segments.closeIdle();
            // First, since it makes the room that the rest may need.
            expire(options);
            head.rollIfDue();
            segments.noteEnd(head.checkpoint().nextOffset());
            segments.sealed().stream()
                    .filter(segment -> !segment.dense())
                    .findFirst()
                    .ifPresent(segment -> segments.rewrite(segment, () -> closed));
            fault = null;
        } catch (RuntimeException | OutOfMemoryError e) {
            String message = CisternException.of(e).getMessage();
            if (!closed && !Objects.equals(message, fault)) {
                LOG.warn("Upkeep of a log failed: {}", message, e);
            }
            fault = message;
        }
    }

    /** Cancels a rewrite, and waits for the round to end. */
    void close() {
        closed = true;
        synchronized (this) {
            fault = null;
        }
    }

    private void expire(LogOptions options) {
        long oldestKeptMillis = clock.millis() - options.retentionTime().toMillis();
        for (SegmentInfo oldest : segments.sealed()) {
            synchronized (consumers) {
                boolean expired = oldest.lastStoredMillis() < oldestKeptMillis
                        && consumers.offsets().values().stream().allMatch(wanted -> wanted >= oldest.nextOffset());
                if (!expired && segments.sizeBytes() <= options.retentionBytes()) {
                    return;
                }
                segments.remove(oldest);
            }
        }
    }
}
