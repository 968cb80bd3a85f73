package dev.cistern.runtime.snapshot;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.threads.Threads;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that works a plan off, one table after another. It holds no connection while there is nothing to do. */
final class SnapshotWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWorker.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    /** DDL that overtakes a read can make it fail in any way, so only a failure that comes again counts. */
    private static final int TRIES = 3;

    /** For a quiet moment of a table without a key. The pauses come to six seconds. */
    private static final int TRIES_FOR_QUIET = 8;

    private final String store;
    private final LogAppender log;
    private final SnapshotPlan plan;
    private final ChunkThrottle pace;
    private final SnapshotTableSelector selector;
    private final Supplier<TableReader> readers;
    private final Semaphore work = new Semaphore(0);
    private final Thread thread;
    private volatile @Nullable TableReader reader;
    private volatile boolean closed;

    /** The table that the counts below are of; empty for the listing. */
    private Optional<TableId> troubled = Optional.empty();

    private int refusals;

    private int setbacks;

    SnapshotWorker(
            String store,
            LogAppender log,
            SnapshotPlan plan,
            ChunkThrottle pace,
            SnapshotTableSelector selector,
            Supplier<TableReader> readers) {
        this.store = store;
        this.log = log;
        this.plan = plan;
        this.pace = pace;
        this.selector = selector;
        this.readers = readers;
        thread = new Thread(this::run, "cistern-snapshot-" + store);
    }

    /** The plan may have work. Most stores never have any, and so no thread. */
    synchronized void wake() {
        if (!closed && thread.getState() == Thread.State.NEW) {
            thread.start();
        }
        work.release();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        thread.interrupt();
        Optional.ofNullable(reader).ifPresent(TableReader::close);
        Threads.join(thread);
    }

    private void run() {
        LargeRowLimiter.useBackgroundQuota();
        try {
            while (!closed) {
                work.acquire();
                work.drainPermits();
                pace.resume();
                while (!closed && log.withLock(plan::isRunning)) {
                    step();
                }
                disconnect();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.debug("The log of the store {} takes no more; its reader will meet the same fault", store, e);
        } finally {
            disconnect();
        }
    }

    private void step() throws InterruptedException {
        Optional<FilterRules> order = log.withLock(plan::unlistedOrder);
        Optional<ListedTable> table = order.isPresent() ? Optional.empty() : log.withLock(plan::next);
        SnapshotMemory.beginCopy();
        try {
            if (order.isPresent()) {
                List<ListedTable> tables =
                        selector.allBut(order.get(), connect().tables());
                change(records -> plan.listed(order.get(), tables));
            } else if (table.isPresent() && !copy(table.get())) {
                Thread.sleep(FIRST_PAUSE_MILLIS);
            }
            refusals = 0;
            setbacks = 0;
        } catch (RuntimeException | OutOfMemoryError e) {
            disconnect();
            LargeRowLimiter.release();
            if (!closed) {
                // This throws if the fault is the log's, which is no failure of the table.
                log.runInTurn(log::checkWritable);
                recover(table, CisternException.of(e));
            }
        } finally {
            LargeRowLimiter.release();
            SnapshotMemory.endCopy();
        }
    }

    /** Returns false if the table needs another run. */
    private boolean copy(ListedTable table) throws InterruptedException {
        TableId id = table.id();
        ConcurrentChanges journal = log.withLock(
                () -> plan.next().filter(table::equals).isPresent() ? plan.watch(id) : ConcurrentChanges.NONE);
        Optional<TableScan> scan = selector.captures(id) ? connect().scan(id, selector::project) : Optional.empty();
        if (scan.isEmpty()) {
            return endMissing(table, journal);
        }
        boolean goesOn = log.withLock(() -> {
            boolean reshaped = plan.copying()
                    .filter(open -> !open.shape().equals(TableSnapshotProgress.shapeOf(scan.get())))
                    .isPresent();
            if (plan.isCopying(id) && (reshaped || plan.isQueued(id))) {
                plan.change(records -> {
                    plan.restart();
                    plan.end(id, Outcome.RESTARTED, "", records);
                });
            }
            return !journal.isSpoiled();
        });
        return goesOn && new TableSnapshot(log, plan, pace, selector, connect(), table, scan.get(), journal).run();
    }

    /** It may go on under another name, which either the listing shows or the log will. */
    private boolean endMissing(ListedTable table, ConcurrentChanges journal) throws InterruptedException {
        List<ListedTable> listed =
                selector.allBut(SnapshotPlan.NO_TABLES, connect().tables());
        if (listed.stream().anyMatch(other -> other.id().equals(table.id()))) {
            throw CisternException.fatal(
                    "The source lists it, but does not show its columns", "Grant the store's account SELECT on it");
        }
        List<ListedTable> renamed = listed.stream()
                .filter(other -> !table.identity().isEmpty() && other.identity().equals(table.identity()))
                .toList();
        BooleanSupplier horizon = connect().horizon();
        while (!horizon.getAsBoolean() && !journal.isSpoiled()) {
            Thread.sleep(FIRST_PAUSE_MILLIS);
        }
        return log.withLock(() -> {
            boolean intact = !journal.isSpoiled();
            if (intact) {
                plan.change(records -> {
                    renamed.forEach(plan::queue);
                    plan.end(table.id(), Outcome.DROPPED, "", records);
                });
            }
            return intact;
        });
    }

    private void recover(Optional<ListedTable> table, CisternException failure) throws InterruptedException {
        String reason = requireNonNull(failure.getMessage());
        if (!troubled.equals(table.map(ListedTable::id))) {
            troubled = table.map(ListedTable::id);
            refusals = 0;
            setbacks = 0;
        }
        int tries = failure.kind() == CisternException.Kind.CONFLICT ? TRIES_FOR_QUIET : TRIES;
        if (failure.kind() == CisternException.Kind.TRANSIENT || ++refusals < tries) {
            pace.waitFor(reason);
            Thread.sleep(Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(setbacks++, Byte.SIZE)));
            return;
        }
        LOG.warn(
                "Store {} did not copy {}: {}",
                store,
                table.map(failed -> failed.id().toString()).orElse("its tables"),
                reason,
                failure.getCause());
        refusals = 0;
        setbacks = 0;
        pace.waitFor(null);
        change(records -> {
            if (table.isEmpty() && plan.unlistedOrder().isPresent()) {
                plan.failToList(reason, records);
            } else if (table.isPresent()
                    && (plan.isCopying(table.get().id())
                            || plan.isQueued(table.get().id()))) {
                plan.end(table.get().id(), Outcome.FAILED, reason, records);
            }
        });
    }

    private void change(ChangeSource change) {
        log.runInTurn(() -> {
            if (plan.isRunning()) {
                plan.change(change);
            }
        });
    }

    private TableReader connect() throws InterruptedException {
        TableReader open = reader == null ? readers.get() : reader;
        reader = open;
        if (closed) {
            throw new InterruptedException();
        }
        return open;
    }

    private void disconnect() {
        Optional.ofNullable(reader).ifPresent(TableReader::close);
        reader = null;
    }
}
