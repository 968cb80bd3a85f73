package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.consumer.ConsumerOffsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far a sink has come, and its warnings. The target holds the true position. The sink's consumer in the log only keeps
 * retention away, so it follows at leisure.
 */
final class SinkProgress {
    private static final Logger LOG = LoggerFactory.getLogger(SinkProgress.class);
    private static final long SAVE_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final ChangeLog log;
    private final String consumer;
    private final Map<String, String> warnings = new ConcurrentSkipListMap<>();
    private final String run = UUID.randomUUID().toString();
    private volatile long offset;
    private boolean hasCommitted;
    private long saved;
    private long savedAtNanos = System.nanoTime() - SAVE_PAUSE_NANOS;

    SinkProgress(ChangeLog log, String consumer) {
        this.log = log;
        this.consumer = consumer;
        saved = new ConsumerOffsets(log).offsetOf(consumer);
        offset = saved;
    }

    long offset() {
        return offset;
    }

    SinkPosition at(long nextOffset) {
        return new SinkPosition(nextOffset, run);
    }

    /** Whether another copy of the sink has written this since this one last did. */
    boolean isTakenOverIn(SinkPosition stored) {
        return hasCommitted && !stored.run().equals(run);
    }

    void reach(long delivered) {
        hasCommitted = true;
        offset = delivered;
        saveIfDue();
    }

    void saveIfDue() {
        if (System.nanoTime() - savedAtNanos >= SAVE_PAUSE_NANOS) {
            save();
        }
    }

    void save() {
        if (saved != offset) {
            savedAtNanos = System.nanoTime();
            try {
                log.putConsumer(consumer, offset);
                saved = offset;
            } catch (CisternException e) {
                LOG.debug("The offset of {} was not stored, so retention waits longer", consumer, e);
            }
        }
    }

    void warn(String topic, @Nullable String text) {
        warnings.compute(topic, (same, former) -> text);
    }

    List<String> warnings() {
        return List.copyOf(warnings.values());
    }
}
