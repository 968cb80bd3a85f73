package dev.cistern.storage.mvstore.write;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.StateAtEnd;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Writes batches to the active segment, and rolls the segment when it is due. Only this class moves the log's visible
 * end, and only after a sync. The commit thread, the maintenance thread and the thread that opens a writer all use it,
 * under its monitor.
 */
public final class ActiveSegmentWriter implements CommitTarget {
    /** The stored checkpoint, state and schemas from which a new writer continues. */
    public record InitialState(Checkpoint checkpoint, WriterState state, Collection<TableSchema> schemas) {}

    /** The log's segments, and the checkpoint and state of the active one, at one moment. */
    public record LogEnd(Manifest manifest, Checkpoint checkpoint, Map<String, byte[]> state) {}

    private static final long MIN_SEGMENT_BYTES = 64 << 10;
    /** Retention removes whole segments, so a segment may span only this fraction of the retention size and time. */
    private static final int SEGMENTS_PER_RETENTION = 8;

    /** An open segment keeps its schemas in memory, and short-lived tables would add to them without limit. */
    private static final int MAX_SCHEMAS = 30_000;

    private final Segments segments;
    private final DiskSpace space;
    private final TailCache tail;
    private final InstantSource clock;
    private final Supplier<LogOptions> options;

    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    private volatile Checkpoint checkpoint;
    /** The active segment's size when it was created, which a large state can make significant. */
    private long initialSegmentBytes;
    /** The stored size of the blocks beyond the visible end, which belong to an unfinished transaction. */
    private long unpublishedBytes;

    private int nextSchemaId;
    /** True after opening or after a failed write, when the files may be ahead of {@link #checkpoint}. */
    private boolean needsRecovery = true;

    private boolean hasWriter;

    public ActiveSegmentWriter(
            Segments segments, DiskSpace space, TailCache tail, InstantSource clock, Supplier<LogOptions> options) {
        this.segments = segments;
        this.space = space;
        this.tail = tail;
        this.clock = clock;
        this.options = options;
        checkpoint = loadCheckpoint();
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    /** Starts a new segment if the active one is large or old enough, and no transaction is partly written. */
    public synchronized void rollIfDue() {
        if (!hasWriter) {
            recover();
        } else if (needsRecovery || unpublishedBytes > 0) {
            return;
        }
        LogOptions limits = options.get();
        long maxBytes = Math.min(limits.segmentBytes(), limits.retentionBytes() / SEGMENTS_PER_RETENTION);
        long maxAgeMillis = limits.retentionTime().toMillis() / SEGMENTS_PER_RETENTION;
        boolean large = segments.active().sizeBytes() - initialSegmentBytes >= Math.max(maxBytes, MIN_SEGMENT_BYTES);
        boolean old = checkpoint.payloadBytes() > 0 && clock.millis() - checkpoint.firstStoredMillis() > maxAgeMillis;
        if (large || old || segments.active().read(SegmentFile::schemaCount) > MAX_SCHEMAS) {
            roll();
        }
    }

    /** Seals the active segment, so that the next backup need not copy its records again. A partly written transaction prevents that. */
    public synchronized LogEnd sealForBackup() {
        if (!hasWriter) {
            recover();
        }
        requireRecovered();
        if (unpublishedBytes == 0
                && checkpoint.nextOffset() > segments.manifest().active().firstOffset()) {
            roll();
        }
        return end();
    }

    public synchronized LogEnd end() {
        return new LogEnd(segments.manifest(), checkpoint, segments.active().read(SegmentFile::state));
    }

    public synchronized StateAtEnd stateAtEnd(String prefix) {
        return new StateAtEnd(segments.stateWithPrefix(prefix), checkpoint.nextOffset());
    }

    @Override
    public synchronized InitialState attachWriter() {
        // Check the disk first, so that the reader does not connect to the source in vain.
        space.requireHeadroom();
        recover();
        InitialState start = initialState();
        hasWriter = true;
        return start;
    }

    /** Discards an unfinished transaction of a replica. Its batches may arrive at any time, so it has a writer from now on. */
    public synchronized void resetReplica() {
        recover();
        hasWriter = true;
    }

    public synchronized InitialState initialState() {
        Segment active = segments.active();
        // Reading the whole state verifies it, so corruption is found before the reader relies on any part of it.
        active.read(SegmentFile::state);
        return new InitialState(checkpoint, new WriterState(segments), active.read(SegmentFile::schemas));
    }

    @Override
    public synchronized void detachWriter() {
        hasWriter = false;
    }

    @Override
    public LogOptions options() {
        return options.get();
    }

    @Override
    public void afterCommit() {
        rollIfDue();
    }

    @Override
    public void write(CommitBatch batch) {
        space.requireHeadroom();
        store(batch);
    }

    public synchronized boolean hasUnfinishedTransaction() {
        return unpublishedBytes > 0;
    }

    /** Changes one key of the state, and nothing else. */
    public synchronized void commitState(String key, byte[] value) {
        recover();
        segments.active().write(file -> {
            file.putState(key, value);
            file.commit(checkpoint);
        });
    }

    /** Continues the log with the segments that another replica has exported. */
    public synchronized void adopt(Path exported, Manifest received) {
        recover();
        needsRecovery = true;
        segments.adopt(checkpoint, exported, received);
        recover();
    }

    /** Writes a batch even if the disk is nearly full, since a replica must follow its leader in order to free space. */
    public synchronized void store(CommitBatch batch) {
        requireRecovered();
        needsRecovery = true;
        boolean compress = options.get().compress();
        List<StoredBlock> stored = new ArrayList<>();
        for (QueuedBlock queued : batch.blocks()) {
            Block block = queued.block();
            StoredBlock encoded = queued.stored(encoder, compress);
            stored.add(encoded);
            unpublishedBytes += encoded.sizeBytes();
            block.schemas().keySet().forEach(id -> nextSchemaId = Math.max(nextSchemaId, id + 1));
        }
        CommitBatch.Progress progress = batch.progress();
        if (progress == null) {
            segments.active().write(file -> {
                stored.forEach(file::put);
                file.flush();
            });
        } else {
            publish(stored, progress);
        }
        needsRecovery = false;
    }

    private void roll() {
        needsRecovery = true;
        checkpoint = segments.roll(checkpoint);
        initialSegmentBytes = segments.active().sizeBytes();
        needsRecovery = false;
    }

    private void requireRecovered() {
        if (needsRecovery) {
            throw CisternException.retry(
                    "A new segment could not be started", "Check the free space on the log's disk");
        }
    }

    private void publish(List<StoredBlock> stored, CommitBatch.Progress progress) {
        List<Block> blocks = stored.stream().map(StoredBlock::block).toList();
        Position position =
                Position.of(progress.position().encode(), progress.position().text());
        Checkpoint next =
                blocks.isEmpty() ? checkpoint.at(position) : checkpointAfter(blocks.get(blocks.size() - 1), position);
        segments.active().write(file -> {
            stored.forEach(file::put);
            progress.state().forEach((key, value) -> file.putState(key, value.orElse(null)));
            file.commit(next);
        });
        checkpoint = next;
        if (!blocks.isEmpty()) {
            unpublishedBytes = 0;
            tail.publish(blocks.stream().filter(block -> !block.isHole()).toList(), next.nextOffset());
        }
    }

    private Checkpoint checkpointAfter(Block last, Position position) {
        long now = clock.millis();
        return new Checkpoint(
                last.nextOffset(),
                last.latestTimeMicros(),
                nextSchemaId,
                checkpoint.payloadBytes() == 0 ? now : checkpoint.firstStoredMillis(),
                now,
                checkpoint.payloadBytes() + unpublishedBytes,
                position,
                checkpoint.fields());
    }

    /** Reloads the checkpoint, and removes whatever an earlier writer left unfinished. */
    private void recover() {
        if (needsRecovery || unpublishedBytes > 0) {
            needsRecovery = true;
            segments.undoFailedChanges();
            Checkpoint stored = loadCheckpoint();
            checkpoint = stored;
            segments.active().write(file -> {
                file.truncateTo(stored);
                file.flush();
            });
            unpublishedBytes = 0;
            nextSchemaId = stored.nextSchemaId();
            needsRecovery = false;
        }
    }

    /** Reads the stored checkpoint and makes its records visible. It writes nothing, so a log opens on a full disk. */
    private Checkpoint loadCheckpoint() {
        Segment active = segments.active();
        Checkpoint stored = active.checkpoint();
        stored.requireReaching(active.path(), Math.max(segments.knownEnd(), tail.nextOffset()));
        // A killed process may have written this commit without syncing it.
        active.write(SegmentFile::sync);
        tail.publish(List.of(), stored.nextOffset());
        return stored;
    }
}
