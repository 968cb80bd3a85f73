package dev.cistern.storage.mvstore.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import java.nio.file.Path;

/** Reads a log back from its files and checks it, bypassing the open log's caches. The log may be in use. */
public final class LogVerifier {
    private LogVerifier() {}

    /** Verifies the log up to {@code end}, an offset that must already be visible to cursors. */
    public static VerificationResult verify(Path folder, Segments segments, long end) {
        // Reading the consumers' file verifies its checksum.
        ConsumerFile.offsetsIn(folder);
        long first = segments.firstOffset();
        long reached = first;
        long records = 0;
        long bytes = 0;
        int files = 0;
        do {
            Manifest manifest = Manifest.readFrom(folder);
            SegmentInfo info = requireNonNullElse(
                    manifest.segmentAt(reached), manifest.segments().get(0));
            long from = Math.max(reached, info.firstOffset());
            long to = Math.max(from, info.equals(manifest.active()) ? end : Math.min(end, info.nextOffset()));
            try (Segment segment = Segment.openReadOnly(folder, info)) {
                records += verifySegment(segment, info, from, to);
                bytes += segment.sizeBytes();
                files++;
                reached = to;
            } catch (CisternException e) {
                // Retry if the segment changed meanwhile: retention or a rewrite may have removed its file, or a roll
                // may have sealed it before the expected end.
                if (Manifest.readFrom(folder).segments().stream()
                        .anyMatch(now -> now.number() == info.number() && now.bytes() == info.bytes())) {
                    throw e;
                }
            }
        } while (reached < end);
        return new VerificationResult(files, bytes, first, end, records);
    }

    /** Checks a segment's size, checkpoint and state and a range of its records. Returns the number of records. */
    public static long verifySegment(Segment segment, SegmentInfo info, long from, long to) {
        Recovery.checkPresent(segment.path(), info);
        segment.checkpoint().requireReaching(segment.path(), to);
        segment.read(SegmentFile::state);
        long records = to - from;
        for (long offset = from; offset < to; ) {
            StorageErrors.checkNotInterrupted();
            Block block = requireNonNull(segment.blockAt(offset));
            records -= block.isHole() ? block.count() : 0;
            offset = block.nextOffset();
        }
        return records;
    }
}
