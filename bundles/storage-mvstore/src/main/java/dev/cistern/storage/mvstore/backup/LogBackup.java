package dev.cistern.storage.mvstore.backup;

import dev.cistern.common.files.BackupFiles;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.recovery.LogRestore;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * Copies an open log. It holds nothing back, so retention and rewrites go on: a segment that is replaced during its copy is copied
 * again, and the backup starts after any segment that retention removes first.
 *
 * @param previous the same log's folder in the previous backup
 */
public record LogBackup(Path folder, Segments segments, Path target, Path previous) {
    /** Returns the number of bytes written. */
    public long write(ActiveSegmentWriter.LogEnd end, SortedMap<String, Long> consumers) {
        try {
            SegmentInfo active = end.manifest().active();
            // The active file is being written, so its visible records are copied instead. Usually it has just been
            // started.
            long bytes = RangeCopy.write(
                    segments, active.firstOffset(), end.checkpoint(), end.state(), target.resolve(active.fileName()));
            // The active segment's entry holds the time of the backup, from which a restore works out how many offsets
            // to skip.
            Deque<SegmentInfo> copied = new ArrayDeque<>(
                    List.of(active.sealed(end.checkpoint().nextOffset(), System.currentTimeMillis(), 0, false)));
            Map<Long, SegmentInfo> earlier = earlierSegments();
            while (copied.getFirst().firstOffset() > segments.firstOffset()) {
                SegmentInfo live =
                        segments.manifest().segmentAt(copied.getFirst().firstOffset() - 1);
                if (live == null) {
                    break;
                }
                SegmentInfo same = earlier.get(live.firstOffset());
                if (same != null && hasSameRecords(same, live)) {
                    bytes += BackupFiles.share(previous.resolve(same.fileName()), target.resolve(same.fileName()));
                    copied.addFirst(same);
                } else if (copyWhileListed(live)) {
                    bytes += live.bytes();
                    copied.addFirst(live);
                }
            }
            ConsumerFile.fileIn(target).write(ConsumerFile.encode(consumers));
            LogRestore.markPending(target);
            new Manifest(segments.logId(), List.copyOf(copied), end.manifest().fields()).writeTo(target);
            return bytes;
        } catch (IOException e) {
            throw StorageErrors.unwritable(target, e);
        }
    }

    /** Returns false if the segment was replaced or removed, in which case its file may have been cut short. */
    private boolean copyWhileListed(SegmentInfo segment) throws IOException {
        Path copy = target.resolve(segment.fileName());
        try {
            BackupFiles.copy(folder.resolve(segment.fileName()), copy);
        } catch (IOException e) {
            if (segments.all().contains(segment)) {
                throw e;
            }
        }
        if (!segments.all().contains(segment)) {
            Files.deleteIfExists(copy);
            return false;
        }
        if (Files.size(copy) < segment.bytes()) {
            throw StorageErrors.corrupt(
                    folder.resolve(segment.fileName()),
                    "it is shorter than the " + segment.bytes() + " bytes that were written");
        }
        return true;
    }

    /** A rewrite changes a segment's file, but not its range or the time of its last record. */
    private boolean hasSameRecords(SegmentInfo earlier, SegmentInfo live) {
        return earlier.nextOffset() == live.nextOffset()
                && earlier.lastStoredMillis() == live.lastStoredMillis()
                && Segment.sizeOf(previous.resolve(earlier.fileName())) == earlier.bytes();
    }

    /** The previous backup's segments by first offset; none if it is of another log, or damaged. */
    private Map<Long, SegmentInfo> earlierSegments() {
        try {
            return Manifest.fileIn(previous)
                    .read(Manifest::decode)
                    .filter(manifest -> manifest.logId().equals(segments.logId()))
                    .stream()
                    .flatMap(manifest -> manifest.segments().stream())
                    .collect(Collectors.toMap(SegmentInfo::firstOffset, segment -> segment));
        } catch (CorruptFileException e) {
            return Map.of();
        }
    }
}
