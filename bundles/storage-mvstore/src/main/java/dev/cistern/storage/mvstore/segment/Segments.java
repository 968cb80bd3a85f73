package dev.cistern.storage.mvstore.segment;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.StorageErrors;
import java.nio.file.AccessMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The segments of one log, and its manifest. Every change takes effect when the manifest is replaced: a new file is
 * complete before that, and an old file is deleted only afterwards. Thread-safe. Changes to the manifest hold the
 * monitor, and reads of blocks do not.
 */
public final class Segments implements AutoCloseable {
    private final Path folder;
    private final DiskSpace space;
    private final Map<Long, Segment> byNumber = new ConcurrentHashMap<>();
    private final AtomicLong lastNumber = new AtomicLong();
    /** The new files of a failed change. The manifest on disk may list them until it is next written. */
    private final List<SegmentInfo> orphans = new ArrayList<>();

    private volatile Manifest manifest;
    private volatile boolean closed;

    /** Takes the manifest of a folder that has been recovered. No file is opened until it is first used. */
    public Segments(Path folder, DiskSpace space, Manifest manifest) {
        this.space = space;
        this.folder = folder;
        this.manifest = manifest;
        for (SegmentInfo info : manifest.segments()) {
            AccessMode access = info.equals(manifest.active()) ? AccessMode.WRITE : AccessMode.READ;
            byNumber.put(info.number(), new Segment(folder.resolve(info.fileName()), access));
            lastNumber.accumulateAndGet(info.number(), Math::max);
        }
    }

    public String logId() {
        return manifest.logId();
    }

    public long firstOffset() {
        return manifest.segments().get(0).firstOffset();
    }

    /** Returns the first offset that every member of a cluster still has, since their segments begin at different offsets. */
    public long commonFirstOffset() {
        return Math.max(firstOffset(), manifest.retainedFrom());
    }

    /** Returns the offset that the manifest records the log as having reached. */
    public long knownEnd() {
        return manifest.active().nextOffset();
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Returns the sealed segments, and then the active one. */
    public List<SegmentInfo> all() {
        return manifest.segments();
    }

    public List<SegmentInfo> sealed() {
        return manifest.sealed();
    }

    public long sizeBytes() {
        Manifest current = manifest;
        return current.sealed().stream().mapToLong(SegmentInfo::bytes).sum()
                + folder.resolve(current.active().fileName()).toFile().length();
    }

    /**
     * Returns the active segment without locking, so that commits do not wait while maintenance writes the manifest.
     * The caller must prevent a concurrent {@link #roll}.
     */
    public Segment active() {
        return segment(manifest.active());
    }

    /** Reads the state under the monitor, so that a roll cannot replace the active segment during the read. */
    public synchronized SortedMap<String, byte[]> stateWithPrefix(String prefix) {
        return active().read(file -> file.state(prefix));
    }

    public synchronized Optional<byte[]> stateValue(String key) {
        return active().read(file -> file.stateValue(key));
    }

    /** Returns the block that contains an offset below the visible end; null if retention has removed the offset. */
    public @Nullable Block blockAt(long offset) {
        while (!closed) {
            SegmentInfo info = manifest.segmentAt(offset);
            if (info == null) {
                return null;
            }
            Segment segment = byNumber.get(info.number());
            Block block = segment == null ? null : segment.blockAt(offset);
            if (segment != null && block != null) {
                // Close a sealed segment after its last block, so that a long replay does not keep every file open.
                if (block.nextOffset() == info.nextOffset()) {
                    segment.closeIfSealed();
                }
                return block;
            }
        }
        throw StorageErrors.closed();
    }

    /** Returns the schemas of the segment that contains an offset; none if retention has removed the offset. */
    public Collection<TableSchema> schemasAt(long offset) {
        while (!closed) {
            SegmentInfo info = manifest.segmentAt(offset);
            if (info == null) {
                return List.of();
            }
            Segment segment = byNumber.get(info.number());
            Collection<TableSchema> schemas = segment == null ? null : segment.schemas();
            if (schemas != null) {
                return schemas;
            }
        }
        throw StorageErrors.closed();
    }

    /** Seals the active segment at its checkpoint, and starts a new segment with a full copy of the state. */
    public synchronized Checkpoint roll(Checkpoint end) {
        SegmentInfo old = manifest.active();
        Segment oldSegment = segment(old);
        SegmentInfo next = SegmentInfo.empty(lastNumber.incrementAndGet(), end.nextOffset());
        Checkpoint start = end.forNextSegment();
        // Retention can delete only sealed segments, so a roll must succeed even on a full disk.
        space.withReserve(() -> create(next, AccessMode.WRITE, file -> {
            oldSegment.read(SegmentFile::state).forEach(file::putState);
            file.commit(start);
        }));
        if (end.nextOffset() == old.firstOffset()) {
            replace(old, List.of(next));
            discardNow(old);
        } else {
            long bytes = oldSegment.sizeBytes();
            boolean dense = bytes < end.payloadBytes() * 5 / 4;
            replace(old, List.of(old.sealed(end.nextOffset(), end.lastStoredMillis(), bytes, dense), next));
            oldSegment.seal();
        }
        return start;
    }

    /** Records in the manifest that the active segment has reached an offset. */
    public synchronized void recordEnd(long nextOffset) {
        SegmentInfo active = manifest.active();
        if (nextOffset > active.nextOffset()) {
            replace(active, List.of(active.withNextOffset(nextOffset)));
        }
    }

    /** Records that a cluster's leader has given up the records before an offset. */
    public synchronized void retainFrom(long offset) {
        if (offset > manifest.retainedFrom()) {
            write(manifest.withRetainedFrom(offset));
        }
    }

    /** Takes over the segments that another replica has exported. They follow this log's end, or else replace all of its segments. */
    public synchronized void adopt(Checkpoint end, Path exported, Manifest received) {
        SegmentInfo old = manifest.active();
        Segment oldSegment = segment(old);
        List<SegmentInfo> chain = new ArrayList<>();
        if (received.segments().get(0).firstOffset() == end.nextOffset()) {
            chain.addAll(manifest.sealed());
            if (end.nextOffset() > old.firstOffset()) {
                chain.add(old.sealed(end.nextOffset(), end.lastStoredMillis(), oldSegment.sizeBytes(), false));
            }
        }
        Set<Long> kept = chain.stream().map(SegmentInfo::number).collect(Collectors.toSet());
        List<SegmentInfo> dropped =
                all().stream().filter(info -> !kept.contains(info.number())).toList();
        int ownCount = chain.size();
        try {
            for (SegmentInfo info : received.segments()) {
                SegmentInfo own = info.withNumber(lastNumber.incrementAndGet());
                Segment segment = new Segment(
                        folder.resolve(own.fileName()),
                        info.equals(received.active()) ? AccessMode.WRITE : AccessMode.READ);
                segment.moveFrom(exported.resolve(info.fileName()));
                byNumber.put(own.number(), segment);
                chain.add(own);
            }
            write(new Manifest(logId(), List.copyOf(chain), received.fields()));
        } catch (RuntimeException e) {
            orphans.addAll(chain.subList(ownCount, chain.size()));
            throw e;
        }
        oldSegment.seal();
        dropped.forEach(this::discardNow);
    }

    /** Copies a sealed segment into a new file with full blocks. Does nothing if the disk has no room for the copy. */
    public void rewrite(SegmentInfo old, boolean compress, BooleanSupplier cancelled) {
        Segment source = segment(old);
        if (!space.hasSpaceFor(source.checkpoint().payloadBytes() * 5 / 4)) {
            return;
        }
        SegmentInfo draft = SegmentInfo.empty(lastNumber.incrementAndGet(), old.firstOffset());
        Segment copy = create(draft, AccessMode.READ, file -> {
            source.read(SegmentFile::schemas).forEach(file::put);
            source.read(SegmentFile::state).forEach(file::putState);
            copyBlocks(source, old, new BlockCopier(file, compress), cancelled);
            file.commit(source.checkpoint());
        });
        SegmentInfo dense = draft.sealed(old.nextOffset(), old.lastStoredMillis(), copy.sizeBytes(), true);
        discard(replaceIfListed(old, List.of(dense)) ? old : draft, cancelled);
    }

    /** Returns false if a rewrite has just replaced the segment. */
    public boolean remove(SegmentInfo oldest) {
        if (!replaceIfListed(oldest, List.of())) {
            return false;
        }
        // Delete at once, because the space may be needed and consumers cannot store offsets during the call.
        discardNow(oldest);
        return true;
    }

    /** Rolls back a failed roll or rewrite, after which either the old or the new manifest may be on disk. */
    public synchronized void undoFailedChanges() {
        if (!orphans.isEmpty()) {
            write(manifest);
        }
        while (!orphans.isEmpty()) {
            discardNow(orphans.remove(0));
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

    private Segment create(SegmentInfo info, AccessMode access, Consumer<SegmentFile> contents) {
        Segment segment = new Segment(folder.resolve(info.fileName()), access);
        Segment.create(segment.path(), contents);
        byNumber.put(info.number(), segment);
        return segment;
    }

    /** Retention and a rewrite can compete for a segment, and the first one wins. */
    private synchronized boolean replaceIfListed(SegmentInfo old, List<SegmentInfo> successors) {
        boolean listed = manifest.segments().contains(old);
        if (listed) {
            replace(old, successors);
        }
        return listed;
    }

    private synchronized void replace(SegmentInfo old, List<SegmentInfo> successors) {
        try {
            write(manifest.replacing(old, successors));
        } catch (RuntimeException e) {
            successors.stream()
                    .filter(created -> created.number() != old.number())
                    .forEach(orphans::add);
            throw e;
        }
    }

    private void write(Manifest next) {
        space.withReserve(() -> next.writeTo(folder));
        manifest = next;
    }

    private void discardNow(SegmentInfo old) {
        discard(old, () -> true);
    }

    /** Deletes the file of a segment that the manifest no longer lists. */
    private void discard(SegmentInfo old, BooleanSupplier skipPauses) {
        Segment retired = segment(old);
        byNumber.remove(old.number());
        retired.delete(skipPauses);
    }

    private Segment segment(SegmentInfo info) {
        return requireNonNull(byNumber.get(info.number()));
    }
}
