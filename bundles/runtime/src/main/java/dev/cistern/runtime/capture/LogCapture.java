package dev.cistern.runtime.capture;

import dev.cistern.api.cluster.Cluster;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Cascades;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.rows.Unlogged;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.records.Gap;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.rows.RowKeeper;
import dev.cistern.runtime.state.SourceKindState;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A reader's access to the filter, the transaction manager and the log. Only the reader's thread uses it. */
record LogCapture(
        CaptureDependencies dependencies,
        SharedWriter writer,
        CaptureFilter filter,
        CommitPipeline pipeline,
        TransactionManager transactions,
        CaptureHealth health,
        Runnable onRunning,
        @Nullable RepositionRequest reposition,
        List<Gap> pendingGaps)
        implements Capture {

    @Override
    public String logId() {
        return dependencies.log().id();
    }

    @Override
    public String member() {
        return dependencies
                .files()
                .etc()
                .membership()
                .running()
                .map(Cluster::name)
                .orElse("");
    }

    @Override
    public Optional<Position> storedPosition() {
        return writer.openedPosition();
    }

    @Override
    public Optional<String> repositionTarget() {
        return Optional.ofNullable(reposition).map(RepositionRequest::target);
    }

    @Override
    public ReaderState state() {
        return writer.readerState("reader:");
    }

    @Override
    public boolean includes(TableId table) {
        boolean included = matchesFilter(table);
        if (!included) {
            filter.skipped().skip(table);
        }
        return included;
    }

    @Override
    public boolean matchesFilter(TableId table) {
        return filter.tables().contains(table);
    }

    @Override
    public void checkFilter(Collection<TableId> tables, Supplier<Map<TableId, List<String>>> columns) {
        filter.checkSource(tables, columns);
    }

    @Override
    public ColumnLineage lineage() {
        return filter.lineage();
    }

    @Override
    public Cascades cascades() {
        return pipeline.keeper();
    }

    @Override
    public void reportServerIdentity(String server) {
        writer.runWithLock(() -> SourceKindState.recordServer(writer, server));
    }

    @Override
    public void registerForRelease() {
        dependencies.settings().claim(logId(), dependencies.source());
    }

    @Override
    public TableSchema schemaOf(TableDefinition table) {
        return filter.schemaOfLogged(table, writer::define);
    }

    @Override
    public void reportGap(String reason) {
        pendingGaps.add(new Gap(null, reason));
    }

    @Override
    public void started(Position position) {
        if (reposition != null) {
            reportGap("Capture was moved from "
                    + writer.openedPosition().orElseThrow().text() + " to " + position.text());
        }
        for (TableDefinition table : filter.skipped().takeIncluded(filter.tables())) {
            pendingGaps.add(new Gap(writer.define(table), "The table was changed while the filter left it out"));
        }
        appendGaps(position);
        reportLostRepairs(position);
        MaskChanges.follow(dependencies, writer, filter.masked(), pipeline.snapshots());
        writer.runWithLock(() -> {
            finishRestore();
            writer.sync();
        });
        pipeline.snapshots().start();
        onRunning.run();
        if (reposition != null) {
            reposition.succeed();
        }
    }

    @Override
    public void commit(Commit commit, Position resume) {
        if (!pendingGaps.isEmpty()) {
            appendGaps(resume);
        }
        health.recordCommit(commit.transaction().timeMicros() / 1000);
        append(commit, resume);
    }

    @Override
    public void advance(Position resume) {
        writer.advance(resume);
    }

    @Override
    public void caughtUp() {
        health.caughtUp();
        if (writer.hasPosition()) {
            pipeline.keeper().applyRequirements();
        }
    }

    @Override
    public void reportHeldBack(@Nullable String reason) {
        health.setHeldBack(reason);
    }

    @Override
    public void warn(String topic, @Nullable String text) {
        health.warn(topic, text);
    }

    @Override
    public void report(String name, long value) {
        health.report(name, value);
    }

    private void appendGaps(Position position) {
        append(Gap.toCommit(List.copyOf(pendingGaps), position.text(), System.currentTimeMillis()), position);
        pendingGaps.clear();
    }

    /** A member that takes over may lack the rows against which a repair would have found the differences. */
    private void reportLostRepairs(Position position) {
        RowKeeper keeper = pipeline.keeper();
        List<TableId> lost = keeper.lostRepairs();
        if (!lost.isEmpty()) {
            Commit empty = Gap.toCommit(List.of(), position.text(), System.currentTimeMillis());
            String reason = "The table's kept rows were lost before they were repaired";
            ChangeSource gaps = records ->
                    lost.forEach(table -> keeper.reportUnlogged(table, Unlogged.ANY_CHANGE, reason, records));
            append(new Commit(empty.transaction(), empty.end(), gaps), position);
        }
    }

    /** Sinks and consumers may hold changes that a restored log lacks, so only a snapshot makes them right again. */
    private void finishRestore() {
        if (writer.stateOf(ChangeLog.RESTORED_KEY).isPresent()) {
            if (dependencies.reader().hasSnapshots(dependencies.source())) {
                pipeline.snapshots().requestAll();
            }
            writer.putState(ChangeLog.RESTORED_KEY, null);
            writer.checkWritable();
        }
    }

    private void append(Commit commit, Position resume) {
        boolean othersOpen = transactions.oldestStart().isPresent();
        writer.append(commit, resume, othersOpen);
        pipeline.keeper().applyRequirements();
    }
}
