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

/**
 * The thread that carries out a {@link SnapshotPlan}, one table after another. It holds no connection while it is idle.
 * Other threads call only {@link #wake} and {@link #close}.
 */
final class SnapshotWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotWorker.class);
    private static final long FIRST_BACKOFF_MILLIS = 50;
    private static final long MAX_BACKOFF_MILLIS = 5000;

    /** Concurrent DDL can make a read fail in any way, so a table fails only after repeated errors. */
    private static final int MAX_ATTEMPTS = 3;

    /** A table without a key must be read while nothing writes to it. These attempts span about six seconds. */
    private static final int MAX_ATTEMPTS_WITHOUT_KEY = 8;

    private final String store;
    private final LogAppender log;
    private final SnapshotPlan plan;
    private final ChunkThrottle throttle;
    private final SnapshotTableSelector selector;
    private final DeliveredRowSearch delivered;
    private final Supplier<TableReader> readers;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread thread;
    private volatile @Nullable TableReader reader;
    private volatile boolean closed;

    /** The table to which the two counters below belong. Empty for the listing of tables. */
    private Optional<TableId> failingTable = Optional.empty();

    private int permanentFailures;

    private int retries;

    SnapshotWorker(
            String store,
            String threadName,
            LogAppender log,
            SnapshotPlan plan,
            ChunkThrottle throttle,
            SnapshotTableSelector selector,
            DeliveredRowSearch delivered,
            Supplier<TableReader> readers) {
        this.store = store;
        this.log = log;
        this.plan = plan;
        this.throttle = throttle;
        this.selector = selector;
        this.delivered = delivered;
        this.readers = readers;
        thread = new Thread(this::run, threadName);
    }

    /**
     * Tells the worker that the plan may have work. The thread starts on the first call, as most stores never need it.
     */
    synchronized void wake() {
        if (!closed && thread.getState() == Thread.State.NEW) {
            thread.start();
        }
        wakeUps.release();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        thread.interrupt();
        Optional.ofNullable(reader).ifPresent(TableReader::close);
        Threads.joinUninterruptibly(thread);
    }

    private void run() {
        LargeRowLimiter.useBackgroundQuota();
        try {
            while (!closed) {
                wakeUps.acquire();
                wakeUps.drainPermits();
                throttle.resume();
                while (!closed && log.withLock(plan::isRunning)) {
                    step();
                }
                disconnect();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.debug("The log of the store {} cannot be written; its reader will report the same failure", store, e);
        } finally {
            disconnect();
        }
    }

    private void step() throws InterruptedException {
        Optional<FilterRules> request = log.withLock(plan::unlistedRequest);
        Optional<ListedTable> table = request.isPresent() ? Optional.empty() : log.withLock(plan::next);
        SnapshotMemory.register();
        try {
            if (request.isPresent()) {
                List<ListedTable> tables =
                        selector.capturedExcept(request.get(), connect().tables());
                change(records -> plan.queueListed(request.get(), tables));
            } else if (table.isPresent() && !snapshot(table.get())) {
                Thread.sleep(FIRST_BACKOFF_MILLIS);
            }
            permanentFailures = 0;
            retries = 0;
        } catch (RuntimeException | OutOfMemoryError e) {
            disconnect();
            LargeRowLimiter.release();
            if (!closed) {
                // This call throws if the log has failed, which must not be recorded as a failure of the table.
                log.runWithLock(log::checkWritable);
                recover(table.map(ListedTable::id), CisternException.of(e));
            }
        } finally {
            LargeRowLimiter.release();
            SnapshotMemory.unregister();
        }
    }

    /** Reads one table. Returns false if the attempt was invalidated and must be repeated. */
    private boolean snapshot(ListedTable table) throws InterruptedException {
        TableId id = table.id();
        ConcurrentChanges changes = log.withLock(
                () -> plan.next().filter(table::equals).isPresent() ? plan.trackChanges(id) : ConcurrentChanges.NONE);
        Optional<TableScan> scan = selector.captures(id) ? connect().scan(id, selector::project) : Optional.empty();
        if (scan.isEmpty()) {
            return endMissing(table, changes);
        }
        boolean canContinue = log.withLock(() -> {
            boolean definitionChanged = plan.progress()
                    .filter(current -> !current.fingerprint().equals(TableSnapshotProgress.fingerprintOf(scan.get())))
                    .isPresent();
            if (plan.isInProgress(id) && (definitionChanged || plan.isQueued(id))) {
                plan.change(records -> {
                    plan.restart();
                    plan.end(id, Outcome.RESTARTED, "", records);
                });
            }
            return !changes.isInvalid();
        });
        return canContinue
                && new TableSnapshot(log, plan, throttle, selector, delivered, connect(), table, scan.get(), changes)
                        .run();
    }

    /**
     * Ends the snapshot of a table that was dropped or is no longer captured. If it was renamed, either the listing
     * shows its new name, or the log will. Returns false if the attempt was invalidated.
     */
    private boolean endMissing(ListedTable table, ConcurrentChanges changes) throws InterruptedException {
        List<ListedTable> listed =
                selector.capturedExcept(SnapshotPlan.NO_TABLES, connect().tables());
        if (listed.stream().anyMatch(other -> other.id().equals(table.id()))) {
            throw CisternException.fatal(
                    "The source lists the table, but does not show its columns",
                    "Grant the store's account SELECT on it");
        }
        List<ListedTable> renamed = listed.stream()
                .filter(other -> !table.identity().isEmpty() && other.identity().equals(table.identity()))
                .toList();
        BooleanSupplier caughtUp = connect().horizon();
        while (!caughtUp.getAsBoolean() && !changes.isInvalid()) {
            Thread.sleep(FIRST_BACKOFF_MILLIS);
        }
        return log.withLock(() -> {
            boolean valid = !changes.isInvalid();
            if (valid) {
                plan.change(records -> {
                    renamed.forEach(plan::queue);
                    plan.end(table.id(), Outcome.DROPPED, "", records);
                });
            }
            return valid;
        });
    }

    /** Backs off before a retry, or records the failure once a permanent error has recurred often enough. */
    private void recover(Optional<TableId> table, CisternException failure) throws InterruptedException {
        String reason = requireNonNull(failure.getMessage());
        if (!failingTable.equals(table)) {
            failingTable = table;
            permanentFailures = 0;
            retries = 0;
        }
        int maxAttempts = failure.kind() == CisternException.Kind.CONFLICT ? MAX_ATTEMPTS_WITHOUT_KEY : MAX_ATTEMPTS;
        if (failure.kind() == CisternException.Kind.TRANSIENT || ++permanentFailures < maxAttempts) {
            throttle.setWaitReason(reason);
            Thread.sleep(Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(retries++, Byte.SIZE)));
            return;
        }
        String subject = table.map(TableId::toString).orElse("its tables");
        LOG.warn("Store {} could not take a snapshot of {}: {}", store, subject, reason, failure.getCause());
        permanentFailures = 0;
        retries = 0;
        throttle.setWaitReason(null);
        change(records -> {
            if (table.isEmpty() && plan.unlistedRequest().isPresent()) {
                plan.failListing(reason, records);
            } else if (table.isPresent() && plan.contains(table.get())) {
                plan.end(table.get(), Outcome.FAILED, reason, records);
            }
        });
    }

    private void change(ChangeSource change) {
        log.runWithLock(() -> {
            if (plan.isRunning()) {
                plan.change(change);
            }
        });
    }

    private TableReader connect() throws InterruptedException {
        TableReader current = reader == null ? readers.get() : reader;
        reader = current;
        if (closed) {
            throw new InterruptedException();
        }
        return current;
    }

    private void disconnect() {
        Optional.ofNullable(reader).ifPresent(TableReader::close);
        reader = null;
    }
}
