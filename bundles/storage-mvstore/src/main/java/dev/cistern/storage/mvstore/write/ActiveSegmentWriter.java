package dev.cistern.storage.mvstore.write;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** Writes to the active segment and rolls it. It alone moves the visible end, and only after a sync. Thread-safe. */
public final class ActiveSegmentWriter {
    /** What a writer starts from. */
    record Start(Checkpoint checkpoint, WriterState state, Collection<TableSchema> schemas) {}

    private static final long MIN_SEGMENT_BYTES = 64 << 10;
    /** Retention removes whole segments, so one holds at most this share of what is kept. */
    private static final int SEGMENTS_PER_RETENTION = 8;

    /** An open segment keeps its schemas in memory, and tables with passing names add to them without end. */
    private static final int MAX_SCHEMAS = 30_000;

    private final Segments segments;
    private final DiskSpace space;
    private final TailCache tail;
    private final InstantSource clock;
    private final Supplier<LogOptions> options;

    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();
    private volatile Checkpoint checkpoint;
    private long emptyBytes;
    private long unpublishedBytes;
    private int nextSchemaId;
    /** Whether the last write failed or was another process's, so that the files may be ahead of what is known here. */
    private boolean inDoubt = true;

    private boolean hasWriter;

    public ActiveSegmentWriter(
            Segments segments, DiskSpace space, TailCache tail, InstantSource clock, Supplier<LogOptions> options) {
        this.segments = segments;
        this.space = space;
        this.tail = tail;
        this.clock = clock;
        this.options = options;
        checkpoint = readBack();
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    /** Starts a new segment if the active one is large or old enough, and no transaction is partly written. */
    public synchronized void rollIfDue() {
        if (!hasWriter) {
            settle();
        } else if (inDoubt || unpublishedBytes > 0) {
            return;
        }
        LogOptions limits = options.get();
        long maxBytes = Math.min(limits.segmentBytes(), limits.retentionBytes() / SEGMENTS_PER_RETENTION);
        long maxAgeMillis = limits.retentionTime().toMillis() / SEGMENTS_PER_RETENTION;
        boolean large = segments.active().sizeBytes() - emptyBytes >= Math.max(maxBytes, MIN_SEGMENT_BYTES);
        boolean old = checkpoint.payloadBytes() > 0 && clock.millis() - checkpoint.firstStoredMillis() > maxAgeMillis;
        if (large || old || segments.active().read(SegmentFile::schemaCount) > MAX_SCHEMAS) {
            inDoubt = true;
            checkpoint = segments.roll(checkpoint);
            emptyBytes = segments.active().sizeBytes();
            inDoubt = false;
        }
    }

    synchronized Start attachWriter() {
        // Before the reader troubles the source.
        space.requireHeadroom();
        settle();
        Segment active = segments.active();
        // Reading all of the state checks it, so that damage shows before the reader relies on a part.
        active.read(SegmentFile::state);
        Start start = new Start(checkpoint, new WriterState(segments), active.read(SegmentFile::schemas));
        hasWriter = true;
        return start;
    }

    synchronized void detachWriter() {
        hasWriter = false;
    }

    boolean compresses() {
        return options.get().compress();
    }

    Duration commitInterval() {
        return options.get().commitInterval();
    }

    synchronized void write(CommitBatch batch) {
        if (inDoubt) {
            throw CisternException.retry("A new segment could not be started", "Check that disk's free space");
        }
        space.requireHeadroom();
        inDoubt = true;
        List<StoredBlock> stored = new ArrayList<>();
        for (QueuedBlock queued : batch.blocks()) {
            Block block = queued.block();
            StoredBlock encoded = queued.encoded() != null ? queued.encoded() : encoder.encode(block, compresses());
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
        inDoubt = false;
    }

    private void publish(List<StoredBlock> stored, CommitBatch.Progress progress) {
        List<Block> blocks = stored.stream().map(StoredBlock::block).toList();
        Position position =
                Position.of(progress.position().encode(), progress.position().text());
        Checkpoint next = blocks.isEmpty() ? checkpoint.at(position) : after(blocks.get(blocks.size() - 1), position);
        segments.active().write(file -> {
            stored.forEach(file::put);
            progress.state().forEach((key, value) -> file.putState(key, value.orElse(null)));
            file.commit(next);
        });
        checkpoint = next;
        if (!blocks.isEmpty()) {
            unpublishedBytes = 0;
            tail.publish(blocks, next.nextOffset());
        }
    }

    private Checkpoint after(Block last, Position position) {
        long now = clock.millis();
        return new Checkpoint(
                last.nextOffset(),
                last.latestTimeMicros(),
                nextSchemaId,
                checkpoint.payloadBytes() == 0 ? now : checkpoint.firstStoredMillis(),
                now,
                checkpoint.payloadBytes() + unpublishedBytes,
                position);
    }

    /** Drops what an earlier writer left unfinished. */
    private void settle() {
        if (inDoubt || unpublishedBytes > 0) {
            inDoubt = true;
            segments.undoFailedChanges();
            Checkpoint stored = readBack();
            checkpoint = stored;
            segments.active().write(file -> {
                file.dropBeyond(stored);
                file.flush();
            });
            unpublishedBytes = 0;
            nextSchemaId = stored.nextSchemaId();
            inDoubt = false;
        }
    }

    /** Makes the last commit visible. It writes nothing, so that a log on a full disk opens. */
    private Checkpoint readBack() {
        Segment active = segments.active();
        Checkpoint stored = active.checkpoint();
        stored.requireReaching(active.path(), Math.max(segments.knownEnd(), tail.nextOffset()));
        // A killed process may have written this commit and not synced it.
        active.write(SegmentFile::sync);
        tail.publish(List.of(), stored.nextOffset());
        return stored;
    }
}
