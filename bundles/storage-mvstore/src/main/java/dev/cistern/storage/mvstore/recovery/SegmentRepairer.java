package dev.cistern.storage.mvstore.recovery;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.recovery.IntactRangeScanner.Stretch;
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
import org.jspecify.annotations.Nullable;

/** Copies each damaged segment of a log into a sound one, in which every surviving record keeps its offset. */
final class SegmentRepairer {
    /** Consumers may have seen more than the manifest knows of. No offset is used twice, so this many are passed over. */
    private static final long UNKNOWN_END_MARGIN = 1_000_000_000;

    /** What capture goes on from; without a position it starts as a new store does. */
    private record Resume(long nextOffset, @Nullable Position position, Map<String, byte[]> state) {
        static final Resume NONE = new Resume(-1, null, Map.of());
    }

    private final Path folder;
    private final long nowMillis;
    private final List<String> findings;
    private long lastNumber;
    private int nextSchemaId = 1;
    /** No commit before the segment that was last looked at is later than this. */
    private long laterTimeMicros;

    SegmentRepairer(Path folder, long lastNumber, long nowMillis, List<String> findings) {
        this.folder = folder;
        this.lastNumber = lastNumber;
        this.nowMillis = nowMillis;
        this.findings = findings;
        laterTimeMicros = nowMillis * 1000;
    }

    /** Returns the segments to list in place of these. The log has reached an offset, and if restored an unknown one. */
    List<SegmentInfo> mend(List<SegmentInfo> chain, long reached, boolean restored) {
        for (SegmentInfo info : chain) {
            SegmentInventory.checkpointOf(folder, info)
                    .ifPresent(checkpoint -> nextSchemaId = Math.max(nextSchemaId, checkpoint.nextSchemaId()));
        }
        List<SegmentInfo> sound = new ArrayList<>(List.of(mendActive(chain, reached, restored)));
        for (int i = chain.size() - 2; i >= 0; i--) {
            sound.add(0, mendSealed(chain.get(i), chain.get(i + 1).firstOffset()));
        }
        return sound;
    }

    private SegmentInfo mendSealed(SegmentInfo info, long end) {
        try (Segment segment = Segment.toRead(folder, info)) {
            try {
                Checkpoint checkpoint = check(segment, info, end);
                return new SegmentInfo(
                        info.number(),
                        info.firstOffset(),
                        end,
                        checkpoint.lastStoredMillis(),
                        segment.sizeBytes(),
                        info.dense());
            } catch (CorruptFileException e) {
                findings.add(e.finding());
                SegmentInfo copy = salvage(segment, info, end, Resume.NONE, from -> lost(from, end));
                long bytes = folder.resolve(copy.fileName()).toFile().length();
                long stored = info.lastStoredMillis() > 0 ? info.lastStoredMillis() : nowMillis;
                return new SegmentInfo(copy.number(), copy.firstOffset(), end, stored, bytes, true);
            }
        }
    }

    private SegmentInfo mendActive(List<SegmentInfo> chain, long reached, boolean restored) {
        SegmentInfo info = chain.get(chain.size() - 1);
        Optional<Checkpoint> checkpoint = SegmentInventory.checkpointOf(folder, info);
        checkpoint.ifPresent(last -> laterTimeMicros = Math.max(laterTimeMicros, last.latestTimeMicros()));
        long end = Math.max(
                Math.max(info.nextOffset(), reached),
                checkpoint.map(Checkpoint::nextOffset).orElse(0L));
        try (Segment segment = Segment.toRead(folder, info)) {
            try {
                check(segment, info, end);
                if (!restored) {
                    return SegmentInfo.empty(info.number(), info.firstOffset()).reaching(end);
                }
            } catch (CorruptFileException e) {
                findings.add(e.finding());
            }
            Optional<Resume> own = resumeOf(info).filter(resume -> resume.nextOffset == end);
            if (own.isPresent() && !restored) {
                return salvage(segment, info, end, own.get(), from -> lost(from, end));
            }
            Resume earlier = latestResume(chain);
            return salvage(segment, info, end + UNKNOWN_END_MARGIN, earlier, from -> lostEnd(from, earlier));
        }
    }

    private Checkpoint check(Segment segment, SegmentInfo info, long end) {
        LogVerifier.read(segment, info, info.firstOffset(), end);
        Block first = end > info.firstOffset() ? segment.blockAt(info.firstOffset()) : null;
        laterTimeMicros = first == null ? laterTimeMicros : first.latestTimeMicros();
        return segment.checkpoint();
    }

    private Resume latestResume(List<SegmentInfo> chain) {
        for (int i = chain.size() - 1; i >= 0; i--) {
            Optional<Resume> resume = resumeOf(chain.get(i)).filter(found -> found.position != null);
            if (resume.isPresent()) {
                return resume.get();
            }
        }
        return Resume.NONE;
    }

    private Optional<Resume> resumeOf(SegmentInfo info) {
        try (Segment segment = Segment.toRead(folder, info)) {
            Checkpoint checkpoint = segment.checkpoint();
            return Optional.of(
                    new Resume(checkpoint.nextOffset(), checkpoint.position(), segment.read(SegmentFile::state)));
        } catch (CorruptFileException e) {
            return Optional.empty();
        }
    }

    /** Makes the copy. The function words a loss that reaches from an offset to the end. */
    private SegmentInfo salvage(
            Segment source, SegmentInfo info, long end, Resume resume, LongFunction<String> lossAtEnd) {
        IntactRangeScanner salvage = new IntactRangeScanner(source, end);
        List<Stretch> stretches = salvage.stretchesFrom(info.firstOffset());
        Collection<TableSchema> schemas = stretches.isEmpty() ? List.of() : source.read(SegmentFile::schemas);
        schemas.forEach(schema -> nextSchemaId = Math.max(nextSchemaId, schema.id() + 1));
        SegmentInfo copy = SegmentInfo.empty(++lastNumber, info.firstOffset()).reaching(end);
        Segment.create(folder.resolve(copy.fileName()), file -> {
            schemas.forEach(file::put);
            resume.state.forEach(file::putState);
            BlockCopier blocks = new BlockCopier(file, true);
            long offset = info.firstOffset();
            for (Stretch stretch : stretches) {
                if (offset < stretch.from()) {
                    fill(
                            new LostRange(
                                    offset, stretch.from(), stretch.latestTimeMicros(), lost(offset, stretch.from())),
                            blocks);
                }
                salvage.copy(stretch, blocks::add);
                offset = stretch.to();
            }
            if (offset < end) {
                fill(new LostRange(offset, end, laterTimeMicros, lossAtEnd.apply(offset)), blocks);
            }
            file.commit(new Checkpoint(
                    end, laterTimeMicros, nextSchemaId, nowMillis, nowMillis, blocks.finish(), resume.position));
        });
        laterTimeMicros =
                stretches.isEmpty() ? laterTimeMicros : stretches.get(0).latestTimeMicros();
        return copy;
    }

    private void fill(LostRange loss, BlockCopier blocks) {
        loss.fill(nowMillis, blocks::add);
        findings.add(loss.reason() + ".");
    }

    private static String lost(long from, long to) {
        return "Offsets " + from + " to " + (to - 1) + " were lost to damage in the log";
    }

    private static String lostEnd(long from, Resume resume) {
        return "The log has lost its end, from offset " + from + " on. Capture goes on from "
                + (resume.position == null ? "the setting start" : resume.position.text())
                + ", so changes may be missing or come again";
    }
}
