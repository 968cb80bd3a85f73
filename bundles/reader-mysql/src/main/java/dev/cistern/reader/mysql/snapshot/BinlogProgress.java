package dev.cistern.reader.mysql.snapshot;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;

/** How far a reader has come in its server's files. Its thread writes, and a snapshot's reads. */
public final class BinlogProgress {
    /** More than can be committing at once. */
    private static final int REMEMBERED = 1 << 14;

    /** Where the latest transactions end, as a ring. */
    private final BinlogOffset[] ends = new BinlogOffset[REMEMBERED];

    private long count;
    private MySqlPosition latest;
    private volatile BinlogOffset passed;

    public BinlogProgress(MySqlPosition from) {
        latest = from;
        passed = from.point();
        ends[slotOf(count++)] = from.point();
    }

    /** A transaction has ended, in whatever way. This comes before the core gets it. */
    public synchronized void meet(MySqlPosition after) {
        latest = after;
        ends[slotOf(count++)] = after.point();
    }

    /** The core has all that lies before a point. */
    public void pass(BinlogOffset point) {
        if (point.compareTo(passed) > 0) {
            passed = point;
        }
    }

    boolean hasPassed(BinlogOffset point) {
        return passed.compareTo(point) >= 0;
    }

    /** No transaction that the core has ends after this. */
    synchronized MySqlPosition latest() {
        return latest;
    }

    /** A point with at least this many whole transactions between it and another; empty if none is remembered. */
    synchronized Optional<BinlogOffset> before(BinlogOffset end, long transactions) {
        long oldest = Math.max(0, count - REMEMBERED);
        long index = count - 1;
        while (index >= oldest && ends[slotOf(index)].compareTo(end) > 0) {
            index--;
        }
        return index - transactions < oldest ? Optional.empty() : Optional.of(ends[slotOf(index - transactions)]);
    }

    private static int slotOf(long index) {
        return (int) (index % REMEMBERED);
    }
}
