package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.runtime.commit.RowKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * One attempt at the snapshot of one table. It runs on the worker's thread until the table is done, or until the
 * {@link ConcurrentChanges} become invalid and a new attempt must take over.
 *
 * @param changes the table's changes, which must have been tracked since before the scan was opened
 */
record TableSnapshot(
        LogAppender log,
        SnapshotPlan plan,
        ChunkThrottle throttle,
        SnapshotTableSelector selector,
        TableReader reader,
        ListedTable table,
        TableScan scan,
        ConcurrentChanges changes) {
    private static final int MOVED_KEYS_PER_READ = 500;

    /** Returns true if the table's snapshot has ended, and false if another attempt is needed. */
    boolean run() throws InterruptedException {
        // Capture must first reach the definition that the scan found in the catalogue.
        synchronizer().awaitCapture(reader.view());
        if (scan.definition().key().isEmpty()) {
            synchronizer().awaitBarrier();
            return !changes.isInvalid() && synchronizer().readWholeTable(this::appendWholeTable);
        }
        if (log.withLock(plan::progress).isEmpty()) {
            append(records -> plan.begin(table, scan, records));
        }
        synchronizer().awaitBarrier();
        throttle.startTable(scan.definition());
        SnapshotChunk chunk = new SnapshotChunk(0);
        while (!changes.isInvalid()) {
            if (readChunk(chunk.clear(2 * SnapshotMemory.chunkBytes()))) {
                return true;
            }
            synchronizer().pauseAfter(chunk, 2 * SnapshotMemory.chunkBytes());
        }
        return false;
    }

    /** Reads and appends one chunk, by position or by moved keys. Returns whether the table's snapshot has ended. */
    private boolean readChunk(SnapshotChunk chunk) throws InterruptedException {
        Optional<TableSnapshotProgress> progress = log.withLock(plan::progress);
        if (progress.isEmpty()) {
            return false;
        }
        TableSnapshotProgress from = progress.get();
        int limit = throttle.limit();
        int maxMovedKeys = Math.min(limit, MOVED_KEYS_PER_READ);
        List<RowKey> movedKeys =
                log.withLock(() -> plan.movedKeys(from.scanned() ? maxMovedKeys : MOVED_KEYS_PER_READ));
        boolean byKey = movedKeys.size() >= (from.scanned() ? 1 : MOVED_KEYS_PER_READ);
        // A view only serves to discard changes, so while there are none, its round trips to the source are saved.
        View view = log.withLock(changes::isEmpty) ? (transaction, after) -> false : reader.view();
        TableSnapshotProgress to;
        if (byKey) {
            scan.readByKey(movedKeys.stream().map(RowKey::row).toList(), chunk);
            to = from.after(from.positionBytes(), from.scanned(), 0);
        } else {
            long startNanos = System.nanoTime();
            byte[] position = scan.readAfter(from.positionBytes(), limit, chunk);
            throttle.measure(chunk, System.nanoTime() - startNanos);
            to = from.after(position, chunk.count() < limit && !chunk.isFull(), chunk.count());
        }
        Collection<RowKey> rereadKeys = !byKey ? List.of() : chunk.isFull() ? chunk.keys(scan.definition()) : movedKeys;
        synchronizer().awaitCapture(view);
        append(records -> {
            changes.discardVisibleIn(view);
            changes.reconcilerFor(scan.definition())
                    .ifPresentOrElse(
                            reconciler -> writeChunk(chunk, reconciler, rereadKeys, to, records), changes::invalidate);
        });
        return !log.withLock(() -> plan.isInProgress(table.id()));
    }

    private void writeChunk(
            SnapshotChunk chunk,
            ChunkReconciler reconciler,
            Collection<RowKey> rereadKeys,
            TableSnapshotProgress to,
            ChangeSink records) {
        chunk.drainTo(records, log.define(scan.definition()), reconciler);
        rereadKeys.stream().filter(key -> !reconciler.needsReread(key)).forEach(plan::keyReread);
        plan.advance(to);
        if (to.scanned() && plan.movedKeys(1).isEmpty()) {
            plan.end(table.id(), Outcome.DONE, "", records);
        }
    }

    /** Appends the snapshot of a table without a key, as one transaction. Returns true. */
    private boolean appendWholeTable(SnapshotChunk chunk, View view, byte[] position) {
        boolean appended = log.withLock(() -> {
            changes.discardVisibleIn(view);
            return changes.isEmpty()
                    && append(records -> {
                        plan.begin(table, scan, records);
                        TableSnapshotProgress end =
                                plan.progress().orElseThrow().after(position, true, chunk.count());
                        writeChunk(chunk, new ChunkReconciler(scan.definition()), List.of(), end, records);
                    });
        });
        if (!appended) {
            throw ScanSynchronizer.busyWithoutKey();
        }
        return true;
    }

    /** Appends a change of the plan. Returns false, and appends nothing, if the concurrent changes are invalid. */
    private boolean append(ChangeSource change) {
        return log.withLock(() -> {
            if (selector.hidesAnyOf(scan.definition())) {
                changes.invalidate();
            }
            boolean valid = !changes.isInvalid();
            if (valid) {
                plan.change(change);
            }
            return valid;
        });
    }

    private ScanSynchronizer synchronizer() {
        return new ScanSynchronizer(log, throttle, reader, scan, changes);
    }
}
