package dev.cistern.rows;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.KeepRules;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.rows.db.Checkpoints;
import dev.cistern.rows.db.DamagedRowsException;
import dev.cistern.rows.table.StoredTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The kept rows of one store. No database is opened until a table is kept.
 *
 * <p>Thread-safe. One lock guards the rows, and the writer holds it for a whole transaction, so a view never sees a part
 * of one. The status is read without the lock.
 */
final class StoreRows implements KeptRows {
    private static final Logger LOG = LoggerFactory.getLogger(StoreRows.class);

    /** A crash costs a replay of this much of the log. */
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final Checkpoints checkpoints;
    private final ChangeLog log;
    private final InstantSource clock;
    private final Consumer<StoreRows> onClose;
    private volatile RowsState state;
    private volatile @Nullable WorkingCopy copy;
    private volatile Instant checkpointDue = Instant.MIN;
    private volatile boolean closing;
    private boolean invalidated;
    private boolean hasWriter;
    private boolean closed;

    StoreRows(Checkpoints checkpoints, ChangeLog log, InstantSource clock, Consumer<StoreRows> onClose) {
        this.checkpoints = checkpoints;
        this.log = log;
        this.clock = clock;
        this.onClose = onClose;
        state = new RowsState(log);
        try {
            if (!state.entries().isEmpty()) {
                copy = WorkingCopy.restore(checkpoints, log, state);
            }
        } catch (CisternException e) {
            LOG.debug("The kept rows cannot be opened yet; their first use will try again, and report the cause", e);
        }
    }

    @Override
    public RowWriter openWriter(KeepRules rules, LogWriter writer) {
        return withLock(() -> {
            long leaderChanges = log.leaderChanges();
            recover();
            if (invalidated) {
                List.copyOf(state.entries()).forEach(entry -> state.recordUnloggedChange(entry.table(), writer));
                invalidated = false;
            }
            if (!state.listedSettings().equals(Optional.of(rules.settings()))) {
                state.setListedSettings(null, writer);
            }
            hasWriter = true;
            return new StoreRowWriter(this, state, rules, writer, leaderChanges);
        });
    }

    @Override
    public RowsView openView() throws InterruptedException {
        FrozenRows view;
        long leaderChanges = log.leaderChanges();
        lock.lockInterruptibly();
        try {
            if (!hasWriter) {
                recover();
            }
            WorkingCopy current = copy;
            if (current != null && (current.isMidTransaction() || current.mayHoldUncommitted())) {
                throw CisternException.retry("The kept rows are being recovered", "Try again");
            }
            view = current == null
                    ? FrozenRows.empty(
                            hasWriter ? log.status().nextOffset() : state.logEnd(),
                            state.listedSettings().isPresent())
                    : FrozenRows.of(
                            current, capturedTables(), state.listedSettings().isPresent());
        } finally {
            lock.unlock();
        }
        return view.onceDurableIn(log, leaderChanges);
    }

    @Override
    public List<KeptTable> tables() {
        if (copy == null) {
            return state.entries().stream()
                    .filter(RowsState.Entry::captured)
                    .map(entry -> new KeptTable(entry.table(), KeptTable.State.UNREAD))
                    .toList();
        }
        return capturedTables().stream().map(StoredTable::status).toList();
    }

    @Override
    public long sizeBytes() {
        return checkpoints.sizeBytes();
    }

    @Override
    public void verify() {
        WorkingCopy current = withLock(() -> {
                    if (copy == null && !hasWriter && !state.entries().isEmpty()) {
                        copy = WorkingCopy.restore(checkpoints, log, state);
                    }
                    return Optional.ofNullable(copy);
                })
                .orElse(null);
        if (current != null) {
            current.db().verify();
        }
    }

    @Override
    public long backUp(Path target, Path previous) {
        return withLock(checkpoints::pin)
                .map(pinned -> Checkpoints.backUp(pinned, target, previous))
                .orElse(0L);
    }

    @Override
    public void follow() {
        runWithLock(() -> {
            if (!hasWriter) {
                recover();
                current()
                        .filter(open -> open.hasChangedSinceCheckpoint() && takeCheckpointTurn())
                        .ifPresent(WorkingCopy::checkpoint);
            }
        });
    }

    @Override
    public Set<TableId> exportableTables() {
        WorkingCopy current = copy;
        return current == null
                ? Set.of()
                : capturedTables().stream()
                        .filter(table -> table.completeness().isExact())
                        .map(StoredTable::id)
                        .filter(table -> state.find(table)
                                .filter(current::isCompleteInCheckpoint)
                                .isPresent())
                        .collect(Collectors.toSet());
    }

    @Override
    public void export(Path target) {
        runWithLock(() -> checkpoints.export(target));
    }

    @Override
    public void install(Path exported) {
        runWithLock(() -> {
            if (!hasWriter) {
                closeCopy();
                checkpoints.install(exported);
                recover();
            }
        });
    }

    @Override
    public void invalidate() {
        runWithLock(() -> invalidated = true);
    }

    @Override
    public void close() {
        closing = true;
        lock.lock();
        try {
            WorkingCopy current = copy;
            if (!closed && current != null) {
                closeWithCheckpoint(current);
            }
        } finally {
            closed = true;
            lock.unlock();
            onClose.accept(this);
        }
    }

    <T> T withLock(Supplier<T> work) {
        lock.lock();
        try {
            if (closed) {
                throw CisternException.retry("The kept rows were closed", "Try again");
            }
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void runWithLock(Runnable work) {
        withLock(() -> {
            work.run();
            return true;
        });
    }

    /** The open database, if a table is or was kept. */
    Optional<WorkingCopy> current() {
        return Optional.ofNullable(copy);
    }

    /** Returns the open database, and creates it if no table has been kept so far. It needs the lock. */
    WorkingCopy require() {
        WorkingCopy current = copy;
        if (current == null) {
            current = WorkingCopy.restore(checkpoints, log, state);
            copy = current;
        }
        return current;
    }

    /** Returns true at most once in each interval. The time is kept here, so that reconnects do not postpone it. */
    boolean takeCheckpointTurn() {
        boolean due = !clock.instant().isBefore(checkpointDue);
        if (due) {
            checkpointDue = clock.instant().plus(CHECKPOINT_INTERVAL);
        }
        return due;
    }

    /** Makes the next checkpoint due within a second. */
    void hastenCheckpoint() {
        checkpointDue = Collections.min(List.of(checkpointDue, clock.instant().plusSeconds(1)));
    }

    /** Deletes the files if no table is kept any more. It needs the lock. */
    void deleteIfUnused() {
        if (state.entries().isEmpty()) {
            closeCopy();
            checkpoints.deleteAll();
            log.retainFrom(Long.MAX_VALUE);
        }
    }

    void writerClosed() {
        runWithLock(() -> hasWriter = false);
    }

    private List<StoredTable> capturedTables() {
        return current().stream()
                .flatMap(open -> open.catalogue().all().stream())
                .filter(table -> state.isCaptured(table.id()))
                .toList();
    }

    /** Makes the rows agree with the log, which no writer here may be using. */
    private void recover() {
        state = new RowsState(log);
        deleteIfUnused();
        if (state.entries().isEmpty()) {
            return;
        }
        try {
            catchUp();
        } catch (DamagedRowsException e) {
            LOG.warn("{}", e.getMessage(), e);
            closeCopy();
            checkpoints.deleteAll();
            catchUp();
        }
    }

    private void catchUp() {
        current().flatMap(open -> open.db().damage()).ifPresent(damage -> {
            throw damage;
        });
        if (current()
                .filter(open -> !open.canCatchUp(state) || open.db().hasFailed())
                .isPresent()) {
            closeCopy();
        }
        WorkingCopy current = require();
        current.catchUp(state, () -> closing);
        if (invalidated) {
            state.entries().forEach(entry -> current.degrade(entry.table()));
        }
    }

    private void closeWithCheckpoint(WorkingCopy current) {
        try {
            if (current.db().damage().isPresent()) {
                closeCopy();
                checkpoints.deleteAll();
            } else if (current.hasChangedSinceCheckpoint()
                    && current.nextOffset() == log.status().nextOffset()
                    && current.canCatchUp(new RowsState(log))) {
                current.checkpoint();
            }
            closeCopy();
            checkpoints.deleteWork();
        } catch (CisternException e) {
            LOG.warn("The kept rows will have to catch up from the log: {}", e.getMessage());
        } finally {
            closeCopy();
        }
    }

    private void closeCopy() {
        current().ifPresent(WorkingCopy::close);
        copy = null;
    }
}
