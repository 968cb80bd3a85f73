package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.retention.LogMaintenance;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import dev.cistern.storage.mvstore.write.CommitBatch;
import dev.cistern.storage.mvstore.write.QueuedBlock;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Applies a cluster's changes to a log's segments. Records and consumer offsets are each stored with the index of their last change, so a replay applies none twice.
 */
public final class SegmentReplica implements LogReplica {
    private static final String APPLIED_KEY = "cluster:applied";

    /** The parts of the open log. */
    public record Parts(
            Path folder,
            Segments segments,
            ActiveSegmentWriter writer,
            ReplicatedConsumers consumers,
            DiskSpace space,
            LogMaintenance maintenance) {}

    private final ChangeLog log;
    private final Parts parts;
    private final Runnable onLeaderChange;
    private final BatchCodec codec = new BatchCodec();
    private volatile long appliedIndex;

    /** The offset at which the next block must start. */
    private long nextBlock;

    public SegmentReplica(ChangeLog log, Parts parts, Runnable onLeaderChange) {
        this.log = log;
        this.parts = parts;
        this.onLeaderChange = onLeaderChange;
        appliedIndex = indexIn(parts.segments.stateValue(APPLIED_KEY));
    }

    @Override
    public ChangeLog log() {
        return log;
    }

    @Override
    public long appliedIndex() {
        return appliedIndex;
    }

    @Override
    public void startHistory() {
        parts.consumers.replace(
                new ConsumerFile.Replicated(0, parts.consumers.current().offsets()));
        flush();
        parts.writer.commitState(APPLIED_KEY, encodeIndex(0));
        appliedIndex = 0;
    }

    @Override
    public void apply(long index, byte[] change) {
        ByteReader in = new ByteReader(change);
        reportingDamage(() -> {
            switch (ChangeKind.read(in)) {
                case WRITER_CHANGE -> discardUnfinished();
                case BATCH -> applyBatch(index, in);
                case CONSUMER -> parts.consumers.apply(index, ConsumerChange.read(in));
                case RETENTION -> applyRetention(in.varLong(), in.u8() != 0);
            }
        });
    }

    @Override
    public void changeLeader() {
        onLeaderChange.run();
        reportingDamage(this::discardUnfinished);
    }

    @Override
    public boolean hasUnfinishedTransaction() {
        return parts.writer.hasUnfinishedTransaction();
    }

    @Override
    public void flush() {
        parts.consumers.flush();
    }

    @Override
    public boolean isDamaged() {
        return parts.maintenance.hasFoundCorruption();
    }

    @Override
    public boolean hasFreeSpace() {
        return parts.space.hasHeadroom();
    }

    @Override
    public void export(long from, Path target) {
        // The offsets are taken first, so that none lies beyond the exported end.
        parts.consumers.current().writeTo(target);
        reportingDamage(() -> new LogExport(parts.folder, parts.segments, target).write(parts.writer.end(), from));
    }

    @Override
    public void install(Path exported) {
        changeLeader();
        Manifest received = Manifest.readFrom(exported);
        long receivedIndex;
        try (Segment active = Segment.openReadOnly(exported, received.active())) {
            receivedIndex =
                    indexIn(Optional.ofNullable(active.read(SegmentFile::state).get(APPLIED_KEY)));
        }
        if (receivedIndex > appliedIndex) {
            reportingDamage(() -> {
                if (received.segments().get(0).firstOffset() < nextBlock) {
                    throw differsFromLeader();
                }
                parts.writer.adopt(exported, received);
                discardUnfinished();
            });
        }
        parts.consumers.replace(ConsumerFile.Replicated.readFrom(exported));
        flush();
        parts.segments.retainFrom(received.retainedFrom());
    }

    private void discardUnfinished() {
        parts.writer.resetReplica();
        nextBlock = parts.writer.checkpoint().nextOffset();
        appliedIndex = indexIn(parts.segments.stateValue(APPLIED_KEY));
    }

    private void applyBatch(long index, ByteReader in) {
        if (index <= appliedIndex) {
            return;
        }
        CommitBatch batch = codec.decode(in);
        for (QueuedBlock queued : batch.blocks()) {
            if (queued.block().firstOffset() != nextBlock) {
                throw differsFromLeader();
            }
            nextBlock = queued.block().nextOffset();
        }
        CommitBatch.Progress progress = batch.progress();
        if (progress == null) {
            parts.writer.store(batch);
        } else {
            progress.state().put(APPLIED_KEY, Optional.of(encodeIndex(index)));
            parts.writer.store(batch);
            appliedIndex = index;
            parts.writer.rollIfDue();
        }
    }

    private void applyRetention(long firstOffset, boolean evenIfUnread) {
        if (evenIfUnread || parts.consumers.haveRead(firstOffset)) {
            // After a crash, no stored offset may lie before the log's start unless its records were really lost.
            flush();
            parts.segments.retainFrom(firstOffset);
        }
    }

    private CisternException differsFromLeader() {
        return StorageErrors.corrupt(
                parts.folder, "its end at offset " + nextBlock + " does not match the leader's log");
    }

    private void reportingDamage(Runnable work) {
        try {
            work.run();
        } catch (CorruptFileException e) {
            parts.maintenance.reportCorruption(e);
            throw e;
        }
    }

    private static byte[] encodeIndex(long index) {
        return new ByteWriter().putVarLong(index).toByteArray();
    }

    private static long indexIn(Optional<byte[]> stored) {
        return stored.map(value -> new ByteReader(value).varLong()).orElse(-1L);
    }
}
