package dev.cistern.reader.mysql.snapshot;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;

/** How far a reader has come in its server's files. Its thread writes, and a snapshot's reads. */
public final class BinlogProgress {
    /** More than can be committing at once. */
    private static final int HISTORY_SIZE = 1 << 14;

    /** Where the latest transactions end, as a ring. */
    private final BinlogOffset[] ends = new BinlogOffset[HISTORY_SIZE];

    private long count;
    private MySqlPosition latest;
    private volatile BinlogOffset deliveredUpTo;

    public BinlogProgress(MySqlPosition from) {
        latest = from;
        deliveredUpTo = from.coordinates();
        ends[slotOf(count++)] = from.coordinates();
    }

    /** A transaction has ended, in whatever way. This comes before the core gets it. */
    public synchronized void transactionEnded(MySqlPosition after) {
        latest = after;
        ends[slotOf(count++)] = after.coordinates();
    }

    /** The core has all that lies before a point. */
    public void markDelivered(BinlogOffset coordinates) {
        if (coordinates.compareTo(deliveredUpTo) > 0) {
            deliveredUpTo = coordinates;
        }
    }

    boolean hasDelivered(BinlogOffset coordinates) {
        return deliveredUpTo.compareTo(coordinates) >= 0;
    }

    /** No transaction that the core has ends after this. */
    synchronized MySqlPosition latest() {
        return latest;
    }

    /** A point with at least this many whole transactions between it and another; empty if none is remembered. */
    synchronized Optional<BinlogOffset> stepBack(BinlogOffset end, long transactions) {
        long oldest = Math.max(0, count - HISTORY_SIZE);
        long index = count - 1;
        while (index >= oldest && ends[slotOf(index)].compareTo(end) > 0) {
            index--;
        }
        return index - transactions < oldest ? Optional.empty() : Optional.of(ends[slotOf(index - transactions)]);
    }

    private static int slotOf(long index) {
        return (int) (index % HISTORY_SIZE);
    }
}
