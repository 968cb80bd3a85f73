package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.BackupFiles;
import dev.cistern.storage.mvstore.backup.RangeCopy;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.recovery.LogVerifier;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts the end of an open log into a folder, for a replica that lacks it. Whole sealed segments are hard links, so they take no
 * space, and retention and rewrites may go on. Each is verified, so that damage does not spread to other members.
 */
record LogExport(Path folder, Segments segments, Path target) {
    /** Exports the records from an offset at which a transaction starts, or from the first one if that is later. */
    void write(ActiveSegmentWriter.LogEnd end, long from) {
        SegmentInfo active = end.manifest().active();
        List<SegmentInfo> exported = new ArrayList<>();
        for (SegmentInfo listed : end.manifest().segments()) {
            if (!listed.equals(active) && listed.nextOffset() > from) {
                exported.add(link(listed));
            }
        }
        exported.forEach(this::verify);
        if (!exported.isEmpty() && exported.get(0).firstOffset() < from) {
            exported.set(0, cut(exported.get(0), from));
        }
        long nextOffset = end.checkpoint().nextOffset();
        SegmentInfo last =
                SegmentInfo.empty(active.number(), Math.max(active.firstOffset(), Math.min(from, nextOffset)));
        RangeCopy.write(segments, last.firstOffset(), end.checkpoint(), end.state(), target.resolve(last.fileName()));
        exported.add(last.withNextOffset(nextOffset));
        new Manifest(segments.logId(), exported, end.manifest().fields()).writeTo(target);
    }

    private SegmentInfo link(SegmentInfo segment) {
        try {
            BackupFiles.share(folder.resolve(segment.fileName()), target.resolve(segment.fileName()));
        } catch (IOException e) {
            if (segments.all().contains(segment)) {
                throw StorageErrors.unreadable(folder.resolve(segment.fileName()), e);
            }
        }
        if (!segments.all().contains(segment)) {
            throw CisternException.retry("A segment was replaced during the export", "Try again");
        }
        return segment;
    }

    private void verify(SegmentInfo info) {
        try (Segment segment = Segment.openReadOnly(target, info)) {
            LogVerifier.verifySegment(segment, info, info.firstOffset(), info.nextOffset());
        }
    }

    /** Replaces a linked segment by a copy of its records from an offset on. */
    private SegmentInfo cut(SegmentInfo whole, long from) {
        SegmentInfo rest = SegmentInfo.empty(whole.number(), from);
        long bytes;
        try (Segment segment = Segment.openReadOnly(target, whole)) {
            bytes = RangeCopy.write(
                    segments,
                    from,
                    segment.checkpoint(),
                    segment.read(SegmentFile::state),
                    target.resolve(rest.fileName()));
        }
        try {
            Files.delete(target.resolve(whole.fileName()));
        } catch (IOException e) {
            throw StorageErrors.unwritable(target, e);
        }
        return rest.sealed(whole.nextOffset(), whole.lastStoredMillis(), bytes, true);
    }
}
