package dev.cistern.runtime.sink;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Outcome;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.sink.RecordRefusedException;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.runtime.config.SinkConfig;
import dev.cistern.runtime.config.SinkCoverage;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.rows.KeepPolicy;
import dev.cistern.runtime.store.Store;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a sink the existing rows of the tables whose history it has not received, or whose copy needs a repair. A kept table is delivered from the kept
 * rows, at the offset that they reflect. For any other table, a copy requests a snapshot.
 *
 * <p>The sink follows the log meanwhile, as it does during a snapshot. A table is recorded as delivered only after the
 * target has committed it, so a crash repeats it. Only the sink's thread uses this class.
 */
final class InitialLoad implements AutoCloseable {
    private static final String TOPIC = "existing rows";
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long FAILED_SNAPSHOT_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** A snapshot can succeed unnoticed if the sink crashes at its end. The delay lets a sink that is behind see the end. */
    private static final long UNNOTICED_SNAPSHOT_RETRY_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final DeliveryDependencies dependencies;
    private final SinkFiles files;
    private final SinkProgress progress;
    private final Store store;
    private final Function<FilterRules, Predicate<TableId>> matchers;
    private final FilterRules rules;

    /** The tables whose snapshot the sink has seen begin, and those that it has seen from their creation or snapshot on. */
    private final Set<TableId> inSnapshot = new HashSet<>();

    private final Set<TableId> seenWhole = new HashSet<>();

    private SinkCoverage coverage;
    private @Nullable RowsView view;
    private long nextTryNanos = System.nanoTime();
    /** When to request the awaited snapshots again; empty unless they have ended without delivering their tables. */
    private OptionalLong snapshotRetryNanos = OptionalLong.empty();

    /** Loads the sink's coverage, or decides it if the sink has none. A new sink has no position in its target. An older one without a stored coverage loads nothing, so that an upgrade reads no table. */
    InitialLoad(
            DeliveryDependencies dependencies,
            SinkFiles files,
            SinkProgress progress,
            Store store,
            Function<FilterRules, Predicate<TableId>> matchers,
            boolean isNew) {
        this.dependencies = dependencies;
        this.files = files;
        this.progress = progress;
        this.store = store;
        this.matchers = matchers;
        SinkConfig config = dependencies.config();
        rules = config.rules();
        String destination = destination();
        boolean fromEarliest = config.from().equalsIgnoreCase("earliest");
        Optional<SinkCoverage> stored = isNew ? Optional.empty() : files.readCoverage();
        coverage = stored.orElse(
                SinkCoverage.of(destination, rules, isNew ? !fromEarliest : isCopy() && !storeBeganWithSnapshot()));
        boolean lacksHistory = isNew && fromEarliest && lacksHistory();
        SinkCoverage current = (lacksHistory ? coverage.withNoTable() : coverage).following(destination, rules);
        if (!stored.equals(Optional.of(current))) {
            files.writeCoverage(current);
        }
        adopt(current);
    }

    /** Whether every table can be delivered anew, after retention has removed records that the sink had not delivered. */
    boolean canStartOver() {
        return keepsAll() || (isCopy() && store.mayHaveSnapshots());
    }

    void startOver() {
        inSnapshot.clear();
        seenWhole.clear();
        save(coverage.withNoTable().following(destination(), rules));
    }

    /**
     * Returns the offset of the kept rows if they have all of the sink's tables, so that the log before it can be skipped.
     * The rows are then due at that offset.
     */
    OptionalLong skipToKeptRows() throws InterruptedException {
        RowsView opened = keepsAll() ? openView() : null;
        if (opened != null && wantedIn(opened).allMatch(InitialLoad::isComplete)) {
            resolve(opened);
            return OptionalLong.of(opened.nextOffset());
        }
        close();
        return OptionalLong.empty();
    }

    /** Notes that the target lacked a table when a record arrived for it. */
    void request(TableId table, LogRecord cause) {
        if (!coverage.partial()
                && cause.op() != Op.SNAPSHOT_BEGIN
                && cause.fields().number(Field.CREATED).isEmpty()) {
            repair(table);
        }
    }

    /** Notes that the target's rows of a table differ from the source's. That holds for a partial copy too. */
    void repair(TableId table) {
        inSnapshot.remove(table);
        seenWhole.remove(table);
        // A failed snapshot is followed by a gap, which must not cause the next snapshot at once.
        if (!coverage.awaited().contains(table)
                || hasSnapshotIn(SnapshotStatus.State.RUNNING, SnapshotStatus.State.DONE)) {
            save(coverage.needing(table));
        }
    }

    /** Notes that a table is repaired by a snapshot that has already been requested. */
    void await(TableId table) {
        seenWhole.remove(table);
        save(coverage.withAwaited(union(coverage.awaited(), Set.of(table))));
    }

    /** Follows a delivered record, which may make a table's existing rows unnecessary, or rename the table. */
    void observe(LogRecord record) {
        TableSchema schema = record.schema();
        if (schema == null || record.op().hasBefore() || record.op().hasAfter() || !isPending()) {
            return;
        }
        TableId table = schema.table();
        Fields fields = record.fields();
        if (record.op() == Op.SNAPSHOT_BEGIN) {
            inSnapshot.add(table);
        } else if (record.op() == Op.SNAPSHOT_END) {
            if ((inSnapshot.remove(table) || coverage.awaited().contains(table)) && Outcome.DONE.isIn(fields)) {
                seenWhole.add(table);
            }
        } else if (fields.number(Field.CREATED).isPresent()
                || fields.number(Field.DROPPED).isPresent()) {
            seenWhole.add(table);
        }
        table.beforeRename(fields).ifPresent(previous -> followRename(previous, table));
    }

    boolean isPending() {
        return !coverage.isResolvedFor(rules)
                || !coverage.missing().isEmpty()
                || !coverage.awaited().isEmpty();
    }

    /**
     * Looks for the missing rows, unless that was just tried. Call it at the end of the log, with everything committed.
     * Kept rows then become {@linkplain #isDueAt due} at this offset or a later one.
     */
    void poll() throws InterruptedException {
        if (view != null || !isPending() || System.nanoTime() - nextTryNanos < 0) {
            return;
        }
        nextTryNanos = System.nanoTime() + RETRY_NANOS;
        try {
            save(coverage.without(seenWhole));
            RowsView opened = openView();
            if (opened != null) {
                retryUnfinishedSnapshots();
                resolve(opened);
            }
        } catch (CisternException e) {
            close();
            progress.warn(TOPIC, "The target still lacks existing rows. " + e.getMessage());
        }
    }

    boolean isDueAt(long offset) {
        return view != null && view.nextOffset() <= offset;
    }

    /** Writes the rows that are due. {@code commit} commits the writer at the position that the sink already has. */
    void deliver(SinkWriter writer, Runnable commit, BooleanSupplier aborted) {
        RowsView rows = requireNonNull(view);
        List<TableId> tables = dueIn(rows);
        Supplier<@Nullable LogRecord> records = rows.records(tables);
        try {
            for (LogRecord record = records.get(); record != null; record = records.get()) {
                if (aborted.getAsBoolean()) {
                    return;
                }
                writer.write(record);
                if ((record.op() == Op.COMMIT || !writer.keepsTransactionsWhole()) && writer.isFull()) {
                    commit.run();
                }
            }
            commit.run();
        } catch (RecordRefusedException e) {
            // The row is not in the log, so moving the sink could not skip it.
            throw e.at("A kept row");
        } finally {
            close();
        }
        save(coverage.without(Set.copyOf(tables)));
    }

    @Override
    public void close() {
        Optional.ofNullable(view).ifPresent(RowsView::close);
        view = null;
    }

    private void followRename(TableId previous, TableId table) {
        boolean needed = !coverage.isResolvedFor(rules) || coverage.lacks(previous);
        if (needed && !seenWhole.contains(previous)) {
            repair(table);
        } else if (!coverage.lacks(table)) {
            seenWhole.add(table);
        }
        seenWhole.add(previous);
    }

    /** Call it while no snapshot is running. A snapshot that a user has cancelled is not requested again. */
    private void retryUnfinishedSnapshots() {
        if (coverage.awaited().isEmpty() || hasSnapshotIn(SnapshotStatus.State.CANCELLED)) {
            snapshotRetryNanos = OptionalLong.empty();
        } else if (snapshotRetryNanos.isEmpty()) {
            snapshotRetryNanos = OptionalLong.of(System.nanoTime()
                    + (hasSnapshotIn(SnapshotStatus.State.DONE)
                            ? UNNOTICED_SNAPSHOT_RETRY_NANOS
                            : FAILED_SNAPSHOT_RETRY_NANOS));
        } else if (System.nanoTime() - snapshotRetryNanos.getAsLong() > 0) {
            snapshotRetryNanos = OptionalLong.empty();
            save(coverage.withMissing(union(coverage.missing(), coverage.awaited()))
                    .withAwaited(Set.of()));
        }
    }

    private boolean hasSnapshotIn(SnapshotStatus.State... states) {
        SnapshotStatus snapshot = store.status().snapshot();
        return snapshot != null && List.of(states).contains(snapshot.state());
    }

    /** A copy also needs the rows that are older than the store. A stream of changes needs only its own history. */
    private boolean lacksHistory() {
        return dependencies.log().status().firstOffset() > 0 || (isCopy() && !storeBeganWithSnapshot());
    }

    private boolean storeBeganWithSnapshot() {
        return store.config().filter(config -> config.snapshots().atStart()).isPresent();
    }

    /** Null while a snapshot runs, since a target follows only one at a time, and while the kept tables are unknown. */
    private @Nullable RowsView openView() throws InterruptedException {
        Optional<KeptRows> rows = store.openRows();
        if (rows.isPresent() && !hasSnapshotIn(SnapshotStatus.State.RUNNING)) {
            view = rows.get().openView();
            if (!view.isListed() && (keepsAll() || !view.tables().isEmpty())) {
                close();
            }
        }
        return view;
    }

    /** Leaves only kept tables as missing, and closes the view unless one of them is complete. */
    private void resolve(RowsView rows) {
        List<Predicate<TableId>> covering =
                coverage.coveredBy().stream().map(matchers).toList();
        Predicate<TableId> needed = matchers.apply(rules)
                .and(table -> !seenWhole.contains(table)
                        && (coverage.missing().contains(table)
                                || !covering.stream().allMatch(covers -> covers.test(table))));
        Set<TableId> kept = rows.tables().stream().map(KeptTable::id).collect(Collectors.toSet());
        boolean mayNeedOthers = !keepsAll()
                && (!coverage.isResolvedFor(rules)
                        || coverage.missing().stream().anyMatch(needed.and(table -> !kept.contains(table))));
        List<TableId> requested = isCopy() && mayNeedOthers && store.mayHaveSnapshots()
                ? store.snapshots().requestAny(needed.and(table -> !kept.contains(table)))
                : List.of();
        SinkCoverage resolved = coverage.resolved(
                        rules, kept.stream().filter(needed).collect(Collectors.toSet()))
                .withAwaited(union(coverage.awaited(), requested));
        save(isCopy() && mayNeedOthers && !store.mayHaveSnapshots() ? resolved.asPartial() : resolved);
        seenWhole.clear();
        if (dueIn(rows).isEmpty()) {
            close();
        }
    }

    private List<TableId> dueIn(RowsView rows) {
        return rows.tables().stream()
                .filter(table -> isComplete(table) && coverage.missing().contains(table.id()))
                .map(KeptTable::id)
                .toList();
    }

    private Stream<KeptTable> wantedIn(RowsView rows) {
        Predicate<TableId> wanted = matchers.apply(rules);
        return rows.tables().stream().filter(table -> wanted.test(table.id()));
    }

    private void save(SinkCoverage next) {
        if (!next.equals(coverage)) {
            files.writeCoverage(next);
        }
        adopt(next);
    }

    private void adopt(SinkCoverage next) {
        coverage = next;
        progress.setCoverage(next);
        progress.warn(
                TOPIC,
                isPending()
                        ? "The target lacks existing rows or their current values, which the sink delivers once they are ready."
                        : null);
    }

    /** A change of the excluded columns counts as a new destination, because the target's rows then have other columns. */
    private String destination() {
        return dependencies.provider().destination(dependencies.config().target())
                + dependencies.config().excludedColumns();
    }

    private boolean keepsAll() {
        return store.config()
                .filter(config -> KeepPolicy.keepsAll(config.keep(), dependencies.log()))
                .isPresent();
    }

    private boolean isCopy() {
        return dependencies.provider().keepsCopy();
    }

    private static Set<TableId> union(Collection<TableId> one, Collection<TableId> other) {
        return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
    }

    private static boolean isComplete(KeptTable table) {
        return table.state() == KeptTable.State.COMPLETE;
    }
}
