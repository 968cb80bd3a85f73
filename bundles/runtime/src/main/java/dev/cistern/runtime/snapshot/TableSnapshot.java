package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.search.DeliveredRows;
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
        DeliveredRowSearch delivered,
        TableReader reader,
        ListedTable table,
        TableScan scan,
        ConcurrentChanges changes) {
    private static final int MOVED_KEYS_PER_READ = 500;

    /** The rows of a read that become one transaction, by their indexes, and what that transaction completes. */
    private record Chunk(int from, int to, Collection<RowKey> rereadKeys, TableSnapshotProgress progress) {}

    /** Returns true if the table's snapshot has ended, and false if another attempt is needed. */
    boolean run() throws InterruptedException {
        // Capture must first reach the definition that the scan found in the catalogue.
        synchronizer().awaitCapture(reader.view());
        if (scan.definition().key().isEmpty()) {
            return runWithoutKey();
        }
        if (log.withLock(plan::progress).isEmpty()) {
            append(records -> plan.begin(table, scan, records));
        }
        synchronizer().awaitBarrier();
        throttle.startTable(scan.definition());
        SnapshotChunk rows = new SnapshotChunk(0);
        while (!changes.isInvalid()) {
            if (readNext(rows.clear(2 * throttle.readBytes()))) {
                return true;
            }
            synchronizer().pauseAfter(rows, 2 * throttle.readBytes());
        }
        return false;
    }

    /** Reads and appends some rows, by position or by moved keys. Returns whether the table's snapshot has ended. */
    private boolean readNext(SnapshotChunk rows) throws InterruptedException {
        Optional<TableSnapshotProgress> progress = log.withLock(plan::progress);
        if (progress.isEmpty()) {
            return false;
        }
        TableSnapshotProgress from = progress.get();
        int maxMovedKeys = from.scanned() ? Math.min(throttle.limit(), MOVED_KEYS_PER_READ) : MOVED_KEYS_PER_READ;
        List<RowKey> movedKeys = log.withLock(() -> plan.movedKeys(maxMovedKeys));
        // A view only serves to discard changes, so while there are none, its round trips to the source are saved.
        View view = log.withLock(changes::isEmpty) ? (transaction, after) -> false : reader.view();
        List<Chunk> chunks = movedKeys.size() >= (from.scanned() ? 1 : MOVED_KEYS_PER_READ)
                ? List.of(readByKey(movedKeys, from, rows))
                : readAfter(from, rows);
        synchronizer().awaitCapture(view);
        for (Chunk chunk : chunks) {
            append(records -> {
                changes.discardVisibleIn(view);
                changes.reconcilerFor(scan.definition())
                        .ifPresentOrElse(reconciler -> write(rows, chunk, reconciler, records), changes::invalidate);
            });
        }
        return !log.withLock(() -> plan.isInProgress(table.id()));
    }

    private Chunk readByKey(List<RowKey> keys, TableSnapshotProgress progress, SnapshotChunk rows) {
        scan.readByKey(keys.stream().map(RowKey::row).toList(), rows.clear(2 * SnapshotMemory.chunkBytes()));
        return new Chunk(0, rows.count(), rows.isFull() ? rows.keys(scan.definition()) : keys, progress);
    }

    private List<Chunk> readAfter(TableSnapshotProgress from, SnapshotChunk rows) {
        int limit = throttle.limit();
        ChunkSplitter splitter = throttle.splitterInto(rows);
        long startNanos = System.nanoTime();
        byte[] position = scan.readAfter(from.positionBytes(), limit, splitter);
        splitter.firstRowNanos().ifPresent(nanos -> throttle.measureLatency(nanos - startNanos));
        throttle.measure(rows, System.nanoTime() - startNanos);
        boolean scanned = rows.count() < limit && !rows.isFull();
        return splitter.finish(position).stream()
                .map(range -> new Chunk(
                        range.from(),
                        range.to(),
                        List.of(),
                        from.after(range.position(), scanned && range.to() == rows.count(), range.to())))
                .toList();
    }

    private void write(SnapshotChunk rows, Chunk chunk, ChunkReconciler reconciler, ChangeSink records) {
        rows.drainTo(records, log.define(scan.definition()), reconciler, chunk.from, chunk.to);
        chunk.rereadKeys.stream().filter(key -> !reconciler.needsReread(key)).forEach(plan::keyReread);
        plan.advance(chunk.progress);
        if (chunk.progress.scanned() && plan.movedKeys(1).isEmpty()) {
            plan.end(table.id(), Outcome.DONE, "", records);
        }
    }

    private boolean runWithoutKey() throws InterruptedException {
        Optional<DeliveredRows> oldRows = delivered.find(scan.definition());
        if (oldRows.isPresent() && changes.isInvalid()) {
            // A busy table's concurrent changes can exceed their memory limit during every search. Returning false
            // would retry forever, whereas this error is retried only a few times.
            throw ScanSynchronizer.busyWithoutKey();
        }
        synchronizer().awaitBarrier();
        return !changes.isInvalid()
                && synchronizer().readWholeTable((rows, view, position) -> {
                    if (oldRows.isEmpty()) {
                        return appendWholeTable(records -> {}, rows, view, position);
                    }
                    // A search sees only durable records. Any later change of the table fails this attempt.
                    log.runWithLock(log::sync);
                    try (SpooledDeletes deletes = new SpooledDeletes()) {
                        oldRows.get().forEach(deletes::add);
                        return appendWholeTable(
                                records -> deletes.drainTo(records, log.define(scan.definition())),
                                rows,
                                view,
                                position);
                    }
                });
    }

    /** Appends the snapshot of a table without a key after the deletes of its old rows, as one transaction. Returns true. */
    private boolean appendWholeTable(ChangeSource deletes, SnapshotChunk chunk, View view, byte[] position) {
        boolean appended = log.withLock(() -> {
            changes.discardVisibleIn(view);
            return changes.isEmpty()
                    && append(records -> {
                        deletes.drainTo(records);
                        plan.begin(table, scan, records);
                        TableSnapshotProgress end =
                                plan.progress().orElseThrow().after(position, true, chunk.count());
                        write(
                                chunk,
                                new Chunk(0, chunk.count(), List.of(), end),
                                new ChunkReconciler(scan.definition()),
                                records);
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
