package dev.cistern.runtime.snapshot;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.HeapLimit;
import dev.cistern.api.memory.LargeRows;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Works on one table until it is copied, or until its journal is spoiled and another run must go on. */
final class TableCopy {
    private static final int STRAYS_PER_READ = 500;
    private static final long FIRST_POLL_NANOS = 200_000;
    private static final long LONGEST_POLL_NANOS = 50_000_000;

    /** A wait is shown once it has lasted this long. */
    private static final long NOTICEABLE_NANOS = 1_000_000_000;

    private final Interleaver log;
    private final Plan plan;
    private final Pace pace;
    private final Selector selector;
    private final TableReader reader;
    private final ListedTable table;
    private final TableScan scan;
    private final Journal journal;

    /** The journal is older than the scan. */
    TableCopy(
            Interleaver log,
            Plan plan,
            Pace pace,
            Selector selector,
            TableReader reader,
            ListedTable table,
            TableScan scan,
            Journal journal) {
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
        if (log.inTurn(plan::copying).isEmpty()) {
            append(records -> plan.begin(table, scan, records));
        }
        awaitBarrier();
        pace.startSmall(scan.definition());
        Chunk chunk = new Chunk(0);
        while (!journal.isSpoiled()) {
            if (copyChunk(chunk.clear(2 * SnapshotMemory.chunkBytes()))) {
                return true;
            }
            long pauseNanos = pace.pauseNanosAfter(chunk.count());
            chunk.clear(2 * SnapshotMemory.chunkBytes());
            LargeRows.release();
            TimeUnit.NANOSECONDS.sleep(pauseNanos);
        }
        return false;
    }

    /** Returns whether it was the last. */
    private boolean copyChunk(Chunk chunk) throws InterruptedException {
        Optional<Copying> open = log.inTurn(plan::copying);
        if (open.isEmpty()) {
            return false;
        }
        Copying from = open.get();
        int limit = pace.limit();
        int mostStrays = Math.min(limit, STRAYS_PER_READ);
        List<Key> strays = log.inTurn(() -> plan.strays(from.scanned() ? mostStrays : STRAYS_PER_READ));
        boolean byKey = strays.size() >= (from.scanned() ? 1 : STRAYS_PER_READ);
        View view = reader.view();
        Copying to;
        if (byKey) {
            scan.readByKey(strays.stream().map(Key::row).toList(), chunk);
            to = from.after(from.placeBytes(), from.scanned(), 0);
        } else {
            long began = System.nanoTime();
            byte[] place = scan.readAfter(from.placeBytes(), limit, chunk);
            pace.measure(chunk, System.nanoTime() - began);
            to = from.after(place, chunk.count() < limit && !chunk.isFull(), chunk.count());
        }
        Collection<Key> sought = !byKey ? List.of() : chunk.isFull() ? chunk.keys(scan.definition()) : strays;
        awaitCapture(view);
        append(records -> {
            journal.forget(view);
            journal.correctionsFor(scan.definition())
                    .ifPresentOrElse(corrections -> store(chunk, corrections, sought, to, records), journal::spoil);
        });
        return !log.inTurn(() -> plan.isCopying(table.id()));
    }

    private void store(Chunk chunk, Corrections corrections, Collection<Key> sought, Copying to, ChangeSink records) {
        chunk.drainTo(records, log.define(scan.definition()), corrections);
        sought.stream().filter(key -> !corrections.isStillStray(key)).forEach(plan::found);
        plan.advance(to);
        if (to.scanned() && plan.strays(1).isEmpty()) {
            plan.end(table.id(), Outcome.DONE, "", records);
        }
    }

    /** Without a key, changes cannot be matched with rows. So there must be none, and the copy is one transaction. */
    private boolean copyWhole() throws InterruptedException {
        Chunk chunk = new Chunk(2 * SnapshotMemory.chunkBytes());
        if (!copyWhole(chunk)) {
            LargeRows.release();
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
    private boolean copyWhole(Chunk chunk) throws InterruptedException {
        View view = reader.view();
        byte[] place = scan.readAfter(new byte[0], Integer.MAX_VALUE, chunk);
        if (chunk.isFull()) {
            return false;
        }
        awaitCapture(view);
        boolean quiet = log.inTurn(() -> {
            journal.forget(view);
            return journal.isEmpty()
                    && append(records -> {
                        plan.begin(table, scan, records);
                        store(
                                chunk,
                                new Corrections(scan.definition()),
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
        return log.inTurn(() -> {
            if (selector.hidesAnyOf(scan.definition())) {
                journal.spoil();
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
