package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection of {@link AlignedReaders}, which scans one table at a time. One thread uses it. Any thread may close it
 * or read the wait reason.
 */
public final class AlignedReader implements AutoCloseable {
    private final AlignedReaders readers;
    private final TableReader reader;
    private final ChunkThrottle throttle;
    private volatile ConcurrentChanges changes = ConcurrentChanges.NONE;

    AlignedReader(AlignedReaders readers, TableReader reader, ChunkThrottle throttle) {
        this.readers = readers;
        this.reader = reader;
        this.throttle = throttle;
    }

    /** Lists the tables that the store captures. */
    public List<ListedTable> tables() {
        return readers.selector.captured(reader.tables(), table -> true);
    }

    /** Starts to read a table, and ends the previous scan. Empty if the source has no such table. */
    public Optional<AlignedScan> scan(TableId table) throws InterruptedException {
        readers.untrack(changes);
        changes = readers.track(table);
        Optional<TableScan> scan = reader.scan(table, readers.selector::project);
        if (scan.isEmpty()) {
            return Optional.empty();
        }
        ScanSynchronizer synchronizer = new ScanSynchronizer(readers.log, throttle, reader, scan.get(), changes);
        // Capture must first reach the definition that the scan found in the catalogue.
        synchronizer.awaitCapture(reader.view());
        throttle.resume();
        throttle.startTable(scan.get().definition());
        return Optional.of(new AlignedScan(
                readers,
                synchronizer,
                readers.withLock(() -> readers.log.define(scan.get().definition()))));
    }

    /** Runs an action with the log's next offset, while nothing can be appended. */
    public <T> T atNextOffset(LongFunction<T> action) {
        return readers.withLock(() -> {
            readers.log.sync();
            return action.apply(readers.log.nextOffset());
        });
    }

    public void requestSnapshot(ListedTable table) {
        readers.withLock(() -> {
            readers.snapshots.request(List.of(table));
            return table;
        });
    }

    /** Whether a snapshot of a table is queued or running. */
    public boolean isInSnapshot(TableId table) {
        return readers.withLock(() -> readers.snapshots.covers(table));
    }

    /** Whether a table's snapshot, which has just ended, has neither failed nor been cancelled. */
    public boolean hasSnapshotSucceeded(TableId table) {
        return readers.withLock(() -> !readers.snapshots.hasFailed(table)
                && readers.snapshots
                        .status(Long.MAX_VALUE)
                        .filter(status -> status.state() == SnapshotStatus.State.CANCELLED)
                        .isEmpty());
    }

    /** Why the current read is making no progress; null if it is not waiting. */
    public @Nullable String waitReason() {
        return throttle.waitReason();
    }

    @Override
    public void close() {
        readers.untrack(changes);
        reader.close();
    }
}
