package dev.cistern.storage.mvstore.segment;

import static java.util.Objects.requireNonNull;

import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.recovery.Recovery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A log's segments. Each change takes effect when the manifest is replaced: a new file is complete before that, and an
 * old one is deleted after. Thread-safe, and reads take no lock here.
 */
public final class Segments implements AutoCloseable {
    private final Path folder;
    private final DiskSpace space;
    private final Map<Long, Segment> byNumber = new ConcurrentHashMap<>();
    private final AtomicLong lastNumber = new AtomicLong();
    /** New files of a change that failed. The manifest on disk may list them until it is next written. */
    private final List<SegmentInfo> orphans = new ArrayList<>();

    private volatile Manifest manifest;
    private volatile boolean closed;

    public Segments(Path folder, DiskSpace space) {
        this.space = space;
        this.folder = folder;
        manifest = Recovery.recover(folder);
        for (SegmentInfo info : manifest.segments()) {
            byNumber.put(info.number(), new Segment(folder.resolve(info.fileName()), info.equals(manifest.active())));
            lastNumber.accumulateAndGet(info.number(), Math::max);
        }
    }

    public String logId() {
        return manifest.logId();
    }

    public long firstOffset() {
        return manifest.segments().get(0).firstOffset();
    }

    /** The log is known to have reached this offset. */
    public long knownEnd() {
        return manifest.active().nextOffset();
    }

    public List<SegmentInfo> sealed() {
        return manifest.sealed();
    }

    public long sizeBytes() {
        Manifest current = manifest;
        return current.sealed().stream().mapToLong(SegmentInfo::bytes).sum()
                + folder.resolve(current.active().fileName()).toFile().length();
    }

    /** For the caller of {@link #roll}, whose commits must not wait while upkeep replaces the manifest. */
    public Segment active() {
        return segment(manifest.active());
    }

    /** The monitor keeps the active segment from being replaced meanwhile. */
    public synchronized SortedMap<String, byte[]> state(String prefix) {
        return active().read(file -> file.state(prefix));
    }

    public synchronized Optional<byte[]> stateOf(String key) {
        return active().read(file -> file.stateOf(key));
    }

    /** The block that holds an offset before the visible end; null if retention has removed it. */
    public @Nullable Block blockAt(long offset) {
        while (!closed) {
            SegmentInfo info = manifest.holding(offset);
            if (info == null) {
                return null;
            }
            Segment segment = byNumber.get(info.number());
            Block block = segment == null ? null : segment.blockAt(offset);
            if (segment != null && block != null) {
                // A replay through many segments must not keep them all open.
                if (block.nextOffset() == info.nextOffset()) {
                    segment.closeIfSealed();
                }
                return block;
            }
        }
        throw StorageErrors.closed();
    }

    /** Seals the active segment at its checkpoint, and starts one that needs nothing from it. */
    public synchronized Checkpoint roll(Checkpoint end) {
        SegmentInfo old = manifest.active();
        Segment oldSegment = segment(old);
        SegmentInfo next = SegmentInfo.empty(lastNumber.incrementAndGet(), end.nextOffset());
        Checkpoint start = end.forNextSegment();
        // Retention by time cannot free the active segment before this.
        space.withReserve(() -> create(next, true, file -> {
            oldSegment.read(SegmentFile::state).forEach(file::putState);
            file.commit(start);
        }));
        if (end.nextOffset() == old.firstOffset()) {
            replace(old, List.of(next));
            discardAtOnce(old);
        } else {
            long bytes = oldSegment.sizeBytes();
            boolean dense = bytes < end.payloadBytes() * 5 / 4;
            SegmentInfo finished = new SegmentInfo(
                    old.number(), old.firstOffset(), end.nextOffset(), end.lastStoredMillis(), bytes, dense);
            replace(old, List.of(finished, next));
            oldSegment.seal();
        }
        return start;
    }

    /** Notes how far the active segment is known to reach. */
    public synchronized void noteEnd(long nextOffset) {
        SegmentInfo active = manifest.active();
        if (nextOffset > active.nextOffset()) {
            replace(active, List.of(active.reaching(nextOffset)));
        }
    }

    /** Copies a sealed segment into full blocks in a new file, unless there is no room or it is cancelled. */
    public void rewrite(SegmentInfo old, boolean compress, BooleanSupplier cancelled) {
        Segment source = segment(old);
        if (!space.hasRoomFor(source.checkpoint().payloadBytes() * 5 / 4)) {
            return;
        }
        SegmentInfo draft = SegmentInfo.empty(lastNumber.incrementAndGet(), old.firstOffset());
        Segment copy = create(draft, false, file -> {
            source.read(SegmentFile::schemas).forEach(file::put);
            source.read(SegmentFile::state).forEach(file::putState);
            copyBlocks(source, old, new BlockCopier(file, compress), cancelled);
            file.commit(source.checkpoint());
        });
        replace(
                old,
                List.of(new SegmentInfo(
                        draft.number(),
                        old.firstOffset(),
                        old.nextOffset(),
                        old.lastStoredMillis(),
                        copy.sizeBytes(),
                        true)));
        discard(old, cancelled);
    }

    public void remove(SegmentInfo oldest) {
        replace(oldest, List.of());
        // The room may be needed, and consumers cannot move meanwhile.
        discardAtOnce(oldest);
    }

    /** Undoes a roll or a rewrite whose failure left it unknown which manifest is on disk. */
    public synchronized void undoFailedChanges() {
        if (!orphans.isEmpty()) {
            write(manifest);
        }
        while (!orphans.isEmpty()) {
            discardAtOnce(orphans.remove(0));
        }
    }

    /** Closes the sealed files that were not read since the last call. */
    public void closeIdle() {
        byNumber.values().forEach(Segment::closeIfIdle);
    }

    @Override
    public void close() {
        closed = true;
        byNumber.values().forEach(Segment::close);
    }

    private static void copyBlocks(Segment source, SegmentInfo range, BlockCopier target, BooleanSupplier cancelled) {
        for (long offset = range.firstOffset(); offset < range.nextOffset(); ) {
            Block block = cancelled.getAsBoolean() ? null : source.blockAt(offset);
            if (block == null) {
                throw StorageErrors.closed();
            }
            target.add(block);
            offset = block.nextOffset();
        }
        target.finish();
    }

    private Segment create(SegmentInfo info, boolean writable, Consumer<SegmentFile> contents) {
        Segment segment = new Segment(folder.resolve(info.fileName()), writable);
        Segment.create(segment.path(), contents);
        byNumber.put(info.number(), segment);
        return segment;
    }

    private synchronized void replace(SegmentInfo old, List<SegmentInfo> successors) {
        try {
            write(manifest.replacing(old, successors));
        } catch (RuntimeException e) {
            successors.stream().filter(made -> made.number() != old.number()).forEach(orphans::add);
            throw e;
        }
    }

    private void write(Manifest next) {
        space.withReserve(() -> Manifest.fileIn(folder).write(next.encode()));
        manifest = next;
    }

    private void discardAtOnce(SegmentInfo old) {
        discard(old, () -> true);
    }

    /** Deletes the file of a segment that the manifest no longer lists. */
    private void discard(SegmentInfo old, BooleanSupplier hurry) {
        Segment retired = segment(old);
        byNumber.remove(old.number());
        retired.delete(hurry);
    }

    private Segment segment(SegmentInfo info) {
        return requireNonNull(byNumber.get(info.number()));
    }
}
