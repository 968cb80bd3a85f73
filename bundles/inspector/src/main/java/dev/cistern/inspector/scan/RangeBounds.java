package dev.cistern.inspector.scan;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.EventType;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides which events lie in the requested range, and checks that the start position is a transaction boundary. */
final class RangeBounds {
    private final BinlogRange range;
    private final BinlogOffset start;
    private final BinlogOffset stop;
    private final Consumer<CisternException> problems;
    private boolean startReached;
    private boolean inRange;
    /** The end of the last event before the start position. */
    private BinlogOffset reached;

    /** The transaction that contains the start position. It is kept until its end is known, which the message names. */
    private @Nullable EventGroup partialTransaction;

    /** A start inside a transaction is reported to {@code problems}. A start inside an event always throws. */
    RangeBounds(ScanOptions options, Consumer<CisternException> problems) {
        this.problems = problems;
        range = options.range();
        start = options.start();
        stop = options.stop();
        reached = BinlogOffset.startOf(start.file());
        startReached = start.offset() <= BinlogOffset.FILE_START;
    }

    /** Whether the cursor's event lies after the range. A stop time takes effect only between transactions. */
    boolean isPast(BinlogCursor cursor) {
        return !cursor.isInCompressedTransaction()
                && (reachesStop(cursor.eventStart())
                        || (isBoundary(cursor) && cursor.event().epochSecond() >= range.stopSecond()));
    }

    /**
     * Whether the cursor's event is the last in the range. Stopping here avoids reading a next event that may be
     * corrupt.
     */
    boolean isLast(BinlogCursor cursor) {
        boolean unpacking = cursor.event().type() == EventType.TRANSACTION_PAYLOAD
                || (cursor.isInCompressedTransaction() && cursor.openGroup() != null);
        return !unpacking && reachesStop(cursor.eventEnd());
    }

    /** Processes the cursor's event, and returns whether the range has begun. Call it for every event, in order. */
    boolean advance(BinlogCursor cursor) {
        if (!startReached) {
            seekPosition(cursor);
        }
        EventGroup inside = partialTransaction;
        if (inside != null && (inside.ending() != null || cursor.abandonedGroup() != null)) {
            reportStartInsideTransaction(
                    inside, " and " + (inside.ending() != null ? cursor.eventEnd() : cursor.eventStart()).offset());
        }
        inRange |= startReached
                && (range.startSecond() == Long.MIN_VALUE
                        || (isBoundary(cursor) && cursor.event().epochSecond() >= range.startSecond()));
        return inRange;
    }

    /** Reports a start inside a transaction whose end the scan did not reach. */
    void finish() {
        if (partialTransaction != null) {
            reportStartInsideTransaction(partialTransaction, "");
        }
    }

    /** Fails if the files, which have been read to their end, end before the start position. */
    void requireStartReached() {
        if (!startReached && reached.offset() != start.offset()) {
            throw beyondEnd();
        }
    }

    private void seekPosition(BinlogCursor cursor) {
        EventGroup group = cursor.group();
        if (!cursor.eventStart().file().equals(start.file())) {
            if (reached.offset() != start.offset()) {
                throw beyondEnd();
            }
        } else if (cursor.eventEnd().offset() <= start.offset()) {
            reached = cursor.eventEnd();
            return;
        } else if (cursor.eventStart().offset() != start.offset()) {
            throw CisternException.fatal(
                    "--start-position=" + start.offset() + " lies inside an event, which runs from "
                            + cursor.eventStart().offset() + " to "
                            + cursor.eventEnd().offset(),
                    group == null
                            ? "Start at one of these offsets"
                            : "Its transaction starts at " + group.start().offset());
        }
        startReached = true;
        partialTransaction = cursor.opensGroup() ? null : cursor.openGroup() != null ? cursor.openGroup() : group;
    }

    private void reportStartInsideTransaction(EventGroup group, String next) {
        partialTransaction = null;
        String nearest = next.isEmpty() ? "The nearest boundary is " : "The nearest boundaries are ";
        String remedy = nearest + group.start().offset() + next;
        problems.accept(
                CisternException.fatal("--start-position=" + start.offset() + " lies inside a transaction", remedy));
    }

    private CisternException beyondEnd() {
        return CisternException.fatal(
                "--start-position=" + start.offset() + " lies beyond " + start.file() + ", which ends at "
                        + reached.offset(),
                "Give an offset within the file");
    }

    private boolean reachesStop(BinlogOffset coordinates) {
        return coordinates.offset() >= stop.offset() && coordinates.file().equals(stop.file());
    }

    private static boolean isBoundary(BinlogCursor cursor) {
        return cursor.opensGroup() || (cursor.group() == null && cursor.openGroup() == null);
    }
}
