package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.api.snapshot.View;
import dev.cistern.runtime.commit.RowKey;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table in chunks, each of which shows the source as of an offset of the log. A method returns empty once the
 * scan is invalid, after DDL, a gap or too many concurrent changes. One thread uses it.
 */
public final class AlignedScan {
    /** A consumer stands still while it handles a chunk, so chunks are smaller than those of a snapshot. */
    private static final int MAX_ROWS = 20_000;

    /** The result of work that was started at an offset. */
    public interface Pending<T> {
        T await() throws InterruptedException;
    }

    /** What became of a chunk, and where the next one starts. */
    public record Step<T>(T result, int rows, ScanPosition next) {}

    /** Rows that capture has passed, and that no consumer has got yet. */
    private record Read(SnapshotChunk rows, View view, ScanPosition from, ScanPosition to) {}

    private final AlignedReaders readers;
    private final ScanSynchronizer synchronizer;
    private final TableSchema schema;
    private final TableDefinition definition;
    private final SnapshotChunk chunk = new SnapshotChunk(2 * SnapshotMemory.chunkBytes());
    private final SnapshotChunk spareChunk = new SnapshotChunk(2 * SnapshotMemory.chunkBytes());

    /** The chunk that was read while the consumer handled the one before it. */
    private @Nullable Read readAhead;

    AlignedScan(AlignedReaders readers, ScanSynchronizer synchronizer, TableSchema schema) {
        this.readers = readers;
        this.synchronizer = synchronizer;
        this.schema = schema;
        definition = schema.definition();
    }

    public TableSchema schema() {
        return schema;
    }

    public ScanPosition start() {
        return new ScanPosition(
                TableSnapshotProgress.fingerprintOf(synchronizer.scan()), "", RowKey.of(new byte[0]), false);
    }

    /** Waits until reads see every change that is in the log by now. Call it before the first read. */
    public void awaitBarrier() throws InterruptedException {
        synchronizer.awaitBarrier();
    }

    /**
     * Gives the next chunk to a consumer, and waits for the result. Meanwhile it reads the chunk after that one.
     *
     * @param consumer gets the chunk and its offset while nothing can be appended, so it must only start its work
     */
    public <T> Optional<Step<T>> read(ScanPosition from, BiFunction<Long, SourceChunk, Pending<T>> consumer)
            throws InterruptedException {
        if (definition.key().isEmpty()) {
            ScanPosition end = new ScanPosition(from.fingerprint(), from.source(), from.lastKey(), true);
            return synchronizer.readWholeTable((rows, view, position) -> {
                Read whole = new Read(rows, view, from, end);
                return await(whole, submit(whole, consumer));
            });
        }
        Read current = readAhead != null && readAhead.from.equals(from) ? readAhead : readAfter(from, chunk);
        readAhead = null;
        Optional<Pending<T>> pending = submit(current, consumer);
        // A full chunk may hold a large row, and there is memory for only one of those.
        if (pending.isPresent() && !current.to.isEnd() && !current.rows.isFull()) {
            readAhead = readAfter(current.to, current.rows.equals(chunk) ? spareChunk : chunk);
        }
        Optional<Step<T>> step = await(current, pending);
        synchronizer.pauseAfter(current.rows, 2 * SnapshotMemory.chunkBytes());
        return step;
    }

    /**
     * Reads some rows again by key, and appends {@linkplain RowCorrections corrections} for those that the log may have
     * wrong.
     *
     * @param consumer gets the offset after those, and the corrections that only the consumer needs
     * @return the number of keys that were handled, from the first on
     */
    public Optional<Integer> correct(List<Row> keys, BiFunction<Long, List<LogRecord>, Pending<?>> consumer)
            throws InterruptedException {
        // The newer view discards the concurrent changes that a chunk from before it needs.
        readAhead = null;
        View view = synchronizer.reader().view();
        synchronizer.scan().readByKey(keys, emptied(chunk));
        if (chunk.isFull() && chunk.count() < keys.size()) {
            return correct(keys.subList(0, keys.size() / 2), consumer);
        }
        synchronizer.awaitCapture(view);
        Optional<Pending<?>> pending = whenAligned(view, reconciler -> {
            RowCorrections corrections = new RowCorrections(readers.log.define(definition), readers.keptRows);
            corrections.collect(keys, chunk, reconciler);
            corrections.appendTo(readers.log);
            readers.log.sync();
            long offset = readers.log.nextOffset();
            return consumer.apply(offset, corrections.forCopyOnly(offset));
        });
        if (pending.isPresent()) {
            pending.get().await();
        }
        synchronizer.pauseAfter(chunk, 2 * SnapshotMemory.chunkBytes());
        return pending.map(done -> keys.size());
    }

    private Read readAfter(ScanPosition from, SnapshotChunk rows) throws InterruptedException {
        int limit = Math.min(MAX_ROWS, synchronizer.throttle().limit());
        View view = synchronizer.reader().view();
        long startNanos = System.nanoTime();
        byte[] position = synchronizer.scan().readAfter(from.sourceBytes(), limit, emptied(rows));
        synchronizer.throttle().measure(rows, System.nanoTime() - startNanos);
        boolean isEnd = rows.count() < limit && !rows.isFull();
        ScanPosition to = new ScanPosition(
                from.fingerprint(),
                Base64.getEncoder().encodeToString(position),
                isEnd ? from.lastKey() : rows.lastKey(definition),
                isEnd);
        synchronizer.awaitCapture(view);
        return new Read(rows, view, from, to);
    }

    private <T> Optional<Pending<T>> submit(Read read, BiFunction<Long, SourceChunk, Pending<T>> consumer) {
        return whenAligned(read.view, reconciler -> {
            readers.log.sync();
            long offset = readers.log.nextOffset();
            return consumer.apply(offset, new AlignedChunk(schema, offset, read.rows, reconciler, read.from, read.to));
        });
    }

    private static <T> Optional<Step<T>> await(Read read, Optional<Pending<T>> pending) throws InterruptedException {
        return pending.isEmpty()
                ? Optional.empty()
                : Optional.of(new Step<>(pending.get().await(), read.rows.count(), read.to));
    }

    private static SnapshotChunk emptied(SnapshotChunk rows) {
        return rows.clear(2 * SnapshotMemory.chunkBytes());
    }

    /** Runs an action between the reader's transactions, with the changes that a read under the view may have missed. */
    private <T> Optional<T> whenAligned(View view, Function<ChunkReconciler, T> action) {
        ConcurrentChanges changes = synchronizer.changes();
        return readers.withLock(() -> {
            if (changes.isInvalid()
                    || readers.selector.hidesAnyOf(definition)
                    || readers.snapshots.covers(definition.id())) {
                return Optional.empty();
            }
            changes.discardVisibleIn(view);
            if (definition.key().isEmpty() && !changes.isEmpty()) {
                throw ScanSynchronizer.busyWithoutKey();
            }
            return changes.reconcilerFor(definition).map(action);
        });
    }
}
