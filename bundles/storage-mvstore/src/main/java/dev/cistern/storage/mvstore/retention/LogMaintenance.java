package dev.cistern.storage.mvstore.retention;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import java.io.File;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log's periodic background work: retention, and rolling an old active segment. The maintenance thread calls {@link #run}; any
 * thread may call the other methods.
 */
public final class LogMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(LogMaintenance.class);

    private final Path folder;
    private final Segments segments;
    private final DiskSpace space;
    private final ActiveSegmentWriter segmentWriter;
    private final ConsumerFile consumers;
    private final InstantSource clock;
    private volatile boolean closed;
    private volatile long retainedOffset = Long.MAX_VALUE;
    private volatile @Nullable String corruptionWarning;
    private volatile @Nullable String failureWarning;
    private volatile List<String> capacityWarnings = List.of();

    public LogMaintenance(
            Path folder,
            Segments segments,
            DiskSpace space,
            ActiveSegmentWriter segmentWriter,
            ConsumerFile consumers,
            InstantSource clock) {
        this.folder = folder;
        this.segments = segments;
        this.space = space;
        this.segmentWriter = segmentWriter;
        this.consumers = consumers;
        this.clock = clock;
    }

    /** Returns the corruption that was found, the failure of the last run, and the current capacity warnings. */
    public List<String> warnings() {
        return Stream.concat(
                        Stream.of(corruptionWarning, failureWarning).filter(Objects::nonNull),
                        capacityWarnings.stream())
                .toList();
    }

    public void reportCorruption(CorruptFileException found) {
        if (corruptionWarning == null) {
            LOG.warn("Store {}: {}", folder.getFileName(), found.getMessage(), found);
            corruptionWarning = found.getMessage();
        }
    }

    public void retainFrom(long offset) {
        retainedOffset = offset;
    }

    public boolean hasFoundCorruption() {
        return corruptionWarning != null;
    }

    public void clearCorruptionWarning() {
        corruptionWarning = null;
    }

    /** {@code shared} is null on a single machine. */
    public synchronized void run(LogOptions options, @Nullable SharedRetention shared) {
        if (closed) {
            return;
        }
        try {
            segments.closeIdle();
            // Retention runs first, because it frees the disk space that the other steps may need.
            if (shared != null) {
                applySharedRetention(options, shared);
            }
            // A member whose disk is full may be unable to hear from its leader.
            if (shared == null || !space.hasHeadroom()) {
                applyRetention(options);
            }
            space.fillReserve();
            updateCapacityWarnings(options);
            segments.undoFailedChanges();
            segmentWriter.rollIfDue();
            segments.recordEnd(segmentWriter.checkpoint().nextOffset());
            failureWarning = null;
        } catch (RuntimeException | OutOfMemoryError e) {
            String message = CisternException.of(e).getMessage();
            if (!closed && !Objects.equals(message, failureWarning)) {
                LOG.warn("Store {}: log maintenance failed: {}", folder.getFileName(), message, e);
            }
            failureWarning = message;
        }
    }

    /** Waits for the current run to end. */
    public void close() {
        closed = true;
        synchronized (this) {
            failureWarning = null;
        }
    }

    private void updateCapacityWarnings(LogOptions options) {
        File disk = folder.toFile();
        List<String> current = Stream.concat(
                        CapacityWarnings.ofDisk(folder, disk.getUsableSpace(), disk.getTotalSpace()),
                        CapacityWarnings.ofConsumers(segments, consumers.offsets(), options.retentionBytes()))
                .toList();
        current.stream()
                .filter(warning -> !capacityWarnings.contains(warning))
                .forEach(warning -> LOG.warn("Store {}: {}", folder.getFileName(), warning));
        capacityWarnings = current;
    }

    private void applyRetention(LogOptions options) {
        for (SegmentInfo oldest : segments.sealed()) {
            if (!consumers.withOldestOffset(wanted ->
                    (hasExpired(oldest, wanted, options) || isTooLarge(options)) && segments.remove(oldest))) {
                return;
            }
        }
    }

    private void applySharedRetention(LogOptions options, SharedRetention shared) {
        for (SegmentInfo oldest : segments.sealed()) {
            long end = oldest.nextOffset();
            boolean tooLarge = isTooLarge(options);
            if (end > segments.commonFirstOffset()
                    && (tooLarge || consumers.withOldestOffset(wanted -> hasExpired(oldest, wanted, options)))) {
                shared.releaseBefore(end, tooLarge);
            }
            if (end > segments.commonFirstOffset() || (end > retainedOffset && !tooLarge) || !segments.remove(oldest)) {
                return;
            }
        }
    }

    private boolean hasExpired(SegmentInfo segment, long oldestWanted, LogOptions options) {
        return segment.lastStoredMillis()
                        < clock.millis() - options.retentionTime().toMillis()
                && Math.min(retainedOffset, oldestWanted) >= segment.nextOffset();
    }

    private boolean isTooLarge(LogOptions options) {
        return segments.sizeBytes() > options.retentionBytes();
    }
}
