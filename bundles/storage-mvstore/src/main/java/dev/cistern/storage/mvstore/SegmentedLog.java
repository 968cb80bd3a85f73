package dev.cistern.storage.mvstore;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.Replicator;
import dev.cistern.api.storage.StateAtEnd;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.storage.mvstore.backup.LogBackup;
import dev.cistern.storage.mvstore.index.LogIndex;
import dev.cistern.storage.mvstore.index.OffsetRange;
import dev.cistern.storage.mvstore.index.SearchCursor;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.FolderLock;
import dev.cistern.storage.mvstore.recovery.LogRestore;
import dev.cistern.storage.mvstore.recovery.LogVerifier;
import dev.cistern.storage.mvstore.recovery.Recovery;
import dev.cistern.storage.mvstore.replication.ChangeSender;
import dev.cistern.storage.mvstore.replication.ReplicatedConsumers;
import dev.cistern.storage.mvstore.replication.SegmentReplica;
import dev.cistern.storage.mvstore.retention.LogMaintenance;
import dev.cistern.storage.mvstore.retention.SegmentRewriter;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.Segments;
import dev.cistern.storage.mvstore.write.ActiveSegmentWriter;
import dev.cistern.storage.mvstore.write.CommitTarget;
import dev.cistern.storage.mvstore.write.GroupCommitWriter;
import dev.cistern.storage.mvstore.write.TailCache;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One open log. It connects the segments, the writer, the cache of recent blocks, the consumers' offsets and the
 * maintenance, and holds the folder's lock until it is closed. Thread-safe.
 */
final class SegmentedLog implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentedLog.class);
    private static final Duration INDEX_RETRY_DELAY = Duration.ofMinutes(5);

    private final Path folder;
    private final FolderLock lock;
    private final Segments segments;
    private final DiskSpace space;
    private final ConsumerFile consumers;
    private final TailCache tail;
    private final ActiveSegmentWriter segmentWriter;
    private final LogMaintenance maintenance;
    private final SegmentRewriter rewriter;
    private final LogIndex index;
    private final Consumer<SegmentedLog> onClose;

    private final AtomicLong leaderChanges = new AtomicLong();
    private volatile LogOptions options;

    /** Null on a single machine. */
    private @Nullable ChangeSender cluster;

    private @Nullable ReplicatedConsumers replicatedConsumers;

    /** Cleared when the writer closes, because its listener would keep an uninstalled reader's classes loaded. */
    private final AtomicReference<@Nullable GroupCommitWriter> writer = new AtomicReference<>();

    private boolean closed;

    /** Used only by the indexing thread. */
    private long indexRetryMillis;

    private SegmentedLog(
            Path folder,
            FolderLock lock,
            String newLogId,
            LogOptions initial,
            InstantSource clock,
            Consumer<SegmentedLog> onClose) {
        this.folder = folder;
        this.lock = lock;
        this.onClose = onClose;
        options = initial;
        space = new DiskSpace(folder);
        segments = new Segments(folder, space, Recovery.recover(folder, newLogId));
        space.fillReserve();
        consumers = new ConsumerFile(folder, space);
        tail = new TailCache();
        try {
            segmentWriter = new ActiveSegmentWriter(segments, space, tail, clock, () -> options);
        } catch (RuntimeException e) {
            tail.close();
            segments.close();
            throw e;
        }
        maintenance = new LogMaintenance(folder, segments, space, segmentWriter, consumers, clock);
        rewriter = new SegmentRewriter(folder, segments, maintenance::reportCorruption);
        index = new LogIndex(folder, segments, tail::nextOffset);
    }

    static SegmentedLog open(Path folder, LogOptions options, InstantSource clock, Consumer<SegmentedLog> onClose) {
        return open(folder, UUID.randomUUID().toString(), options, clock, onClose);
    }

    static SegmentedLog open(
            Path folder, String newLogId, LogOptions options, InstantSource clock, Consumer<SegmentedLog> onClose) {
        FolderLock lock = FolderLock.acquire(folder);
        try {
            LogRestore.finishIfPending(folder, clock.millis());
            return new SegmentedLog(folder, lock, newLogId, options, clock, onClose);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** Sends all further changes through a cluster. Call it before the log is shared with other threads. */
    LogReplica replicateWith(Replicator replicator) {
        replicatedConsumers = new ReplicatedConsumers(folder, consumers, space);
        cluster = new ChangeSender(replicator, segmentWriter, replicatedConsumers, space);
        SegmentReplica.Parts parts =
                new SegmentReplica.Parts(folder, segments, segmentWriter, replicatedConsumers, space, maintenance);
        return new SegmentReplica(this, parts, leaderChanges::incrementAndGet);
    }

    @Override
    public String id() {
        return segments.logId();
    }

    @Override
    public LogStatus status() {
        long firstOffset = segments.commonFirstOffset();
        Position position = segmentWriter.checkpoint().position();
        return new LogStatus(
                firstOffset,
                tail.nextOffset(),
                position == null ? null : position.text(),
                segments.sizeBytes(),
                folder.toFile().getUsableSpace(),
                index.status(),
                Stream.concat(maintenance.warnings().stream(), rewriter.warning().stream())
                        .toList());
    }

    @Override
    public Optional<Position> position() {
        return Optional.ofNullable(segmentWriter.checkpoint().position());
    }

    @Override
    public void configure(LogOptions changed) {
        options = changed;
    }

    @Override
    public synchronized LogWriter openWriter(LogWriter.Listener listener) {
        tail.checkOpen();
        GroupCommitWriter previous = writer.get();
        if (previous != null && previous.isOpen()) {
            throw new IllegalStateException("The log already has a writer");
        }
        String name = String.valueOf(folder.getFileName());
        CommitTarget target = cluster == null ? segmentWriter : cluster.newCommitTarget();
        GroupCommitWriter opened =
                new GroupCommitWriter(target, listener, name, ended -> writer.compareAndSet(ended, null));
        writer.set(opened);
        return opened;
    }

    @Override
    public LogCursor cursorAt(long offset) {
        checkRange(offset);
        return new BlockCursor(tail, this::blockAt, offset);
    }

    @Override
    public boolean holds(long offset) {
        return offset >= segments.firstOffset() && offset <= tail.nextOffset();
    }

    @Override
    public long offsetAt(Instant time) {
        long micros = saturatedMicros(time);
        long low = segments.commonFirstOffset();
        long high = tail.nextOffset();
        while (low < high) {
            Block block = blockAt((low + high) >>> 1);
            if (block.latestTimeMicros() >= micros) {
                high = block.firstOffset();
            } else {
                low = block.nextOffset();
            }
        }
        LogCursor cursor = cursorAt(low);
        for (LogRecord record = cursor.next(); record != null; record = cursor.next()) {
            if (record.op() == Op.BEGIN && record.transaction().timeMicros() >= micros) {
                return record.offset();
            }
        }
        return cursor.nextOffset();
    }

    @Override
    public LogCursor search(RecordFilter filter, long from, long to, Order order) {
        checkRange(from);
        return new SearchCursor(index, tail, this::blockAt, filter, new OffsetRange(from, to), order);
    }

    @Override
    public List<TableDefinition> keyDefinitions(Predicate<TableId> tables) {
        tail.checkOpen();
        return reportingCorruption(() -> index.keyDefinitions(tables));
    }

    @Override
    public List<TransactionSummary> largestTransactions(long from, long to) {
        return index.largestTransactions(new OffsetRange(from, Math.min(to, tail.nextOffset())), this::blockAt);
    }

    @Override
    public SortedMap<String, byte[]> stateWithPrefix(String prefix) {
        tail.checkOpen();
        return segments.stateWithPrefix(prefix);
    }

    @Override
    public StateAtEnd stateAtEnd(String prefix) {
        tail.checkOpen();
        return segmentWriter.stateAtEnd(prefix);
    }

    @Override
    public long leaderChanges() {
        return leaderChanges.get();
    }

    @Override
    public VerificationResult verify() {
        tail.checkOpen();
        VerificationResult result = reportingCorruption(() -> LogVerifier.verify(folder, segments, tail.nextOffset()));
        maintenance.clearCorruptionWarning();
        return result;
    }

    @Override
    public long backUp(Path target, Path previous) {
        tail.checkOpen();
        // The offsets are taken first, so that none lies beyond the backup's end.
        SortedMap<String, Long> offsets = consumers.offsets();
        return new LogBackup(folder, segments, target, previous).write(segmentWriter.sealForBackup(), offsets);
    }

    @Override
    public SortedMap<String, Long> consumerOffsets() {
        return consumers.offsets();
    }

    @Override
    public void putConsumerOffset(String id, long offset) {
        if (cluster == null) {
            consumers.put(id, offset, () -> checkRange(offset));
        } else {
            checkRange(offset);
            consumers.requireRoomFor(id);
            cluster.changeConsumer(id, OptionalLong.of(offset));
        }
    }

    @Override
    public void retainFrom(long offset) {
        maintenance.retainFrom(offset);
    }

    @Override
    public boolean removeConsumer(String id) {
        if (cluster == null) {
            return consumers.remove(id, tail::checkOpen);
        }
        boolean known = consumers.offsets().containsKey(id);
        cluster.changeConsumer(id, OptionalLong.empty());
        return known;
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        onClose.accept(this);
        Optional.ofNullable(writer.get()).ifPresent(GroupCommitWriter::close);
        rewriter.close();
        maintenance.close();
        index.close();
        tail.close();
        consumers.awaitWrites();
        try {
            segments.recordEnd(tail.nextOffset());
            Optional.ofNullable(replicatedConsumers).ifPresent(ReplicatedConsumers::flush);
        } catch (CisternException e) {
            LOG.warn("The manifest could not be updated when the log closed; no records are lost: {}", e.getMessage());
        } finally {
            segments.close();
            lock.close();
        }
    }

    void runMaintenance() {
        tail.trim();
        maintenance.run(options, cluster);
        index.removeBefore(options.index() ? segments.firstOffset() : Long.MAX_VALUE);
    }

    void rewriteNextSegment() {
        rewriter.rewriteNext(options);
    }

    long nextOffset() {
        return tail.nextOffset();
    }

    /** Builds the next file of the index, and returns false if none is due. */
    boolean buildIndexFile() {
        try {
            return options.index()
                    && System.currentTimeMillis() >= indexRetryMillis
                    && reportingCorruption(index::buildNext);
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!index.isClosed()) {
                LOG.warn("Store {}: indexing failed, so searches are slower for now", folder.getFileName(), e);
            }
            indexRetryMillis = System.currentTimeMillis() + INDEX_RETRY_DELAY.toMillis();
            return false;
        }
    }

    private Block blockAt(long offset) {
        checkRange(offset);
        Block block = tail.blockAt(offset);
        if (block == null) {
            block = reportingCorruption(() -> segments.blockAt(offset));
        }
        if (block == null) {
            throw new OffsetOutOfRangeException(offset, segments.firstOffset(), tail.nextOffset());
        }
        return block;
    }

    /** Runs a read, and turns any corruption into a store warning, because otherwise only a consumer might see it. */
    private <T extends @Nullable Object> T reportingCorruption(Supplier<T> read) {
        try {
            return read.get();
        } catch (CorruptFileException e) {
            maintenance.reportCorruption(e);
            throw e;
        }
    }

    private void checkRange(long offset) {
        tail.checkOpen();
        if (!holds(offset)) {
            throw new OffsetOutOfRangeException(offset, segments.commonFirstOffset(), tail.nextOffset());
        }
    }

    private static long saturatedMicros(Instant time) {
        long seconds =
                Math.max(Long.MIN_VALUE / 2_000_000, Math.min(Long.MAX_VALUE / 2_000_000, time.getEpochSecond()));
        return seconds * 1_000_000 + (time.getNano() + 999) / 1000;
    }
}
