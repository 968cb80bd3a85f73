package dev.cistern.storage.mvstore.retention;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A log's background work: retention, and rewriting segments that small commits have left mostly empty. */
public final class LogMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(LogMaintenance.class);

    private final Path folder;
    private final Segments segments;
    private final DiskSpace space;
    private final ActiveSegmentWriter head;
    private final ConsumerFile consumers;
    private final InstantSource clock;
    /** The numbers of the segments whose damage a rewrite has met. */
    private final Set<Long> unfit = new HashSet<>();

    private volatile boolean closed;
    private volatile @Nullable String damage;
    private volatile @Nullable String fault;
    private volatile List<String> outlook = List.of();

    public LogMaintenance(
            Path folder,
            Segments segments,
            DiskSpace space,
            ActiveSegmentWriter head,
            ConsumerFile consumers,
            InstantSource clock) {
        this.folder = folder;
        this.segments = segments;
        this.space = space;
        this.head = head;
        this.consumers = consumers;
        this.clock = clock;
    }

    /** The damage that was met, why the last round failed, and what it saw coming. */
    public List<String> warnings() {
        return Stream.concat(Stream.of(damage, fault).filter(Objects::nonNull), outlook.stream())
                .toList();
    }

    public void note(CorruptFileException found) {
        if (damage == null) {
            LOG.warn("Store {}: {}", folder.getFileName(), found.getMessage(), found);
            damage = found.getMessage();
        }
    }

    public void forgetDamage() {
        damage = null;
    }

    public synchronized void run(LogOptions options) {
        if (closed) {
            return;
        }
        try {
            segments.closeIdle();
            // First, since it makes the room that the rest may need.
            expire(options);
            space.fillReserve();
            lookAhead(options);
            segments.undoFailedChanges();
            head.rollIfDue();
            segments.noteEnd(head.checkpoint().nextOffset());
            segments.sealed().stream()
                    .filter(segment -> !segment.dense() && !unfit.contains(segment.number()))
                    .findFirst()
                    .ifPresent(segment -> rewrite(segment, options));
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
    public void close() {
        closed = true;
        synchronized (this) {
            fault = null;
        }
    }

    private void rewrite(SegmentInfo segment, LogOptions options) {
        try {
            segments.rewrite(segment, options.compress(), () -> closed);
        } catch (CorruptFileException e) {
            unfit.add(segment.number());
            note(e);
        }
    }

    private void lookAhead(LogOptions options) {
        List<String> seen = Stream.concat(
                        CapacityWarnings.ofDisk(
                                folder,
                                folder.toFile().getUsableSpace(),
                                folder.toFile().getTotalSpace()),
                        CapacityWarnings.ofConsumers(segments, consumers.offsets(), options.retentionBytes()))
                .toList();
        seen.stream()
                .filter(warning -> !outlook.contains(warning))
                .forEach(warning -> LOG.warn("Store {}: {}", folder.getFileName(), warning));
        outlook = seen;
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
