package dev.cistern.reader.mysql.position;

import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidPosition;
import org.jspecify.annotations.Nullable;

/** Tracks the position after the last complete transaction that a cursor has read. Not thread-safe. */
public final class PositionTracker {
    private final GtidPosition purged;
    private MySqlPosition position;

    /**
     * The GTIDs executed so far; null until the binlog has stated them. The position includes them only while
     * transactions have GTIDs.
     */
    private @Nullable GtidPosition executed;

    /**
     * Starts tracking at a position.
     *
     * @param purged GTIDs that count as executed, because a file's list of previous GTIDs omits those that were
     *     restored from a backup
     */
    public PositionTracker(MySqlPosition from, GtidPosition purged) {
        this.purged = purged;
        position = from;
        executed = from.gtids();
    }

    public MySqlPosition position() {
        return position;
    }

    @Nullable
    GtidPosition executed() {
        return executed;
    }

    /** Processes the cursor's current event, and returns whether the position now lies after that event. */
    public boolean advance(BinlogCursor cursor) {
        EventGroup group = cursor.group();
        if (cursor.openGroup() != null) {
            return false;
        }
        if (group == null) {
            return advanceOverControlEvent(cursor.event(), cursor.eventEnd());
        }
        Gtid gtid = group.gtid();
        if (executed != null && gtid != null) {
            executed = executed.plus(gtid);
        }
        // No GTID set can describe the position after a transaction that has no GTID.
        GtidPosition gtids = gtid == null ? null : executed;
        position =
                new MySqlPosition(position.serverIdentity(), cursor.eventEnd(), position.fileCreatedSeconds(), gtids);
        return true;
    }

    private boolean advanceOverControlEvent(Event event, BinlogOffset end) {
        boolean opensFile = event.type() == EventType.FORMAT_DESCRIPTION;
        GtidPosition beforeFile = GtidPosition.previousGtidsOf(event);
        if (beforeFile != null && executed == null) {
            executed = beforeFile.union(purged);
        }
        if (!opensFile && beforeFile == null) {
            return false;
        }
        boolean sameFile = end.file().equals(position.coordinates().file());
        // A dump by GTID starts at the top of a file even if the position is further on. Do not move backwards.
        BinlogOffset coordinates = sameFile && end.compareTo(position.coordinates()) < 0 ? position.coordinates() : end;
        // A relay log also holds its source's format description. Only a file's first one gives the creation time.
        boolean keepsCreationTime = !opensFile || (sameFile && position.fileCreatedSeconds() != 0);
        long createdSeconds = keepsCreationTime ? position.fileCreatedSeconds() : event.epochSecond();
        position = new MySqlPosition(position.serverIdentity(), coordinates, createdSeconds, position.gtids());
        return true;
    }
}
