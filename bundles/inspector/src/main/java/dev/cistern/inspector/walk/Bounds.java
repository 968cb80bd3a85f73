package dev.cistern.inspector.walk;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.log.Group;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells which events lie in the range, and whether the range starts where it should. */
final class Bounds {
    private final Range range;
    private final LogPoint start;
    private final LogPoint stop;
    private final Consumer<CisternException> flaws;
    private boolean atPosition;
    private boolean begun;
    private LogPoint reached;

    /** The transaction inside which the range starts, until its end is known. */
    private @Nullable Group entered;

    /** The flaw that is reported is a start inside a transaction. One inside an event is a failure. */
    Bounds(Selection selection, Consumer<CisternException> flaws) {
        this.flaws = flaws;
        range = selection.range();
        start = selection.start();
        stop = selection.stop();
        reached = LogPoint.startOf(start.file());
        atPosition = start.offset() <= LogPoint.FILE_START;
    }

    /** Whether the cursor's event is the first after the range. Times cut only between transactions. */
    boolean isPast(Cursor cursor) {
        return !cursor.isPacked()
                && (reachesStop(cursor.start())
                        || (isBoundary(cursor) && cursor.event().epochSecond() >= range.stopSecond()));
    }

    /** Whether the cursor's event is the range's last, so that what follows, be it damaged, need not be read. */
    boolean isLast(Cursor cursor) {
        boolean unpacking = cursor.event().type() == EventType.TRANSACTION_PAYLOAD
                || (cursor.isPacked() && cursor.openGroup() != null);
        return !unpacking && reachesStop(cursor.end());
    }

    /** Takes each event in turn, and returns whether the range has begun. */
    boolean admits(Cursor cursor) {
        if (!atPosition) {
            seekPosition(cursor);
        }
        Group inside = entered;
        if (inside != null && (inside.ending() != null || cursor.interrupted() != null)) {
            reportEntered(inside, " and " + (inside.ending() != null ? cursor.end() : cursor.start()).offset());
        }
        begun |= atPosition
                && (range.startSecond() == Long.MIN_VALUE
                        || (isBoundary(cursor) && cursor.event().epochSecond() >= range.startSecond()));
        return begun;
    }

    /** The flag says whether the files ended before the range did. */
    void finish(boolean ranDry) {
        if (entered != null) {
            reportEntered(entered, "");
        }
        if (ranDry && !atPosition && reached.offset() != start.offset()) {
            throw beyondEnd();
        }
    }

    private void seekPosition(Cursor cursor) {
        Group group = cursor.group();
        if (!cursor.start().file().equals(start.file())) {
            if (reached.offset() != start.offset()) {
                throw beyondEnd();
            }
        } else if (cursor.end().offset() <= start.offset()) {
            reached = cursor.end();
            return;
        } else if (cursor.start().offset() != start.offset()) {
            throw CisternException.fatal(
                    "--start-position=" + start.offset() + " lies inside an event, which runs from "
                            + cursor.start().offset() + " to " + cursor.end().offset(),
                    group == null
                            ? "Start at one of those"
                            : "Its transaction starts at " + group.start().offset());
        }
        atPosition = true;
        entered = cursor.opensGroup() ? null : cursor.openGroup() != null ? cursor.openGroup() : group;
    }

    private void reportEntered(Group group, String next) {
        entered = null;
        flaws.accept(CisternException.fatal(
                "--start-position=" + start.offset() + " lies inside a transaction",
                (next.isEmpty() ? "The nearest boundary is " : "The nearest boundaries are ")
                        + group.start().offset()
                        + next));
    }

    private CisternException beyondEnd() {
        return CisternException.fatal(
                "--start-position=" + start.offset() + " lies beyond " + start.file() + ", which ends at "
                        + reached.offset(),
                "Correct it");
    }

    private boolean reachesStop(LogPoint point) {
        return point.offset() >= stop.offset() && point.file().equals(stop.file());
    }

    private static boolean isBoundary(Cursor cursor) {
        return cursor.opensGroup() || (cursor.group() == null && cursor.openGroup() == null);
    }
}
