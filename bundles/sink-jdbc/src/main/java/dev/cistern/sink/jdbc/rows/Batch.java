package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.Delivery;
import dev.cistern.sink.jdbc.dialect.Link;
import dev.cistern.sink.jdbc.dialect.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The changes that the target has not been given yet. */
public final class Batch {
    /** The larger a batch is, the more changes of one row it merges, which the target is then spared. */
    private static final long FULL_WEIGHT =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 24);

    private final Link link;
    private final RowByRow rowByRow;
    private final List<Change> changes = new ArrayList<>();
    private long weight;
    /** Where the current source transaction starts in the list; -1 once a part of it has been given. */
    private int transactionStart;
    /** Until an inserted row turns out to be there, as in a replay. */
    private boolean trustsInserts = true;

    public Batch(Link link, Delivery delivery) {
        this.link = link;
        rowByRow = new RowByRow(link, delivery);
    }

    public void beginTransaction() {
        transactionStart = changes.size();
    }

    public void add(Change change) throws SQLException {
        changes.add(change);
        weight += change.weight;
        // A transaction starts below the full weight, so only one that is as heavy itself is given in parts.
        if (weight >= 2 * FULL_WEIGHT) {
            flush();
        }
    }

    public boolean isFull() {
        return weight >= FULL_WEIGHT;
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

    private void give(List<Change> some) throws SQLException {
        if (!some.isEmpty()) {
            link.execute("SAVEPOINT batch");
            trustsInserts = trustsInserts && tryInBulk(some);
            if (!trustsInserts && !tryInBulk(some)) {
                // One at a time and in the source's order, they show which is at fault, if any still is.
                for (Change change : some) {
                    rowByRow.apply(change);
                }
            }
            link.execute("RELEASE SAVEPOINT batch");
        }
        some.forEach(change -> weight -= change.weight);
        some.clear();
    }

    private boolean tryInBulk(List<Change> some) throws SQLException {
        try {
            giveInBulk(some);
            return true;
        } catch (SQLException e) {
            if (!link.failures().blamesStatement(e)) {
                throw e;
            }
            link.execute("ROLLBACK TO SAVEPOINT batch");
            return false;
        }
    }

    private void giveInBulk(List<Change> some) throws SQLException {
        Map<TableName, NetChanges> tables = new LinkedHashMap<>();
        NetChanges net = null;
        for (Change change : some) {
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
                rowByRow.apply(change);
            }
        }
        for (NetChanges rest : tables.values()) {
            rest.give();
        }
    }
}
