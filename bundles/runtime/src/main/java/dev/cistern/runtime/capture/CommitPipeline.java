package dev.cistern.runtime.capture;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.runtime.commit.TableCounter;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.rows.KeepPolicy;
import dev.cistern.runtime.rows.RepairScheduler;
import dev.cistern.runtime.rows.RowKeeper;
import dev.cistern.runtime.rows.RowMaintenance;
import dev.cistern.runtime.snapshot.AlignedReaders;
import dev.cistern.runtime.snapshot.DeliveredRowSearch;
import dev.cistern.runtime.snapshot.SnapshotTableSelector;
import dev.cistern.runtime.snapshot.Snapshots;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The stages that one connection attempt's transactions pass through, and the threads that belong to them. */
final class CommitPipeline implements AutoCloseable {
    private final Snapshots snapshots;
    private final Snapshots silentSnapshots;
    private final RowWriter rows;
    private final RowKeeper keeper;
    private final AlignedReaders alignedReaders;

    /**
     * Recovers the kept rows, and installs the stages in the writer.
     *
     * @param onFailure ends the attempt
     */
    CommitPipeline(
            CaptureDependencies dependencies,
            SharedWriter writer,
            CaptureFilter filter,
            Supplier<TableReader> tableReaders,
            CaptureHealth health,
            Consumer<CisternException> onFailure) {
        String store = dependencies.files().name();
        FilterEngine engine = dependencies.filterEngine();
        FilterRules rules = dependencies.rules();
        CaptureSettings settings = dependencies.settings();
        if (writer.openedPosition().isEmpty() && settings.snapshotPolicy().atStart()) {
            KeepPolicy.keepAllByDefault(writer);
        }
        if (KeepPolicy.recordExcludedColumns(writer, rules)) {
            dependencies.rows().invalidate();
        }
        boolean hasSnapshots = dependencies.reader().hasSnapshots(dependencies.source());
        KeepPolicy policy = new KeepPolicy(dependencies.keep(), rules, engine, filter, writer, hasSnapshots);
        snapshots = new Snapshots(
                store,
                "cistern-snapshot-" + store,
                writer,
                new SnapshotTableSelector(engine, rules, filter),
                DeliveredRowSearch.of(dependencies.log(), table -> keeper().wasRead(table)),
                settings::snapshotPolicy,
                tableReaders);
        silentSnapshots = new Snapshots(
                store,
                "cistern-repair-" + store,
                new SilentAppender(writer),
                new SnapshotTableSelector(engine, rules, filter, policy::required),
                DeliveredRowSearch.NONE,
                () -> settings.snapshotPolicy().withoutAutomaticSnapshots(),
                tableReaders);
        snapshots.prepare(writer.openedPosition(), dependencies.log().status().firstOffset());
        TableCounter counter = new TableCounter(writer.log());

        rows = dependencies.rows().openWriter(policy, writer.log());
        RepairScheduler repairs = hasSnapshots
                ? new RepairScheduler(
                        writer,
                        rows,
                        policy,
                        new RepairScheduler.Readers(snapshots, silentSnapshots, tableReaders),
                        health::warn,
                        InstantSource.system())
                : null;
        keeper = new RowKeeper(
                writer, rows, policy, snapshots, new RowMaintenance(store, writer, rows, repairs, onFailure));

        alignedReaders = new AlignedReaders(
                writer,
                new SnapshotTableSelector(engine, rules, filter),
                snapshots,
                rows,
                settings::snapshotPolicy,
                tableReaders);
        // Silent snapshots must see the changes of tables that are kept but not captured, which the keeper removes. The
        // later stages must see what really enters the log.
        writer.setStages(
                List.of(silentSnapshots.commitStage(), keeper, snapshots.commitStage(), alignedReaders, counter));
    }

    Snapshots snapshots() {
        return snapshots;
    }

    AlignedReaders alignedReaders() {
        return alignedReaders;
    }

    RowKeeper keeper() {
        return keeper;
    }

    @Override
    public void close() {
        try (rows;
                snapshots;
                silentSnapshots;
                alignedReaders) {
            keeper.close();
        }
    }
}
