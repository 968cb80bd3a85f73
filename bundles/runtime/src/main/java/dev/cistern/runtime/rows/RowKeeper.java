package dev.cistern.runtime.rows;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Cascades;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowLookup;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.rows.Unlogged;
import dev.cistern.common.records.Gap;
import dev.cistern.runtime.commit.CommitStage;
import dev.cistern.runtime.snapshot.LogAppender;
import dev.cistern.runtime.snapshot.Snapshots;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The kept rows of one connection attempt. As a commit stage it applies every transaction to them, and as {@link
 * Cascades} it lets the reader look them up. Only the capture thread calls it, except for the stage.
 */
public final class RowKeeper implements CommitStage, Cascades, AutoCloseable {
    private final LogAppender log;
    private final RowWriter rows;
    private final KeepPolicy policy;
    private final Snapshots snapshots;
    private final RowMaintenance maintenance;
    private final RecordWriter writer = new RecordWriter();

    /** The tables to discard with the reader's next transaction, so that a crash cannot separate the two. */
    private final Set<TableId> outdated = new HashSet<>();

    private boolean rulesChanged = true;

    public RowKeeper(
            LogAppender log, RowWriter rows, KeepPolicy policy, Snapshots snapshots, RowMaintenance maintenance) {
        this.log = log;
        this.rows = rows;
        this.policy = policy;
        this.snapshots = snapshots;
        this.maintenance = maintenance;
    }

    @Override
    public Commit wrap(Commit commit, Position after, Origin origin) {
        if (origin == Origin.READER && !outdated.isEmpty()) {
            outdated.forEach(rows::discard);
            outdated.clear();
        }
        if (!rows.isActive()) {
            return commit;
        }
        RowWriter.Reads reads = origin == Origin.SILENT_READ ? RowWriter.Reads.SILENT : RowWriter.Reads.LOGGED;
        return new Commit(commit.transaction(), commit.end(), sink -> rows.apply(commit.changes(), reads, sink));
    }

    /**
     * Applies what the reader has required. Call it between transactions: a table that is renamed must keep
     * its rows until its {@code ddl} record has moved them.
     */
    public void applyRequirements() {
        if (!rulesChanged) {
            return;
        }
        log.runWithLock(() -> {
            rows.applyRules();
            rows.register(policy.required().keySet());
        });
        rulesChanged = false;
        if (rows.isActive()) {
            maintenance.wake();
        }
    }

    /** The tables whose rows were lost while consumers were waiting for their differences. */
    public List<TableId> lostRepairs() {
        return rows.lostRepairs();
    }

    /** Whether a table is kept, and has been read to its end. Any thread may ask. */
    public boolean wasRead(TableId table) {
        return log.withLock(() -> rows.status(table))
                .filter(kept -> kept.state() != KeptTable.State.UNREAD)
                .isPresent();
    }

    @Override
    public void require(Map<TableId, Set<String>> tables) {
        policy.required().forEach((table, columns) -> {
            if (!policy.captures(table) && !columns.equals(tables.get(table))) {
                outdated.add(table);
            }
        });
        rulesChanged |= !tables.equals(policy.required());
        policy.require(tables);
    }

    @Override
    public void discard(TableId table) {
        outdated.add(table);
    }

    @Override
    public RowLookup rows() {
        return rows;
    }

    @Override
    public TableSchema schemaOfUncaptured(TableDefinition table) {
        return policy.schemaOfUncaptured(table, log);
    }

    @Override
    public TableSchema schema(int id) {
        return log.schema(id);
    }

    /**
     * A kept table that has been read is repaired by the differences that the next read finds. Of any other table,
     * consumers may hold rows that Cistern has never seen, so they get a gap, unless a snapshot is coming anyway.
     */
    @Override
    public void reportUnlogged(TableId table, Unlogged changes, String reason, ChangeSink records) {
        boolean repairable = policy.canRepair() && (wasRead(table) || snapshots.covers(table));
        if (policy.captures(table) && !repairable && !rows.hasGap(table)) {
            new Gap(log.define(TableDefinition.nameOnly(table)), reason).writeTo(records, writer);
            if (policy.canRepair() && (changes != Unlogged.ROUTINE_CHANGE || policy.keeps(table))) {
                snapshots.requestWithinTransaction(table);
            }
        }
        rows.markIncomplete(table, changes);
        snapshots.changedUnlogged(table);
        maintenance.changedUnlogged(table);
    }

    @Override
    public void close() {
        maintenance.close();
    }
}
