package dev.cistern.storage.mvstore;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.FolderLock;
import dev.cistern.storage.mvstore.recovery.LogVerifier;
import dev.cistern.storage.mvstore.retention.LogMaintenance;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import dev.cistern.storage.mvstore.write.GroupCommitWriter;
import dev.cistern.storage.mvstore.write.TailCache;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One open log. Thread-safe. */
final class SegmentedLog implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentedLog.class);

    private final Path folder;
    private final FolderLock lock;
    private final Segments segments;
    private final ConsumerFile consumers;
    private final TailCache tail;
    private final ActiveSegmentWriter head;
    private final LogMaintenance upkeep;
    private final Consumer<SegmentedLog> onClose;

    private volatile LogOptions options;

    /** Forgotten once it is closed, since its listener would keep the classes of a reader that has left. */
    private final AtomicReference<@Nullable GroupCommitWriter> writer = new AtomicReference<>();

    private boolean closed;

    private SegmentedLog(
            Path folder,
            FolderLock lock,
            Segments segments,
            DiskSpace space,
            TailCache tail,
            LogOptions initial,
            InstantSource clock,
            Consumer<SegmentedLog> onClose) {
        this.folder = folder;
        this.lock = lock;
        this.segments = segments;
        this.tail = tail;
        this.onClose = onClose;
        options = initial;
        consumers = new ConsumerFile(folder, space);
        head = new ActiveSegmentWriter(segments, space, tail, clock, () -> options);
        upkeep = new LogMaintenance(folder, segments, space, head, consumers, clock);
    }

    static SegmentedLog open(Path folder, LogOptions options, InstantSource clock, Consumer<SegmentedLog> onClose) {
        FolderLock lock = FolderLock.acquire(folder);
        Segments segments = null;
        TailCache tail = new TailCache();
        try {
            DiskSpace space = new DiskSpace(folder);
            segments = new Segments(folder, space);
            space.fillReserve();
            return new SegmentedLog(folder, lock, segments, space, tail, options, clock, onClose);
        } catch (RuntimeException e) {
            tail.close();
            if (segments != null) {
                segments.close();
            }
            lock.close();
            throw e;
        }
    }

    @Override
    public String id() {
        return segments.logId();
    }

    @Override
    public LogStatus status() {
        long firstOffset = segments.firstOffset();
        Position position = head.checkpoint().position();
        return new LogStatus(
                firstOffset,
                tail.nextOffset(),
                position == null ? null : position.text(),
                segments.sizeBytes(),
                folder.toFile().getUsableSpace(),
                upkeep.warnings());
    }

    @Override
    public void configure(LogOptions changed) {
        options = changed;
    }

    @Override
    public synchronized LogWriter openWriter(LogWriter.Listener listener) {
        tail.checkOpen();
        GroupCommitWriter former = writer.get();
        if (former != null && former.isOpen()) {
            throw new IllegalStateException("The log already has a writer");
        }
        GroupCommitWriter opened = new GroupCommitWriter(
                head, listener, String.valueOf(folder.getFileName()), ended -> writer.compareAndSet(ended, null));
        writer.set(opened);
        return opened;
    }

    @Override
    public LogCursor read(long offset) {
        checkRange(offset);
        return new BlockCursor(tail, this::blockAt, offset);
    }

    @Override
    public long offsetAt(Instant time) {
        long micros = saturatedMicros(time);
        long low = segments.firstOffset();
        long high = tail.nextOffset();
        while (low < high) {
            Block block = blockAt((low + high) >>> 1);
            if (block.latestTimeMicros() >= micros) {
                high = block.firstOffset();
            } else {
                low = block.nextOffset();
            }
        }
        LogCursor cursor = read(low);
        for (LogRecord record = cursor.next(); record != null; record = cursor.next()) {
            if (record.op() == Op.BEGIN && record.transaction().timeMicros() >= micros) {
                return record.offset();
            }
        }
        return cursor.nextOffset();
    }

    @Override
    public SortedMap<String, byte[]> state(String prefix) {
        tail.checkOpen();
        return segments.state(prefix);
    }

    @Override
    public VerificationResult verify() {
        tail.checkOpen();
        VerificationResult sound = noting(() -> LogVerifier.verify(folder, segments, tail.nextOffset()));
        upkeep.forgetDamage();
        return sound;
    }

    @Override
    public SortedMap<String, Long> consumers() {
        return consumers.offsets();
    }

    @Override
    public void putConsumer(String id, long offset) {
        // Retention decides under the same monitor, so it cannot remove this offset in between.
        synchronized (consumers) {
            checkRange(offset);
            consumers.put(id, offset);
        }
    }

    @Override
    public boolean removeConsumer(String id) {
        synchronized (consumers) {
            tail.checkOpen();
            return consumers.remove(id);
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        onClose.accept(this);
        Optional.ofNullable(writer.get()).ifPresent(GroupCommitWriter::close);
        upkeep.close();
        synchronized (consumers) {
            tail.close();
        }
        try {
            segments.noteEnd(tail.nextOffset());
        } catch (CisternException e) {
            LOG.warn("The manifest lags behind the log, which loses nothing: {}", e.getMessage());
        } finally {
            segments.close();
            lock.close();
        }
    }

    void keepUp() {
        tail.trim();
        upkeep.run(options);
    }

    private Block blockAt(long offset) {
        checkRange(offset);
        Block block = tail.blockAt(offset);
        if (block == null) {
            block = noting(() -> segments.blockAt(offset));
        }
        if (block == null) {
            throw new OffsetOutOfRangeException(offset, segments.firstOffset(), tail.nextOffset());
        }
        return block;
    }

    /** An administrator must learn of damage that only a consumer has met. */
    private <T extends @Nullable Object> T noting(Supplier<T> read) {
        try {
            return read.get();
        } catch (CorruptFileException e) {
            upkeep.note(e);
            throw e;
        }
    }

    private void checkRange(long offset) {
        tail.checkOpen();
        if (offset < segments.firstOffset() || offset > tail.nextOffset()) {
            throw new OffsetOutOfRangeException(offset, segments.firstOffset(), tail.nextOffset());
        }
    }

    private static long saturatedMicros(Instant time) {
        long seconds =
                Math.max(Long.MIN_VALUE / 2_000_000, Math.min(Long.MAX_VALUE / 2_000_000, time.getEpochSecond()));
        return seconds * 1_000_000 + (time.getNano() + 999) / 1000;
    }
}
