package dev.cistern.runtime.snapshot;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.runtime.commit.RowKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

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
    private static final long FIRST_POLL_NANOS = 200_000;
    private static final long MAX_POLL_NANOS = 50_000_000;

    /** The status shows the reason for a wait once the wait has lasted this long. */
    private static final long REPORT_WAIT_AFTER_NANOS = 1_000_000_000;

    /** Returns true if the table's snapshot has ended, and false if another attempt is needed. */
    boolean run() throws InterruptedException {
        // Capture must first reach the definition that the scan found in the catalogue.
        awaitCapture(reader.view());
        if (scan.definition().key().isEmpty()) {
            awaitBarrier();
            return !changes.isInvalid() && readWholeTable();
        }
        if (log.withLock(plan::progress).isEmpty()) {
            append(records -> plan.begin(table, scan, records));
        }
        awaitBarrier();
        throttle.startTable(scan.definition());
        SnapshotChunk chunk = new SnapshotChunk(0);
        while (!changes.isInvalid()) {
            if (readChunk(chunk.clear(2 * SnapshotMemory.chunkBytes()))) {
                return true;
            }
            long pauseNanos = throttle.pauseNanosAfter(chunk.count());
            chunk.clear(2 * SnapshotMemory.chunkBytes());
            LargeRowLimiter.release();
            TimeUnit.NANOSECONDS.sleep(pauseNanos);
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
        View view = reader.view();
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
        awaitCapture(view);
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

    /**
     * Reads a table without a key. Changes cannot be matched with its rows, so none may happen during the read, and the
     * whole snapshot is one transaction.
     */
    private boolean readWholeTable() throws InterruptedException {
        SnapshotChunk chunk = new SnapshotChunk(2 * SnapshotMemory.chunkBytes());
        if (!readWholeTable(chunk)) {
            LargeRowLimiter.release();
            SnapshotMemory.WHOLE_TABLE.acquire();
            try {
                if (!readWholeTable(chunk.clear(HeapLimit.MAX_BYTES))) {
                    throw CisternException.fatal(
                            "It has no primary key, so it must be read at once, and it takes more than the "
                                    + (HeapLimit.MAX_BYTES >> 20) + " MB that this heap allows",
                            "Give it a primary key, or raise JAVA_MAX_MEM");
                }
            } finally {
                SnapshotMemory.WHOLE_TABLE.release();
            }
        }
        long pauseNanos = throttle.pauseNanosAfter(chunk.count());
        chunk.clear(0);
        TimeUnit.NANOSECONDS.sleep(pauseNanos);
        return true;
    }

    /** Returns false if the table does not fit the chunk. */
    private boolean readWholeTable(SnapshotChunk chunk) throws InterruptedException {
        View view = reader.view();
        byte[] position = scan.readAfter(new byte[0], Integer.MAX_VALUE, chunk);
        if (chunk.isFull()) {
            return false;
        }
        awaitCapture(view);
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
            throw CisternException.conflict(
                    "It has no primary key, and it was written to during every try at reading it",
                    "Give it a primary key, or request its snapshot while nothing writes to it");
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

    /** Waits until capture has passed everything that the reads so far can have seen. */
    private void awaitCapture(View view) throws InterruptedException {
        BooleanSupplier caughtUp = reader.horizon();
        Optional<String> reason = Optional.of("Capture is catching up with the source");
        await(() -> caughtUp.getAsBoolean() ? Optional.empty() : reason, () -> view);
    }

    /** Waits until the concurrent changes include every change that is in the log and that a read may not see. */
    private void awaitBarrier() throws InterruptedException {
        await(scan.barrier(), reader::view);
    }

    /** Polls until there is no reason to wait. Meanwhile it discards visible changes, so that they do not overflow. */
    private void await(Supplier<Optional<String>> waitReasons, Supplier<View> views) throws InterruptedException {
        long startNanos = System.nanoTime();
        for (Optional<String> reason = waitReasons.get();
                reason.isPresent() && !changes.isInvalid();
                reason = waitReasons.get()) {
            long waitedNanos = System.nanoTime() - startNanos;
            throttle.setWaitReason(waitedNanos > REPORT_WAIT_AFTER_NANOS ? reason.get() + "." : null);
            View view = views.get();
            log.runWithLock(() -> changes.discardVisibleIn(view));
            TimeUnit.NANOSECONDS.sleep(Math.min(MAX_POLL_NANOS, FIRST_POLL_NANOS + waitedNanos / 4));
        }
        throttle.setWaitReason(null);
    }
}
