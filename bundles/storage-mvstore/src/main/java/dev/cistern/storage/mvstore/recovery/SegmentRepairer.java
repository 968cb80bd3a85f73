package dev.cistern.storage.mvstore.recovery;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.recovery.IntactRangeScanner.IntactRange;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockCopier;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.LostRange;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Replaces each damaged segment of a log with an intact copy, in which every surviving record keeps its offset. An
 * instance performs one repair, working from the newest segment to the oldest.
 */
final class SegmentRepairer {
    /**
     * How many offsets to skip when the log's true end is unknown. Consumers may have read beyond the end that the
     * manifest records, and an offset must never be reused.
     */
    private static final long UNKNOWN_END_MARGIN = 1_000_000_000;

    /** More than any log can grow by. A backup skips at this rate for its age, so that two restores of it share no offset either. */
    private static final long MAX_OFFSETS_PER_MILLI = 10_000;

    /** The checkpoint and state from which capture resumes. Without a position, capture starts like a new store. */
    private record ResumePoint(Checkpoint checkpoint, Map<String, byte[]> state) {
        static final ResumePoint NONE = new ResumePoint(Checkpoint.NEW_LOG, Map.of());
    }

    private final Path folder;
    private final long nowMillis;
    private final List<String> findings;
    private long lastNumber;
    private int nextSchemaId = 1;
    /** An upper bound for the commit times in the segments that are still to be examined. */
    private long timeUpperBoundMicros;

    SegmentRepairer(Path folder, long lastNumber, long nowMillis, List<String> findings) {
        this.folder = folder;
        this.lastNumber = lastNumber;
        this.nowMillis = nowMillis;
        this.findings = findings;
        timeUpperBoundMicros = nowMillis * 1000;
    }

    /**
     * Returns the segments that the new manifest must list.
     *
     * @param reached an offset that the log is known to have reached
     * @param restored whether the log comes from a backup, so that its true end is unknown
     */
    List<SegmentInfo> repair(List<SegmentInfo> chain, long reached, boolean restored) {
        for (SegmentInfo info : chain) {
            SegmentInventory.checkpointOf(folder, info)
                    .ifPresent(checkpoint -> nextSchemaId = Math.max(nextSchemaId, checkpoint.nextSchemaId()));
        }
        List<SegmentInfo> repaired = new ArrayList<>(List.of(repairActive(chain, reached, restored)));
        for (int i = chain.size() - 2; i >= 0; i--) {
            repaired.add(0, repairSealed(chain.get(i), chain.get(i + 1).firstOffset()));
        }
        return repaired;
    }

    /** Returns the replacement for the active segment of a backup, whose entry has the time of the backup. */
    SegmentInfo continueBackup(SegmentInfo active) {
        try (Segment segment = Segment.openReadOnly(folder, active)) {
            Checkpoint last = segment.checkpoint();
            nextSchemaId = last.nextSchemaId();
            timeUpperBoundMicros = Math.max(timeUpperBoundMicros, last.latestTimeMicros());
            Map<String, byte[]> state = segment.read(SegmentFile::state);
            state.put(ChangeLog.RESTORED_KEY, new byte[0]);
            long ageMillis = active.lastStoredMillis() == 0 ? 0 : Math.max(0, nowMillis - active.lastStoredMillis());
            return copyIntactRanges(
                    segment,
                    active,
                    last.nextOffset() + UNKNOWN_END_MARGIN + ageMillis * MAX_OFFSETS_PER_MILLI,
                    new ResumePoint(last, state),
                    from -> "The log was restored from a backup that ends at offset " + from
                            + ", so changes may be missing or repeated");
        }
    }

    private SegmentInfo repairSealed(SegmentInfo info, long end) {
        try (Segment segment = Segment.openReadOnly(folder, info)) {
            try {
                Checkpoint checkpoint = verify(segment, info, end);
                return info.sealed(end, checkpoint.lastStoredMillis(), segment.sizeBytes(), info.dense());
            } catch (CorruptFileException e) {
                findings.add(e.finding());
                SegmentInfo copy =
                        copyIntactRanges(segment, info, end, ResumePoint.NONE, from -> lostRangeReason(from, end));
                long bytes = folder.resolve(copy.fileName()).toFile().length();
                long stored = info.lastStoredMillis() > 0 ? info.lastStoredMillis() : nowMillis;
                return copy.sealed(end, stored, bytes, true);
            }
        }
    }

    private SegmentInfo repairActive(List<SegmentInfo> chain, long reached, boolean restored) {
        SegmentInfo info = chain.get(chain.size() - 1);
        Optional<Checkpoint> checkpoint = SegmentInventory.checkpointOf(folder, info);
        checkpoint.ifPresent(last -> timeUpperBoundMicros = Math.max(timeUpperBoundMicros, last.latestTimeMicros()));
        long checkpointEnd = checkpoint.map(Checkpoint::nextOffset).orElse(0L);
        long end = Math.max(Math.max(info.nextOffset(), reached), checkpointEnd);
        try (Segment segment = Segment.openReadOnly(folder, info)) {
            try {
                verify(segment, info, end);
                if (!restored) {
                    return SegmentInfo.empty(info.number(), info.firstOffset()).withNextOffset(end);
                }
            } catch (CorruptFileException e) {
                findings.add(e.finding());
            }
            Optional<ResumePoint> own = resumeOf(info).filter(resume -> resume.checkpoint.nextOffset() == end);
            if (own.isPresent() && !restored) {
                return copyIntactRanges(segment, info, end, own.get(), from -> lostRangeReason(from, end));
            }
            ResumePoint earlier = latestResume(chain);
            return copyIntactRanges(
                    segment, info, end + UNKNOWN_END_MARGIN, earlier, from -> lostEndReason(from, earlier));
        }
    }

    private Checkpoint verify(Segment segment, SegmentInfo info, long end) {
        LogVerifier.verifySegment(segment, info, info.firstOffset(), end);
        Block first = end > info.firstOffset() ? segment.blockAt(info.firstOffset()) : null;
        timeUpperBoundMicros = first == null ? timeUpperBoundMicros : first.latestTimeMicros();
        return segment.checkpoint();
    }

    private ResumePoint latestResume(List<SegmentInfo> chain) {
        for (int i = chain.size() - 1; i >= 0; i--) {
            Optional<ResumePoint> resume = resumeOf(chain.get(i)).filter(found -> found.checkpoint.position() != null);
            if (resume.isPresent()) {
                return resume.get();
            }
        }
        return ResumePoint.NONE;
    }

    private Optional<ResumePoint> resumeOf(SegmentInfo info) {
        try (Segment segment = Segment.openReadOnly(folder, info)) {
            return Optional.of(new ResumePoint(segment.checkpoint(), segment.read(SegmentFile::state)));
        } catch (CorruptFileException e) {
            return Optional.empty();
        }
    }

    /**
     * Copies a segment's intact transactions into a new file, and fills the rest of its range with gaps.
     *
     * @param reasonForLostEnd returns the gap's reason for a loss from a given offset to the segment's end
     */
    private SegmentInfo copyIntactRanges(
            Segment source, SegmentInfo info, long end, ResumePoint resume, LongFunction<String> reasonForLostEnd) {
        IntactRangeScanner scanner = new IntactRangeScanner(source, end);
        List<IntactRange> ranges = scanner.rangesFrom(info.firstOffset());
        Collection<TableSchema> schemas = ranges.isEmpty() ? List.of() : source.read(SegmentFile::schemas);
        schemas.forEach(schema -> nextSchemaId = Math.max(nextSchemaId, schema.id() + 1));
        SegmentInfo copy = SegmentInfo.empty(++lastNumber, info.firstOffset()).withNextOffset(end);
        Segment.create(folder.resolve(copy.fileName()), file -> {
            schemas.forEach(file::put);
            resume.state.forEach(file::putState);
            BlockCopier blocks = new BlockCopier(file, /* compress= */ true);
            long offset = info.firstOffset();
            for (IntactRange range : ranges) {
                if (offset < range.from()) {
                    String reason = lostRangeReason(offset, range.from());
                    writeGap(new LostRange(offset, range.from(), range.latestTimeMicros(), reason), blocks);
                }
                scanner.copy(range, blocks::add);
                offset = range.to();
            }
            if (offset < end) {
                writeGap(new LostRange(offset, end, timeUpperBoundMicros, reasonForLostEnd.apply(offset)), blocks);
            }
            file.commit(new Checkpoint(
                    end,
                    timeUpperBoundMicros,
                    nextSchemaId,
                    nowMillis,
                    nowMillis,
                    blocks.finish(),
                    resume.checkpoint.position(),
                    resume.checkpoint.fields()));
        });
        timeUpperBoundMicros =
                ranges.isEmpty() ? timeUpperBoundMicros : ranges.get(0).latestTimeMicros();
        return copy;
    }

    private void writeGap(LostRange lostRange, BlockCopier blocks) {
        lostRange.writeBlocks(nowMillis, blocks::add);
        findings.add(lostRange.reason() + ".");
    }

    private static String lostRangeReason(long from, long to) {
        return "Offsets " + from + " to " + (to - 1) + " were lost to damage in the log";
    }

    private static String lostEndReason(long from, ResumePoint resume) {
        Position position = resume.checkpoint.position();
        return "The log has lost its end, from offset " + from + " on. Capture resumes from "
                + (position == null ? "the store's start setting" : position.text())
                + ", so changes may be missing or repeated";
    }
}
