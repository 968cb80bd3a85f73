package dev.cistern.reader.mysql.snapshot;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;

/**
 * How far the reader has got in the server's binlog files. The capture thread updates it, and the snapshot thread reads
 * it to relate the rows that it selects to the transactions in the binlog.
 */
public final class BinlogProgress {
    /** Larger than the number of transactions that a server can be committing at once. */
    private static final int HISTORY_SIZE = 1 << 14;

    /** A ring buffer of the coordinates at which the most recent transactions end. */
    private final BinlogOffset[] ends = new BinlogOffset[HISTORY_SIZE];

    private long count;
    private MySqlPosition latest;
    private volatile BinlogOffset deliveredUpTo;

    public BinlogProgress(MySqlPosition from) {
        latest = from;
        deliveredUpTo = from.coordinates();
        ends[slotOf(count++)] = from.coordinates();
    }

    /** Records the end of a transaction, whatever its outcome. Call it before the runtime gets the transaction. */
    public synchronized void transactionEnded(MySqlPosition after) {
        latest = after;
        ends[slotOf(count++)] = after.coordinates();
    }

    /** Records that the runtime has received every transaction before the given coordinates. */
    public void markDelivered(BinlogOffset coordinates) {
        if (coordinates.compareTo(deliveredUpTo) > 0) {
            deliveredUpTo = coordinates;
        }
    }

    boolean hasDelivered(BinlogOffset coordinates) {
        return deliveredUpTo.compareTo(coordinates) >= 0;
    }

    /** The position after the most recent transaction. No transaction that the runtime has received ends later. */
    synchronized MySqlPosition latest() {
        return latest;
    }

    /**
     * Returns coordinates that lie at least the given number of complete transactions before {@code end}; empty if the
     * ring buffer does not reach back that far.
     */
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
