package dev.cistern.reader.mysql.position;

import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidPosition;
import org.jspecify.annotations.Nullable;

/** Keeps the position behind a cursor: after its last whole transaction. */
public final class PositionTracker {
    private final GtidPosition purged;
    private MySqlPosition position;

    /** All that was executed so far, if the log has said; the position has it only while transactions have GTIDs. */
    private @Nullable GtidPosition executed;

    /** The purged GTIDs count as read, since a file's list leaves out those that came with a backup. */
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

    /** Takes the cursor's event, and returns whether the position is now after it. */
    public boolean advance(BinlogCursor cursor) {
        EventGroup group = cursor.group();
        if (cursor.openGroup() != null) {
            return false;
        }
        if (group == null) {
            return advanceOverControlEvent(cursor.event(), cursor.end());
        }
        Gtid gtid = group.gtid();
        if (executed != null && gtid != null) {
            executed = executed.plus(gtid);
        }
        // After an anonymous transaction, no GTID set can say where the store is.
        position = new MySqlPosition(
                position.serverIdentity(), cursor.end(), position.fileCreatedSeconds(), gtid == null ? null : executed);
        return true;
    }

    private boolean advanceOverControlEvent(Event event, BinlogOffset end) {
        boolean opensFile = event.type() == EventType.FORMAT_DESCRIPTION;
        GtidPosition beforeFile = GtidPosition.beforeFile(event);
        if (beforeFile != null && executed == null) {
            executed = beforeFile.union(purged);
        }
        if (!opensFile && beforeFile == null) {
            return false;
        }
        boolean sameFile = end.file().equals(position.coordinates().file());
        // A dump by GTID opens at the start of a file, before transactions that it will leave out.
        BinlogOffset coordinates = sameFile && end.compareTo(position.coordinates()) < 0 ? position.coordinates() : end;
        // A relay log describes its source's format too.
        boolean keepsCreationTime = !opensFile || (sameFile && position.fileCreatedSeconds() != 0);
        position = new MySqlPosition(
                position.serverIdentity(),
                coordinates,
                keepsCreationTime ? position.fileCreatedSeconds() : event.epochSecond(),
                position.gtids());
        return true;
    }
}
