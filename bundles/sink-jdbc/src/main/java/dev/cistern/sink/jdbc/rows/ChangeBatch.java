package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The changes that the target has not been given yet. */
public final class ChangeBatch {
    private static final long FULL_WEIGHT = HeapShare.SINK_BATCH.bytes();

    /** So few changes go faster one by one than with a look at their tables' constraints. */
    private static final int FEW_CHANGES = 4;

    private final MemoryBudget.Account memory = MemoryBudget.SHARED.open();
    private final TargetConnection link;
    private final SingleRowWriter rowByRow;
    private final List<RowChange> changes = new ArrayList<>();
    private long weight;
    /** Where the current source transaction starts in the list; -1 once a part of it has been given. */
    private int transactionStart;
    /** Until an inserted row turns out to be there, as in a replay. */
    private boolean trustsInserts = true;

    public ChangeBatch(TargetConnection link, SinkContext delivery) {
        this.link = link;
        rowByRow = new SingleRowWriter(link, delivery);
    }

    public void beginTransaction() {
        transactionStart = changes.size();
    }

    public void add(RowChange change) throws SQLException {
        changes.add(change);
        weight += change.weight;
        memory.add(change.weight);
        // A transaction starts below the full weight, so only one that is as heavy itself is given in parts.
        if (weight >= 2 * FULL_WEIGHT || memory.isOver() || LargeRowLimiter.isLarge(change.weight)) {
            flush();
        }
    }

    public boolean isFull() {
        return weight >= FULL_WEIGHT;
    }

    public void close() {
        memory.close();
    }

    public void flush() throws SQLException {
        give(changes);
        transactionStart = -1;
    }

    /** Gives all but the current source transaction, if that is still whole here and has not touched a table. */
    public boolean flushEarlierTransactions(TableId table) throws SQLException {
        if (transactionStart < 0
                || changes.subList(transactionStart, changes.size()).stream()
                        .anyMatch(change -> change.copy.source().equals(table))) {
            return false;
        }
        give(changes.subList(0, transactionStart));
        transactionStart = 0;
        return true;
    }

    private void give(List<RowChange> some) throws SQLException {
        if (some.size() <= FEW_CHANGES || !giveInBulk(some)) {
            // One at a time and in the source's order, they show which is at fault, if any still is.
            for (RowChange change : some) {
                rowByRow.apply(change);
            }
        }
        long given = some.stream().mapToLong(change -> change.weight).sum();
        weight -= given;
        memory.add(-given);
        some.clear();
    }

    private boolean giveInBulk(List<RowChange> some) throws SQLException {
        link.execute("SAVEPOINT batch");
        trustsInserts = trustsInserts && tryInBulk(some);
        boolean given = trustsInserts || tryInBulk(some);
        link.execute("RELEASE SAVEPOINT batch");
        return given;
    }

    private boolean tryInBulk(List<RowChange> some) throws SQLException {
        try {
            merge(some);
            if (!noticeNewConstraints(some)) {
                return true;
            }
        } catch (SQLException e) {
            if (!link.failures().blamesStatement(e)) {
                throw e;
            }
        }
        link.execute("ROLLBACK TO SAVEPOINT batch");
        return false;
    }

    /**
     * Returns whether a table that was written in bulk has come to depend on the order of its changes. The writes hold the tables'
     * locks, so no constraint can be added between this look and the commit.
     */
    private boolean noticeNewConstraints(List<RowChange> some) throws SQLException {
        boolean found = false;
        for (TableBinding copy :
                some.stream().map(change -> change.copy).distinct().toList()) {
            if (!copy.ordered && link.dialect().isOrdered(link, copy.table.name())) {
                copy.ordered = true;
                found = true;
            }
        }
        return found;
    }

    private void merge(List<RowChange> some) throws SQLException {
        Map<TableName, NetChanges> tables = new LinkedHashMap<>();
        NetChanges net = null;
        for (RowChange change : some) {
            if (net == null || !net.isOf(change.copy)) {
                net = tables.get(change.copy.table.name());
                if (net == null || !net.isOf(change.copy)) {
                    if (net != null) {
                        net.give();
                    }
                    net = new NetChanges(link, change.copy, rowByRow, trustsInserts);
                    tables.put(change.copy.table.name(), net);
                }
            }
            if (!net.merge(change)) {
                net.give();
                // MySQL is not asked for foreign keys from other databases, so a parent there may not be known as one.
                for (NetChanges other : change.copy.ordered ? tables.values() : List.<NetChanges>of()) {
                    if (!other.copy()
                            .table
                            .name()
                            .namespace()
                            .equals(change.copy.table.name().namespace())) {
                        other.give();
                    }
                }
                rowByRow.apply(change);
            }
        }
        for (NetChanges rest : tables.values()) {
            rest.give();
        }
    }
}
