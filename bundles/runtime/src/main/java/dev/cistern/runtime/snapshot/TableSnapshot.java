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
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Works on one table until it is copied, or until its journal is spoiled and another run must go on. */
final class TableSnapshot {
    private static final int STRAYS_PER_READ = 500;
    private static final long FIRST_POLL_NANOS = 200_000;
    private static final long LONGEST_POLL_NANOS = 50_000_000;

    /** A wait is shown once it has lasted this long. */
    private static final long NOTICEABLE_NANOS = 1_000_000_000;

    private final LogAppender log;
    private final SnapshotPlan plan;
    private final ChunkThrottle pace;
    private final SnapshotTableSelector selector;
    private final TableReader reader;
    private final ListedTable table;
    private final TableScan scan;
    private final ConcurrentChanges journal;

    /** The journal is older than the scan. */
    TableSnapshot(
            LogAppender log,
            SnapshotPlan plan,
            ChunkThrottle pace,
            SnapshotTableSelector selector,
            TableReader reader,
            ListedTable table,
            TableScan scan,
            ConcurrentChanges journal) {
        this.log = log;
        this.plan = plan;
        this.pace = pace;
        this.selector = selector;
        this.reader = reader;
        this.table = table;
        this.scan = scan;
        this.journal = journal;
    }

    /** Returns whether the table is copied. */
    boolean run() throws InterruptedException {
        // The log must have reached the definition that the scan has found.
        awaitCapture(reader.view());
        if (scan.definition().key().isEmpty()) {
            awaitBarrier();
            return !journal.isSpoiled() && copyWhole();
        }
        if (log.withLock(plan::copying).isEmpty()) {
            append(records -> plan.begin(table, scan, records));
        }
        awaitBarrier();
        pace.startSmall(scan.definition());
        SnapshotChunk chunk = new SnapshotChunk(0);
        while (!journal.isSpoiled()) {
            if (copyChunk(chunk.clear(2 * SnapshotMemory.chunkBytes()))) {
                return true;
            }
            long pauseNanos = pace.pauseNanosAfter(chunk.count());
            chunk.clear(2 * SnapshotMemory.chunkBytes());
            LargeRowLimiter.release();
            TimeUnit.NANOSECONDS.sleep(pauseNanos);
        }
        return false;
    }

    /** Returns whether it was the last. */
    private boolean copyChunk(SnapshotChunk chunk) throws InterruptedException {
        Optional<TableSnapshotProgress> open = log.withLock(plan::copying);
        if (open.isEmpty()) {
            return false;
        }
        TableSnapshotProgress from = open.get();
        int limit = pace.limit();
        int mostStrays = Math.min(limit, STRAYS_PER_READ);
        List<RowKey> strays = log.withLock(() -> plan.strays(from.scanned() ? mostStrays : STRAYS_PER_READ));
        boolean byKey = strays.size() >= (from.scanned() ? 1 : STRAYS_PER_READ);
        View view = reader.view();
        TableSnapshotProgress to;
        if (byKey) {
            scan.readByKey(strays.stream().map(RowKey::row).toList(), chunk);
            to = from.after(from.placeBytes(), from.scanned(), 0);
        } else {
            long began = System.nanoTime();
            byte[] place = scan.readAfter(from.placeBytes(), limit, chunk);
            pace.measure(chunk, System.nanoTime() - began);
            to = from.after(place, chunk.count() < limit && !chunk.isFull(), chunk.count());
        }
        Collection<RowKey> sought = !byKey ? List.of() : chunk.isFull() ? chunk.keys(scan.definition()) : strays;
        awaitCapture(view);
        append(records -> {
            journal.forget(view);
            journal.correctionsFor(scan.definition())
                    .ifPresentOrElse(
                            corrections -> store(chunk, corrections, sought, to, records), journal::invalidate);
        });
        return !log.withLock(() -> plan.isCopying(table.id()));
    }

    private void store(
            SnapshotChunk chunk,
            ChunkReconciler corrections,
            Collection<RowKey> sought,
            TableSnapshotProgress to,
            ChangeSink records) {
        chunk.drainTo(records, log.define(scan.definition()), corrections);
        sought.stream().filter(key -> !corrections.isStillStray(key)).forEach(plan::found);
        plan.advance(to);
        if (to.scanned() && plan.strays(1).isEmpty()) {
            plan.end(table.id(), Outcome.DONE, "", records);
        }
    }

    /** Without a key, changes cannot be matched with rows. So there must be none, and the copy is one transaction. */
    private boolean copyWhole() throws InterruptedException {
        SnapshotChunk chunk = new SnapshotChunk(2 * SnapshotMemory.chunkBytes());
        if (!copyWhole(chunk)) {
            LargeRowLimiter.release();
            SnapshotMemory.WHOLE_TABLE.acquire();
            try {
                if (!copyWhole(chunk.clear(HeapLimit.MAX_BYTES))) {
                    throw CisternException.fatal(
                            "It has no primary key, so it must be read at once, and it takes more than the "
                                    + (HeapLimit.MAX_BYTES >> 20) + " MB that this heap allows",
                            "Give it a primary key, or raise JAVA_MAX_MEM");
                }
            } finally {
                SnapshotMemory.WHOLE_TABLE.release();
            }
        }
        long pauseNanos = pace.pauseNanosAfter(chunk.count());
        chunk.clear(0);
        TimeUnit.NANOSECONDS.sleep(pauseNanos);
        return true;
    }

    /** Returns false if the table does not fit the chunk. */
    private boolean copyWhole(SnapshotChunk chunk) throws InterruptedException {
        View view = reader.view();
        byte[] place = scan.readAfter(new byte[0], Integer.MAX_VALUE, chunk);
        if (chunk.isFull()) {
            return false;
        }
        awaitCapture(view);
        boolean quiet = log.withLock(() -> {
            journal.forget(view);
            return journal.isEmpty()
                    && append(records -> {
                        plan.begin(table, scan, records);
                        store(
                                chunk,
                                new ChunkReconciler(scan.definition()),
                                List.of(),
                                plan.copying().orElseThrow().after(place, true, chunk.count()),
                                records);
                    });
        });
        if (!quiet) {
            throw CisternException.conflict(
                    "It has no primary key, and it was written to during every try at reading it",
                    "Give it a primary key, or copy it while nothing writes to it");
        }
        return true;
    }

    /** Does nothing, and returns false, if the journal is spoiled. */
    private boolean append(ChangeSource change) {
        return log.withLock(() -> {
            if (selector.hidesAnyOf(scan.definition())) {
                journal.invalidate();
            }
            boolean intact = !journal.isSpoiled();
            if (intact) {
                plan.change(change);
            }
            return intact;
        });
    }

    private void awaitCapture(View view) throws InterruptedException {
        BooleanSupplier horizon = reader.horizon();
        await(
                () -> horizon.getAsBoolean() ? Optional.empty() : Optional.of("Capture is catching up with the source"),
                () -> view);
    }

    /** After it, the journal holds every change that is in the log and that a read may not see. */
    private void awaitBarrier() throws InterruptedException {
        await(scan.barrier(), reader::view);
    }

    private void await(Supplier<Optional<String>> obstacle, Supplier<View> views) throws InterruptedException {
        long began = System.nanoTime();
        for (Optional<String> what = obstacle.get(); what.isPresent() && !journal.isSpoiled(); what = obstacle.get()) {
            long waited = System.nanoTime() - began;
            pace.waitFor(waited > NOTICEABLE_NANOS ? what.get() + "." : null);
            View view = views.get();
            log.runInTurn(() -> journal.forget(view));
            TimeUnit.NANOSECONDS.sleep(Math.min(LONGEST_POLL_NANOS, FIRST_POLL_NANOS + waited / 4));
        }
        pace.waitFor(null);
    }
}
